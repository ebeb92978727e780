"""Running users' own Python code: their agents, heuristics, interfaces and games.

| job                                                  | where                |
| ---------------------------------------------------- | -------------------- |
| load a user's file, notebook or function             | `loading`            |
| read a file's code without running it                | `syntax`, `notebook` |
| pack a function that was given as an object          | `pickling`           |
| load a script without starting its own game          | `scripts`            |
| call code that was written for another convention    | `interfaces`         |
| keep a game from depending on the games before it    | `fresh_games`        |
| see which files and programs the code uses           | `dependency_audit`   |

`host` is the process in which an agent's code runs. `heuristic`, `array_heuristic` and
`python_game` make Arena's own heuristics and games of loaded code. `calling` catches its errors.
"""
