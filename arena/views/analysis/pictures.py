from arena.views.analysis.annotate import curve_svg as curve  # forward
from arena.views.analysis.annotate import game_svg as game  # forward

__all__ = ["curve", "game"]
