"""A function game: one that is written as the plain functions `start`, `moves`, `play`, `winner`.

| job                                                           | where            |
| ------------------------------------------------------------- | ---------------- |
| the `Game` that the rest of Arena sees                        | `game`           |
| call the file's functions, and check their answers            | `functions`      |
| turn a user's board into a tuple of cells, and back           | `board_type`     |
| make one call, and find the line that is at fault             | `call`           |
| the default heuristic, `score`                                | `own_score`      |
| name the moves                                                | `move_names`     |
| write and read the text of a position                         | `position_texts` |
| judge a typed position, if `winner` needs the last move       | `last_move`      |
| find randomness, and state that is kept outside the board     | `checks`         |

`arena.search.function_rules` has the rules in the form that a search uses.
"""
