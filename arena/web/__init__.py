"""`arena serve`: a local web app, which calls `arena.api` and shows the results as pages."""
