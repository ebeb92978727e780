"""Reads and writes the files of other programs: PGN, PDN, EPD and CSV."""
