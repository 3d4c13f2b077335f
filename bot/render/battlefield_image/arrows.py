"""Arrow drawing. The arrow's kind determines its stroke, and its side determines its colour."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import dist

from bot.image_model import ArrowKind
from bot.render.battlefield_image.arrow_routing import Route
from bot.render.battlefield_image.canvas import Canvas, Colour
from bot.render.battlefield_image.layout import Point

_HALO_WIDTH = 0.8
_SECOND_HEAD_OFFSET = 0.7  # distance behind the first head, in head lengths


@dataclass(frozen=True, slots=True)
class Stroke:
    legend_label: str
    width: float
    head_length: float
    dash_length: float | None = None
    head_count: int = 1


STROKES: dict[ArrowKind, Stroke] = {
    "move": Stroke("moved", 3.2, 7),
    "ordered": Stroke("ordered", 2.6, 7, dash_length=4),
    "melee": Stroke("melee", 1.7, 6),
    "missile": Stroke("missile or power", 1.4, 6, dash_length=2.4),
    "massed": Stroke("several attacks", 2.4, 6.5, head_count=2),
}


def draw_arrow(
    canvas: Canvas, kind: ArrowKind, route: Route, colour: Colour, halo_colour: Colour | None = None
) -> None:
    stroke = STROKES[kind]
    distances = [0.0, *accumulate(dist(*pair) for pair in pairwise(route))]

    def get_point_at(length: float) -> Point:
        index = min(max(1, bisect_left(distances, length)), len(distances) - 1)
        (x, y), (next_x, next_y) = route[index - 1 : index + 1]
        fraction = (length - distances[index - 1]) / (distances[index] - distances[index - 1] or 1)
        return x + (next_x - x) * fraction, y + (next_y - y) * fraction

    shaft_length = distances[-1] - stroke.head_length * 0.8
    shaft_points = [
        *(point for point, distance in zip(route, distances, strict=True) if distance < shaft_length),
        get_point_at(shaft_length),
    ]
    lines = [shaft_points]
    if dash := stroke.dash_length:
        starts = (index * dash * 1.6 for index in range(int(shaft_length / dash / 1.6) + 1))
        lines = [[get_point_at(start), get_point_at(min(shaft_length, start + dash))] for start in starts]
    tips = [distances[-1] - stroke.head_length * _SECOND_HEAD_OFFSET * index for index in range(stroke.head_count)]
    heads = [(get_point_at(tip - stroke.head_length), get_point_at(tip)) for tip in tips]
    if halo_colour:
        canvas.draw_paths(
            [shaft_points],
            stroke.width + 2 * _HALO_WIDTH,
            [_build_arrowhead(*ends, stroke.head_length, _HALO_WIDTH) for ends in heads],
            halo_colour,
        )
    canvas.draw_paths(lines, stroke.width, [_build_arrowhead(*ends, stroke.head_length, 0) for ends in heads], colour)


def _build_arrowhead(base: Point, tip: Point, size: float, padding: float) -> list[Point]:
    """Return the vertices of an arrowhead at `tip` that points away from `base`, enlarged by `padding`."""
    length = dist(base, tip) or 1
    dx, dy = (tip[0] - base[0]) / length, (tip[1] - base[1]) / length
    corners = (
        (2 * padding, 0),
        (-size - padding, size * 0.55 + 1.7 * padding),
        (-size - padding, -size * 0.55 - 1.7 * padding),
    )
    return [(tip[0] + dx * along - dy * across, tip[1] + dy * along + dx * across) for along, across in corners]
