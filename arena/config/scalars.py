from arena.config.validation import read_value as read_value  # forward
