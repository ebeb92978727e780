from arena.analysis.annotate import Judged as Judged  # forward
