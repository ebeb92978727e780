"""Running the game that comes with a program, and recording its calls.

Start at `running`. It runs a file as the `main_program`, with Arena as the `person`, who answers
`prompts` or is `clicking` in a window. `command_lines` lists the arguments to try on it.

`recording` notes each call, with `snapshots` of its values. `long_searches` brings a slow move to
an end. A `transcript` has what the person did, and the boards in the program's `variables`.
"""
