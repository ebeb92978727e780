"""The schedule, and the workers that play it."""
