"""Running users' own Python code: their agents, heuristics, interfaces and games.

| job                                                  | where                |
| ---------------------------------------------------- | -------------------- |
| load a user's file, notebook or function             | `loading`            |
| read a file's code without running it                | `syntax`, `notebook` |
| pack a function that was given as an object          | `pickling`           |
| load a script without starting its own game          | `scripts`            |
| call an agent written for Kaggle, CS50 and the like  | `interfaces`         |
| find by trying how any other program is to be called | `conventions`        |
| keep a game from depending on the games before it    | `fresh_games`        |
| see which files and programs the code uses           | `dependency_audit`   |

`host` is the separate process in which an agent's code runs. `heuristic`, `array_heuristic`,
`function_game` and `python_game` wrap a user's code so that Arena can use it like a built-in
heuristic or game. `calling` catches the errors that a user's code raises.
"""

from typing import Any

from arena.core.game import Game
from arena.core.registry import Registry
from arena.games import GAMES

BUILT_IN_GAMES = Registry[Game[Any]](
    *GAMES.paths,
    "arena.plugins.shipped_games:Kalah",
    "arena.plugins.shipped_games:Gomoku",
    "arena.plugins.shipped_games:Breakthrough",
    "arena.plugins.shipped_games:Isolation",
    "arena.plugins.shipped_games:UltimateTicTacToe",
)
"""Every game that comes with Arena."""
