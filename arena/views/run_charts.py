"""The charts of a run's report: sweeps, tuning, a series of checkpoints, and strength for cost."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from arena.core.messages import naturally
from arena.results.standings import Standings
from arena.results.summary import Summary
from arena.stats.estimate import Estimate
from arena.stats.tally import Tally
from arena.store.plan import TuningLog
from arena.views.charts import Axis, Chart, Point, linear_axis, percent_axis
from arena.views.labels import short_names

MOST_TICKS = 8
LETTERS_ON_AXIS = 54
MOST_NAMES_ON_AXIS = 5
WIDE_RANGE = 20
"""Swept values that differ by more than this factor are not drawn on a linear scale."""

RatingsByAgent = Mapping[str, Estimate]
"""Each agent's rating, with its interval."""


def elo_origin(standings: Standings) -> float:
    """Return the rating that the others are measured from: the anchor's, or else 0."""
    anchor = standings.comparison.anchor
    return anchor.elo if anchor else 0


def elo_axis(standings: Standings, ratings: Iterable[Estimate]) -> Axis:
    """Return an axis that covers all of these ratings and their intervals."""
    known = (figure for rating in ratings for figure in rating if figure is not None)
    return linear_axis("Elo", known, origin=elo_origin(standings))


def series_charts(summary: Summary, ratings: RatingsByAgent) -> dict[str, Chart]:
    """Chart the ratings of each wildcard's files, such as checkpoints, in the order of their names.

    A run that gives marks has no such chart, since a class of students has no order.
    """
    members = defaultdict(list)
    for each in summary.plan.participants:
        if each.series and each.name in ratings and ratings[each.name].elo is not None:
            members[each.series].append(each.name)
    return {
        wildcard: _series_chart(summary, sorted(names, key=naturally), ratings)
        for wildcard, names in members.items()
        if len(names) > 1 and not summary.marks
    }


def _series_chart(summary: Summary, names: list[str], ratings: RatingsByAgent) -> Chart:
    stride, short = math.ceil(len(names) / MOST_NAMES_ON_AXIS), short_names(names, 10)
    ticks = [(float(at), short[names[at]]) for at in range(0, len(names), stride)]
    x = Axis("in the order of the names", -0.5, len(names) - 0.5, ticks)
    points = [_rating_point(name, at, ratings[name]) for at, name in enumerate(names)]
    return Chart(x, elo_axis(summary, (ratings[name] for name in names)), {"": points})


def _rating_point(agent: str, x: float, rating: Estimate) -> Point:
    span = None if rating.low is None or rating.high is None else (rating.low, rating.high)
    return Point(agent, x, rating.elo or 0, span)


def cost_charts(summary: Summary, ratings: RatingsByAgent) -> list[Chart]:
    """Plot each agent's rating against its time for a move. There is no chart if none has both."""
    points = []
    for agent, rating in ratings.items():
        seconds = summary.seconds_per_turn.get(agent)
        if seconds is not None and rating.elo is not None:
            points.append(_rating_point(agent, math.log10(max(seconds, 1e-6)), rating))
    if not points:
        return []
    low, high = math.floor(min(p.x for p in points)), math.floor(max(p.x for p in points)) + 1
    ticks = [(float(power), _duration(power)) for power in range(low, high + 1)]
    times = Axis("time for a move", low - 0.2, high + 0.2, ticks)
    return [Chart(times, elo_axis(summary, ratings.values()), {"": points}, is_scatter=True)]


def _duration(power: int) -> str:
    """Write a time of `10 ** power` seconds, such as `100 µs`."""
    if power >= 0:
        return f"{10**power} s"
    return f"{10 ** (power + 3)} ms" if power >= -3 else f"{10 ** (power + 6)} µs"


def tuning_charts(log: TuningLog) -> list[Chart]:
    """Chart a tuning round by round: first the candidates' score, and then each tuned value."""
    rounds = linear_axis("round", [len(log.rounds)])

    def chart(axis: Axis, values: Iterable[float]) -> Chart:
        points = [Point(f"round {n}: {y:g}", n, y) for n, y in enumerate(values, 1)]
        return Chart(rounds, axis, {"": points})

    scores = [round(100 * each.score, 1) for each in log.rounds]
    charts = [chart(percent_axis("the candidates' score"), scores)]
    for path, (low, high) in log.ranges.items():
        quarters = (low + (high - low) * n / 4 for n in range(5))
        axis = Axis(path, low, high, [(value, f"{value:.4g}") for value in quarters])
        charts.append(chart(axis, (each.values[path] for each in log.rounds)))
    return charts


def sweep_charts(summary: Summary) -> dict[str, list[Chart]]:
    """Chart the score and the losses against each swept option.

    Each family of agents that sweeps the option is a line, as is each setting of its other sweeps.
    """
    lines: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for each in summary.plan.participants:
        if not each.swept or not summary.tallies[each.name].games:
            continue
        for option, value in each.swept.items():
            fixed = (f"{other}={held}" for other, held in each.swept.items() if other != option)
            lines[option][", ".join([each.family or "", *fixed])][value] = each.name
    return {option: _sweep_charts(summary, option, own) for option, own in lines.items()}


def _sweep_charts(
    summary: Summary, option: str, lines: Mapping[str, Mapping[str, str]]
) -> list[Chart]:
    """Chart one option. `lines` gives, for each line, the agent that has each value."""
    values = dict.fromkeys(value for line in lines.values() for value in line)
    places, scale = _place_values(sorted(values, key=_as_number))
    margin = 1 / max(len(values), 2) / 2
    x = Axis(option + scale, -margin, 1 + margin, _sweep_ticks(places))

    def series(measure: Callable[[Tally], float]) -> dict[str, list[Point]]:
        return {
            label: [
                Point(agents[value], at, measure(summary.tallies[agents[value]]))
                for value, at in places.items()
                if value in agents
            ]
            for label, agents in lines.items()
        }

    scores, losses = series(lambda t: 100 * (t.score or 0)), series(lambda t: t.losses)
    counts = (point.y for points in losses.values() for point in points)
    return [
        Chart(x, percent_axis("score"), scores),
        Chart(x, linear_axis("losses", counts, "{:,.0f}".format), losses),
    ]


def _place_values(values: list[str]) -> tuple[dict[str, float], str]:
    """Place sorted values from 0 to 1. Also return what the axis must say about its scale."""
    numbers, scale = [*map(_as_number, values)], ""
    evenly = [*map(float, range(len(values)))]
    least_positive = min((each for each in numbers if each > 0), default=math.inf)
    if not all(map(math.isfinite, numbers)):
        numbers = evenly
    elif WIDE_RANGE * least_positive < numbers[-1]:
        if numbers[0] > 0:
            numbers, scale = [*map(math.log, numbers)], " (logarithmic)"
        else:
            numbers, scale = evenly, " (evenly spaced)"
    span = numbers[-1] - numbers[0]
    places = [(each - numbers[0]) / span if span else 0.5 for each in numbers]
    return dict(zip(values, places, strict=True)), scale


def _sweep_ticks(places: Mapping[str, float]) -> list[tuple[float, str]]:
    """Label as many of a sweep's values as fit along its axis without touching."""
    width = max(6, LETTERS_ON_AXIS // min(len(places), MOST_TICKS))
    labels = short_names(map(_abbreviate, places), width)
    # Dots at both ends would run into the next label, so they go if the labels still differ.
    bare = {value: re.sub(r"^…|\W*…$", "", label) or label for value, label in labels.items()}
    if len(set(bare.values())) == len(bare):
        labels = bare
    least_gap = max(1 / MOST_TICKS, max(map(len, labels.values())) / (LETTERS_ON_AXIS + width))
    ticks: list[tuple[float, str]] = []
    for value, at in places.items():
        if not ticks or at - ticks[-1][0] > least_gap:
            ticks.append((at, labels[_abbreviate(value)]))
    return ticks


def _abbreviate(value: str) -> str:
    """Write a large round number briefly, as `100k` for `100000`."""
    for zeros, letter in (("000000", "M"), ("000", "k")):
        if value.isdigit() and value.endswith(zeros):
            return value.removesuffix(zeros) + letter
    return value


def _as_number(value: str) -> float:
    """Read a swept value as a number. Any other value is infinite, so that it sorts last."""
    try:
        return float(value)
    except ValueError:
        return math.inf
