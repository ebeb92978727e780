"""Two pictures: the horizon curve, and each side's own score beside the true value."""

from dataclasses import dataclass

from arena.analysis.curve import EXTRA_PLIES
from arena.analysis.judged import Judged, JudgedGame, JudgedMove
from arena.core.scores import PUBLISHED_WIN, Value
from arena.views.analysis.boards import SEATS
from arena.views.html.charts import Axis, Chart, Point, linear
from arena.views.html.page import template
from arena.views.labels import cut_names

MOST_CURVES = 12
HEIGHTS: dict[Value, int] = {"loss": -1, "draw": 0, "win": 1}
GUESSES = 0.5
"""How far a side's largest guess goes towards a proven result, which is at 1 or -1."""


@dataclass(frozen=True)
class Side:
    title: str
    moves: list[JudgedMove]
    largest_guess: float

    def height(self, score: float) -> float:
        if is_proven(score):
            return 1 if score > 0 else -1
        return GUESSES * score / (self.largest_guess or 1)


def is_proven(score: float) -> bool:
    return abs(abs(score) - PUBLISHED_WIN) < 1 << 20


def sides(game: JudgedGame) -> list[Side]:
    found, names = [], (game.played.first, game.played.second)
    short = cut_names(names, 50)
    for player, name in enumerate(names):
        moves = [each for each in game.moves if each.player == player]
        guesses = (abs(each.score) for each in moves if each.score and not is_proven(each.score))
        found.append(Side(f"{short[name]} ({SEATS[player]})", moves, max(guesses, default=0)))
    return found


def curve(found: Judged) -> str | None:
    """If there are too many agents to tell apart, those with the most blunders."""
    agents = [each for each in found.agents if each.avoided]
    shown = sorted(agents, key=lambda each: -each.blunders)[:MOST_CURVES]
    series = {
        each.agent: [
            Point(f"{each.agent} at depth {at.depth}", at.depth - (each.depth or 0), 100 * at.share)
            for at in each.avoided
        ]
        for each in agents
        if each in shown
    }
    if not series:
        return None
    ticks = [(float(extra), f"+{extra}") for extra in EXTRA_PLIES]
    x = Axis("extra plies of search", EXTRA_PLIES[0] - 0.3, EXTRA_PLIES[-1] + 0.3, ticks)
    chart = Chart(x, linear("blunders avoided", [100], "{:g}%".format), series)
    short = cut_names(series, 22)
    labels = [f"{short[e.agent]} ({e.blunders:,})" for e in agents if e in shown]
    return template("curve.svg").render(chart=chart, labels=labels)


def game(found: JudgedGame) -> str | None:
    if not found.moves:
        return None
    first, last = found.moves[0].ply, found.moves[-1].ply
    ticks = [each for each in linear("ply", [last]).ticks if first <= each[0] <= last]
    return template("game.svg").render(
        game_id=found.played.game_id,
        sides=sides(found),
        x=Axis("ply", first - 1, last + 2, ticks),
        heights=HEIGHTS,
    )
