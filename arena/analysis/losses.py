from arena.analysis.explain import Explained as Explained  # forward
from arena.analysis.explain import Loss as Loss  # forward
