"""A run folder, and the SQLite file in it that is the only source of truth."""
