from arena.plugins.calling import name_of as name_of  # forward
from arena.plugins.pickling import source_of_function as source_of_function  # forward
