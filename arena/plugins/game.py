from arena.plugins.python_game import PythonGame as PythonGame  # forward
