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
"""
