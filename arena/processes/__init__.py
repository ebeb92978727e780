"""Starts, talks to and stops other processes. It knows no game."""
