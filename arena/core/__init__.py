"""The classes that every other part uses: games, positions, agents, records and errors."""
