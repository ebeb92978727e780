from arena.tournament.marking import Describe as Describe  # forward
from arena.tournament.marking import exam_for as exam_for  # forward
from arena.tournament.marking import inspect as inspect  # forward
from arena.tournament.marking import inspection_names as inspection_names  # forward
from arena.tournament.marking import needs_exam as needs_exam  # forward
