from arena.config.tournaments import read_position_node as read_position_node  # forward
from arena.interchange.position_files import read_position_file as read_position_file  # forward
