"""Builds the charts in a tournament's report.

They show how strength varies with an option's value, along a series of files such as the saved
versions of a model, and with the time taken for a move. Others follow the tuning of an agent's
options.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import permutations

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
"""The largest ratio between an option's positive values that is still charted on a linear scale."""

_NUMBER_IN_NAME = re.compile(r"(?:([A-Za-z]+)[-_=]?)?([0-9]+(?:\.[0-9]+)?)([kKM](?![A-Za-z]))?")
"""Matches `step_500k`, as the word before a number, its digits, and a letter that multiplies it."""
_STEP_WORDS = {
    "step",
    "epoch",
    "episode",
    "iter",
    "iteration",
    "gen",
    "generation",
    "checkpoint",
    "ckpt",
    "version",
}
_MULTIPLES = {"": 1, "k": 10**3, "K": 10**3, "M": 10**6}

RatingsByAgent = Mapping[str, Estimate]
"""Maps each agent's name to its Elo rating, with that rating's confidence interval."""


def elo_origin(standings: Standings) -> float:
    """Return the Elo rating that the others are measured from.

    That is the rating of the anchor, an agent whose rating the user has fixed, or 0 if there is
    none.
    """
    anchor = standings.comparison.anchor
    return anchor.elo if anchor else 0


def elo_axis(standings: Standings, ratings: Iterable[Estimate]) -> Axis:
    """Return an axis that covers all of these ratings and their intervals."""
    known = (figure for rating in ratings for figure in rating if figure is not None)
    return linear_axis("Elo", known, origin=elo_origin(standings))


def series_charts(summary: Summary, ratings: RatingsByAgent) -> dict[str, Chart]:
    """Return a chart of ratings for each series of agents whose files one wildcard matched.

    The files, such as the saved versions of a model in training, are placed by the numbers in their
    names, or else in the order of the names. They are known to be a series if they were given as
    `checkpoint`, or are named like `step100`. Other files, such as a class's, have no order.
    """
    members, ordered = defaultdict(list), set()
    for each in summary.plan.participants:
        if "checkpoint" in (each.written or {}) or _names_a_step(each.name):
            ordered.add(each.name)
        if each.series and each.name in ratings and ratings[each.name].elo is not None:
            members[each.series].append(each.name)
    return {
        wildcard: _series_chart(summary, sorted(names, key=naturally), ratings)
        for wildcard, names in members.items()
        if len(ordered.intersection(names)) > 1 and not summary.marks
    }


def _names_a_step(name: str) -> bool:
    """Return whether the last part of an agent's name says that its number is a step."""
    numbers = _NUMBER_IN_NAME.findall(name.rpartition("/")[2])
    return any(word.lower().removesuffix("s") in _STEP_WORDS for word, _, _ in numbers)


def _series_chart(summary: Summary, names: list[str], ratings: RatingsByAgent) -> Chart:
    x, places = _axis_of_numbers(names) or _axis_of_names(names)
    points = [_rating_point(name, at, ratings[name]) for name, at in places.items()]
    return Chart(x, elo_axis(summary, (ratings[name] for name in names)), {"": points})


def _axis_of_names(names: list[str]) -> tuple[Axis, dict[str, float]]:
    """Return an axis on which these agents are evenly spaced, and the place of each."""
    stride, short = math.ceil(len(names) / MOST_NAMES_ON_AXIS), short_names(names, 10)
    ticks = [(float(at), short[names[at]]) for at in range(0, len(names), stride)]
    axis = Axis("in the order of the names", -0.5, len(names) - 0.5, ticks)
    return axis, {name: at for at, name in enumerate(names)}


def _axis_of_numbers(names: list[str]) -> tuple[Axis, dict[str, float]] | None:
    """Return an axis of the number in agents' names, as in `step100`, and the place of each.

    Of several numbers, it takes the first that differs in every name. Return None if none does.
    """
    for column in zip(*map(_NUMBER_IN_NAME.findall, names), strict=False):
        numbers = [float(digits) * _MULTIPLES[letter] for _, digits, letter in column]
        if len(set(numbers)) < len(names):
            continue
        texts = {
            f"{number:.15g}": name for number, name in sorted(zip(numbers, names, strict=True))
        }
        places, scale = _place_values([*texts])
        word, *other_words = {word for word, _, _ in column}
        title = word if word and not other_words else "the number in the name"
        margin = 1 / len(names) / 2
        axis = Axis(title + scale, -margin, 1 + margin, _sweep_ticks(places))
        return axis, {texts[text]: at for text, at in places.items()}
    return None


def _rating_point(agent: str, x: float, rating: Estimate) -> Point:
    span = None if rating.low is None or rating.high is None else (rating.low, rating.high)
    return Point(agent, x, rating.elo or 0, span)


def cost_charts(summary: Summary, ratings: RatingsByAgent) -> list[Chart]:
    """Return a list of one chart, which plots each agent's rating against its time for a move.

    The list is empty if no agent has both a rating and a time.
    """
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
    """Return charts of how the automatic tuning of an agent's options went, round by round.

    The first has the score of the trial agents in each round. The others each have the best guess
    so far at one option's value.
    """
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


def sweep_charts(
    summary: Summary, lost_games: Mapping[str, str] | None = None
) -> dict[str, list[Chart]]:
    """Return charts of score and of losses against the value of each option that a sweep varies.

    A sweep enters one agent several times, with different values of an option such as depth. Each
    sweep is a line on the chart. One that varies other options too has a line for each of their
    settings. `lost_games` has, by agent, the address of a game that its points lead to.
    """
    lines: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for each in summary.plan.participants:
        if not each.swept or not summary.tallies[each.name].games:
            continue
        for option, value in each.swept.items():
            fixed = (f"{other}={held}" for other, held in each.swept.items() if other != option)
            lines[option][", ".join([each.family or "", *fixed])][value] = each.name
    return {
        option: _sweep_charts(summary, option, own, lost_games or {})
        for option, own in lines.items()
    }


def example_losses(summary: Summary) -> dict[str, str]:
    """Return, by agent, the id of a game that it lost among those that the report can replay.

    A game whose losing move is proved is preferred.
    """
    examples: dict[str, str] = {}
    for replay in sorted(summary.replays, key=lambda each: "blunders" not in each):
        for winner, loser in permutations(replay["names"]):
            if replay["outcome"].startswith(f"{winner} won ("):
                examples.setdefault(loser, replay["id"])
    return examples


def _sweep_charts(
    summary: Summary,
    option: str,
    lines: Mapping[str, Mapping[str, str]],
    lost_games: Mapping[str, str],
) -> list[Chart]:
    """Return two charts against the values of one option: the agents' scores, and their losses.

    `lines` maps the label of each line on the charts to its agents, by their value of the option.
    """
    values = dict.fromkeys(value for line in lines.values() for value in line)
    places, scale = _place_values(sorted(values, key=_as_number))
    margin = 1 / max(len(values), 2) / 2
    x = Axis(option + scale, -margin, 1 + margin, _sweep_ticks(places))

    def series(measure: Callable[[Tally], float]) -> dict[str, list[Point]]:
        def point(agent: str, at: float) -> Point:
            y = measure(summary.tallies[agent])
            return Point(agent, at, y, lost_game=lost_games.get(agent, ""))

        return {
            label: [point(agents[value], at) for value, at in places.items() if value in agents]
            for label, agents in lines.items()
        }

    scores, losses = series(lambda t: 100 * (t.score or 0)), series(lambda t: t.losses)
    counts = (point.y for points in losses.values() for point in points)
    return [
        Chart(x, percent_axis("score"), scores),
        Chart(x, linear_axis("losses", counts, "{:,.0f}".format), losses),
    ]


def _place_values(values: list[str]) -> tuple[dict[str, float], str]:
    """Map an option's sorted values to places from 0 to 1 along a chart's axis.

    Also return any words about the scale to add to the axis's title, such as ` (logarithmic)`.
    """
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
    """Return the ticks for an axis of an option's values: as many as fit without touching."""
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
    """Read an option's value as a number. Return infinity if it is not one, so it sorts last."""
    try:
        return float(value)
    except ValueError:
        return math.inf
