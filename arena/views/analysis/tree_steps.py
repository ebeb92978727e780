from arena.views.analysis.search_steps import steps_document as steps_document  # forward
