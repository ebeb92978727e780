"""What the charts show, with every value placed on its axis from 0 to 1."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from arena.core.words import naturally
from arena.results.summary import Summary
from arena.results.tally import Tally
from arena.store.plan import TuningLog
from arena.views.html.labels import Spot, place_labels
from arena.views.labels import short_names

MOST_LABELS = 60
MOST_TICKS = 8
LETTERS_ON_AXIS = 54
MOST_NAMES = 5
WIDE_RANGE = 20


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: list[tuple[float, str]]

    def at(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Point:
    agent: str
    x: float
    y: float
    span: tuple[float, float] | None = None


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    series: dict[str, list[Point]]

    def across(self, x: float) -> float:
        """In the units of the drawing in parts.html, as is `down`."""
        return 52 + 356 * self.x.at(x)

    def down(self, y: float) -> float:
        return 218 - 188 * self.y.at(y)

    def labelled(
        self, points: Sequence[Point], ranks: Mapping[str, int]
    ) -> list[tuple[Point, Spot | None]]:
        """Each point, and where its agent's rank can be written."""
        dots = [(self.across(each.x), self.down(each.y)) for each in points]
        texts = [str(ranks[each.agent]) for each in points[:MOST_LABELS]]
        corner = self.across(self.x.low), self.down(self.y.high)
        far_corner = self.across(self.x.high), self.down(self.y.low)
        return list(zip_longest(points, place_labels(dots, texts, corner, far_corner)))


def linear(
    title: str,
    values: Iterable[float],
    label: Callable[[float], str] = "{:g}".format,
    origin: float = 0,
) -> Axis:
    """From a round number to a round number, taking in `origin` and all of `values`."""
    low, high = min(taken := [origin, *values]), max(taken)
    rough = max(high - low, 4) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = max(1, next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough))
    first, last = math.floor(low / step), max(math.ceil(high / step), math.floor(low / step) + 1)
    ticks = [(float(index * step), label(index * step)) for index in range(first, last + 1)]
    return Axis(title, first * step, last * step, ticks)


def elo_axis(summary: Summary, standings: Sequence[Mapping[str, Any]]) -> Axis:
    figures = (row[key] for row in standings for key in ("elo", "elo_low", "elo_high"))
    origin = anchor.elo if (anchor := summary.strengths.anchor) else 0
    return linear("Elo", (each for each in figures if each is not None), origin=origin)


def series(summary: Summary) -> dict[str, Chart]:
    """For each wildcard, its files' ratings in natural order. A class is no series."""
    members, found = defaultdict(list), {}
    rated = {row["agent"]: row for row in summary.standings() if row["elo"] is not None}
    for each in summary.plan.participants:
        if each.series and each.name in rated and not summary.marks:
            members[each.series].append(each.name)
    for title, names in members.items():
        rows = [rated[name] for name in sorted(names, key=naturally)]
        stride, short = math.ceil(len(rows) / MOST_NAMES), short_names(names, 10)
        ticks = [(float(at), short[rows[at]["agent"]]) for at in range(0, len(rows), stride)]
        points = [_rating_at(at, row) for at, row in enumerate(rows)]
        if len(rows) > 1:
            x = Axis("in the order of the names", -0.5, len(rows) - 0.5, ticks)
            found[title] = Chart(x, elo_axis(summary, rows), {"": points})
    return found


def _rating_at(x: float, row: Mapping[str, Any]) -> Point:
    span = (row["elo_low"], row["elo_high"])
    return Point(row["agent"], x, row["elo"], None if None in span else span)


def cost(summary: Summary, standings: Sequence[Mapping[str, Any]]) -> Chart | None:
    points = []
    for row in standings:
        seconds = summary.seconds_per_turn.get(row["agent"])
        if seconds is not None and row["elo"] is not None:
            points.append(_rating_at(math.log10(max(seconds, 1e-6)), row))
    if not points:
        return None
    low, high = math.floor(min(p.x for p in points)), math.floor(max(p.x for p in points)) + 1
    ticks = [(float(power), _duration(power)) for power in range(low, high + 1)]
    times = Axis("time for a move", low - 0.2, high + 0.2, ticks)
    return Chart(times, elo_axis(summary, standings), {"": points})


def _duration(power: int) -> str:
    thousands = min(power // 3, 0)
    return f"{10 ** (power - 3 * thousands)} {('s', 'ms', 'µs')[-thousands]}"


def tuning(log: TuningLog | None) -> list[Chart]:
    """Round by round, the candidates' score, and then each value within its range."""
    if not log or not log.rounds:
        return []
    rounds = linear("round", [len(log.rounds)])

    def chart(axis: Axis, values: Iterable[float]) -> Chart:
        points = [Point(f"round {n}: {y:g}", n, y) for n, y in enumerate(values, 1)]
        return Chart(rounds, axis, {"": points})

    scores = [round(100 * each.score, 1) for each in log.rounds]
    found = [chart(linear("the candidates' score", [100], "{:g}%".format), scores)]
    for path, (low, high) in log.ranges.items():
        ticks = [(at, f"{at:.4g}") for at in (low + (high - low) * n / 4 for n in range(5))]
        found.append(chart(Axis(path, low, high, ticks), (r.values[path] for r in log.rounds)))
    return found


def sweeps(summary: Summary) -> dict[str, tuple[Chart, Chart]]:
    """For each swept option, score and losses. Families that sweep one option share its charts."""
    lines: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for each in summary.plan.participants:
        for key, value in each.swept.items() if summary.tallies[each.name].games else ():
            fixed = (f"{other}={held}" for other, held in each.swept.items() if other != key)
            lines[key][", ".join([each.family or "", *fixed])][value] = each.name
    return {key: _sweep(summary, key, series) for key, series in lines.items()}


def _sweep(
    summary: Summary, key: str, lines: Mapping[str, Mapping[str, str]]
) -> tuple[Chart, Chart]:
    values = sorted(dict.fromkeys(value for line in lines.values() for value in line), key=_order)
    spread, scale = _spread(values)
    places = dict(zip(values, spread, strict=True))
    width = max(6, LETTERS_ON_AXIS // min(len(values), MOST_TICKS))
    short = _tick_labels(map(_compact, values), width)
    least_gap = max(1 / MOST_TICKS, max(map(len, short.values())) / (LETTERS_ON_AXIS + width))
    ticks: list[tuple[float, str]] = []
    for value, at in places.items():
        if not ticks or at - ticks[-1][0] > least_gap:
            ticks.append((at, short[_compact(value)]))
    margin = 1 / max(len(values), 2) / 2
    x = Axis(key + scale, -margin, 1 + margin, ticks)

    def series(measure: Callable[[Tally], float]) -> dict[str, list[Point]]:
        return {
            label: [
                Point(line[value], at, measure(summary.tallies[line[value]]))
                for value, at in places.items()
                if value in line
            ]
            for label, line in lines.items()
        }

    scores, losses = series(lambda t: 100 * (t.score or 0)), series(lambda t: t.losses)
    most = (point.y for points in losses.values() for point in points)
    return (
        Chart(x, linear("score", [100], "{:g}%".format), scores),
        Chart(x, linear("losses", most, "{:,.0f}".format), losses),
    )


def _tick_labels(values: Iterable[str], width: int) -> dict[str, str]:
    """Dots at both ends would run into the next label, so they go if the labels still differ."""
    short = short_names(values, width)
    bare = {value: re.sub(r"^…|\W*…$", "", label) or label for value, label in short.items()}
    return bare if len(set(bare.values())) == len(bare) else short


def _spread(values: list[str]) -> tuple[list[float], str]:
    """Places from 0 to 1, and what the axis must say of its scale."""
    places, scale = [*map(_order, values)], ""
    evenly = [*map(float, range(len(values)))]
    if not all(map(math.isfinite, places)):
        places = evenly
    elif WIDE_RANGE * min((at for at in places if at > 0), default=math.inf) < places[-1]:
        if places[0] > 0:
            places, scale = [*map(math.log, places)], " (logarithmic)"
        else:
            places, scale = evenly, " (evenly spaced)"
    span = places[-1] - places[0]
    return [(at - places[0]) / span if span else 0.5 for at in places], scale


def _compact(value: str) -> str:
    """100000 as 100k."""
    for zeros, letter in (("000000", "M"), ("000", "k")):
        if value.isdigit() and value.endswith(zeros):
            return value.removesuffix(zeros) + letter
    return value


def _order(value: str) -> float:
    """Numbers go in order. Anything else follows them, as it was written."""
    try:
        return float(value)
    except ValueError:
        return math.inf
