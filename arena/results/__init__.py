"""Turning games into what a report says: the crosstable, standings, conclusions and grades."""
