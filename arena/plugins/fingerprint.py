from arena.plugins.syntax import imported_by as imported_by  # forward
