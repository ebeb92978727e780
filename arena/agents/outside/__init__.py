"""Agents that run in a process of their own, where they can always be stopped."""
