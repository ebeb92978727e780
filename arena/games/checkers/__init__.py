"""Checkers, by the English rules."""
