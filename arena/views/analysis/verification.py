from arena.views.analysis.verify import render_log as render_log  # forward
