"""The tournament formats, which decide who plays whom. `FORMATS` lists them by name."""

from arena.tournament.formats.base import Format
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.league import League
from arena.tournament.formats.round_robin import Gauntlet, RoundRobin, SprtMatch
from arena.tournament.formats.swiss import Swiss
from arena.tournament.formats.tuning import Tuner
from arena.tournament.schedule import Schedule

FORMATS: dict[str, type[Format]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "swiss": Swiss,
    "knockout": Knockout,
    "league": League,
    "sprt": SprtMatch,
    "tune": Tuner,
}


def format_of(schedule: Schedule) -> Format:
    """Return the format that the schedule's config asks for, ready for its first round."""
    return FORMATS[schedule.config.format](schedule)
