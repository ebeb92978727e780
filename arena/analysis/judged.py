from arena.analysis.annotate import Judged as Judged  # forward
from arena.analysis.annotate import JudgedGame as JudgedGame  # forward
from arena.analysis.annotate import JudgedMove as JudgedMove  # forward
from arena.analysis.annotate import document_of as document_of  # forward
