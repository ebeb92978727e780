from arena.analysis.verify import Verification as Verification  # forward
