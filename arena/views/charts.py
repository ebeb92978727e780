"""The model of a chart: its axes, its points, and where each is drawn. chart.html draws it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from arena.views.labels import width_of

XY = tuple[float, float]
"""An (x, y) place in the picture of a chart, measured from its top left corner."""

LEFT, RIGHT, TOP, BOTTOM = 52, 408, 30, 218
"""The edges of the area in which a chart's points are plotted, within the chart's picture."""
DIGIT_WIDTH, LINE_HEIGHT, DOT_SIZE = 7, 13, 9
"""The room that a digit, a line of text and a dot take in a chart, each with some to spare.

They are used to place labels so that nothing overlaps.
"""
MOST_LABELS = 60


@dataclass(frozen=True)
class Axis:
    """One axis of a chart."""

    title: str
    low: float
    high: float
    ticks: list[tuple[float, str]]
    """The values that are marked along the axis, each with its label."""

    def at(self, value: float) -> float:
        """Return how far along the axis `value` is, from 0 at `low` to 1 at `high`."""
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Point:
    """One dot of a chart."""

    name: str
    """What the dot stands for, which is usually an agent."""
    x: float
    y: float
    span: tuple[float, float] | None = None
    """The lower and upper ends of the point's error bar, or None if it has none."""
    lost_game: str = ""
    """The address of a game that this point's agent lost, or "" if there is none to show."""


@dataclass(frozen=True)
class Chart:
    """A line chart, or a scatter plot of agents."""

    x: Axis
    y: Axis
    series: dict[str, list[Point]]
    """The points of each line, by its name in the legend. A chart of one line may name it ""."""
    is_scatter: bool = False
    """If True, the points are agents, and are labelled with their ranks rather than joined."""

    @property
    def linked_points(self) -> list[Point]:
        """The points that lead to a game."""
        return [each for points in self.series.values() for each in points if each.lost_game]

    def across(self, x: float) -> float:
        """Return how far from the drawing's left edge the value `x` is."""
        return LEFT + (RIGHT - LEFT) * self.x.at(x)

    def down(self, y: float) -> float:
        """Return how far from the drawing's top edge the value `y` is."""
        return BOTTOM - (BOTTOM - TOP) * self.y.at(y)

    def labelled(
        self, points: Sequence[Point], ranks: Mapping[str, int]
    ) -> list[tuple[Point, XY | None]]:
        """Pair each point of a scatter plot with the place to write its agent's rank.

        The place is None if there is no room for the label.
        """
        dots = [(self.across(each.x), self.down(each.y)) for each in points]
        texts = [str(ranks[each.name]) for each in points[:MOST_LABELS]]
        return list(zip_longest(points, _place_labels(dots, texts)))


def linear_axis(
    title: str,
    values: Iterable[float],
    label: Callable[[float], str] = "{:g}".format,
    origin: float = 0,
) -> Axis:
    """Return an axis from one round number to another, which covers `origin` and all `values`."""
    covered = [origin, *values]
    low, high = min(covered), max(covered)
    # Aim at five steps, each of 1, 2 or 5 times a power of ten.
    rough = max(high - low, 4) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = max(1, next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough))
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    ticks = [(float(index * step), label(index * step)) for index in range(first, last + 1)]
    return Axis(title, first * step, last * step, ticks)


def percent_axis(title: str) -> Axis:
    """Return an axis from 0% to 100%."""
    return linear_axis(title, [100], "{:g}%".format)


def _place_labels(dots: Sequence[XY], texts: Sequence[str]) -> list[XY | None]:
    """Return where to centre each dot's label: close by, but covering no dot or other label.

    The place is None for a label that fits nowhere.
    """
    boxes: list[tuple[float, float, float, float]] = [(*dot, DOT_SIZE, DOT_SIZE) for dot in dots]

    def is_free(x: float, y: float, width: float) -> bool:
        is_inside = LEFT + width / 2 <= x <= RIGHT - width / 2 and TOP <= y <= BOTTOM
        return is_inside and not any(
            abs(x - box_x) < (width + box_width) / 2 and abs(y - box_y) < (LINE_HEIGHT + height) / 2
            for box_x, box_y, box_width, height in boxes
        )

    places = []
    for dot, text in zip(dots, texts, strict=False):
        width = DIGIT_WIDTH * width_of(text) + 4
        place = next((each for each in _places_around(dot, width) if is_free(*each, width)), None)
        places.append(place)
        if place:
            boxes.append((*place, width, LINE_HEIGHT))
    return places


def _places_around(dot: XY, width: float) -> Iterator[XY]:
    """Yield possible centres for a label of `width`, in ever wider rings around its dot."""
    for distance in range(DOT_SIZE // 2 + 2, 80, 9):
        for degrees in (0, 180, 30, -30, 150, -150, 60, -60, 120, -120, 90, -90):
            angle = math.radians(degrees)
            across, down = distance + width / 2, distance + LINE_HEIGHT / 2
            yield dot[0] + across * math.cos(angle), dot[1] + down * math.sin(angle)
