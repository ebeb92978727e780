"""Exact questions about games and agents: solve, verify, analyze and explain."""
