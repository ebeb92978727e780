"""Turns files and one-line specs into validated specs."""
