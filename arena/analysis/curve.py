from arena.analysis.horizon_curve import EXTRA_PLIES as EXTRA_PLIES  # forward
