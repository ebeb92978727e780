"""Placing the labels of a chart's dots so that none covers another."""

import math
from collections.abc import Iterator, Sequence

from arena.views.layout import width_of

Spot = tuple[float, float]

DIGIT_WIDTH, LINE_HEIGHT, DOT_SIZE = 7, 13, 9
"""In a chart's own units, each with some room to spare."""


def place_labels(
    dots: Sequence[Spot], texts: Sequence[str], corner: Spot, far_corner: Spot
) -> list[Spot | None]:
    """For each text, the centre nearest its dot at which it covers nothing, if there is one."""
    taken: list[tuple[float, float, float, float]] = [(*dot, DOT_SIZE, DOT_SIZE) for dot in dots]

    def is_free(x: float, y: float, width: float) -> bool:
        return (
            corner[0] <= x - width / 2
            and x + width / 2 <= far_corner[0]
            and corner[1] <= y <= far_corner[1]
            and not any(
                abs(x - at_x) < (width + across) / 2 and abs(y - at_y) < (LINE_HEIGHT + down) / 2
                for at_x, at_y, across, down in taken
            )
        )

    places = []
    for dot, text in zip(dots, texts, strict=False):
        width = DIGIT_WIDTH * width_of(text) + 4
        place = next((spot for spot in _around(dot, width) if is_free(*spot, width)), None)
        places.append(place)
        if place:
            taken.append((*place, width, LINE_HEIGHT))
    return places


def _around(dot: Spot, width: float) -> Iterator[Spot]:
    for distance in range(DOT_SIZE // 2 + 2, 80, 9):
        for degrees in (0, 180, 30, -30, 150, -150, 60, -60, 120, -120, 90, -90):
            angle = math.radians(degrees)
            across, down = distance + width / 2, distance + LINE_HEIGHT / 2
            yield dot[0] + across * math.cos(angle), dot[1] + down * math.sin(angle)
