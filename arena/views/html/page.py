from arena.views.html.render import compile_templates as compile_templates  # forward
