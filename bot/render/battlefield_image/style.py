"""Colours and symbols. The image has an opaque background, so it looks the same in both Discord themes."""

from math import cos, sin, tau

from bot.render.battlefield_image.canvas import Colour, Shape, blend_colours, unpack_rgb
from bot.render.formatting import SIDE_PALETTE

BACKGROUND, NEAR_BLACK, OFF_WHITE, WHITE = (
    unpack_rgb(0x23252A),
    unpack_rgb(0x26221C),
    unpack_rgb(0xF2F3F5),
    unpack_rgb(0xFFFFFF),
)
GREY, GOLD, CREAM = unpack_rgb(0x6B6A67), unpack_rgb(0xF2B825), unpack_rgb(0xFFEFB0)


def _build_radial_shape(vertex_count: int, *radii: float) -> Shape:
    """Return a polygon with evenly spaced vertices whose distances from the centre cycle through `radii`."""
    polar_vertices = [(tau * index / vertex_count, radii[index % len(radii)]) for index in range(vertex_count)]
    return tuple((radius * sin(angle), -radius * cos(angle)) for angle, radius in polar_vertices)


def _build_fourfold_shape(*quarter: tuple[float, float]) -> Shape:
    """Return the polygon made by repeating the vertices in `quarter` at four 90-degree rotations."""
    return tuple((x * c - y * s, x * s + y * c) for c, s in ((1, 0), (0, 1), (-1, 0), (0, -1)) for x, y in quarter)


DISC = _build_radial_shape(24, 0.9)
# One per colour slot, to distinguish the sides by shape as well as by colour.
SIDE_SYMBOLS: tuple[Shape, ...] = (
    DISC,
    ((0, -0.95), (1, 0.85), (-1, 0.85)),
    _build_fourfold_shape((0.8, 0.8)),
    _build_radial_shape(4, 1),
    _build_fourfold_shape((-0.32, -0.95), (0.32, -0.95), (0.32, -0.32)),
    ((0, 0.95), (1, -0.85), (-1, -0.85)),
    _build_fourfold_shape((0, -0.42), (0.53, -0.95), (0.95, -0.53)),
    ((-0.9, -0.9), (0.9, -0.9), (0.15, 0), (0.9, 0.9), (-0.9, 0.9), (-0.15, 0)),
)
RELATION_SYMBOLS: dict[str, Shape] = {
    "behind": ((0, -1), (0.85, -0.7), (0.8, 0.15), (0.5, 0.65), (0, 1), (-0.5, 0.65), (-0.8, 0.15), (-0.85, -0.7)),
    "with": _build_radial_shape(10, 1, 0.45),
}
GOAL_SYMBOL: Shape = ((-0.75, -1), (0.95, -0.4), (-0.45, 0.2), (-0.45, 1), (-0.75, 1))


def get_side_colour(colour_slot: int) -> Colour:
    """Return the colour that messages use for `colour_slot`."""
    return unpack_rgb(SIDE_PALETTE[colour_slot][1])


def get_dark_side_colour(colour_slot: int) -> Colour:
    """Return the colour for `colour_slot`, darkened enough for white text to be legible on it."""
    red, green, blue = colour = get_side_colour(colour_slot)
    return blend_colours(colour, (0, 0, 0), max(0.15, 1 - 102 / (0.3 * red + 0.59 * green + 0.11 * blue)))
