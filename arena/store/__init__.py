"""Keeping a run on disk: its folder, and the SQLite file from which its reports are made."""
