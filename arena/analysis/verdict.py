from arena.analysis.verify import Seat as Seat  # forward
from arena.analysis.verify import Verification as Verification  # forward
