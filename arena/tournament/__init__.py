"""Running a tournament: its format, its schedule, and the workers that play its games."""
