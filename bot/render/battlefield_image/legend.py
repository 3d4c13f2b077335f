"""The legend: the sides, and the symbols that the image uses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from bot.image_model import ArrowKind, BattlefieldImage
from bot.render.battlefield_image.arrows import STROKES, draw_arrow
from bot.render.battlefield_image.canvas import Canvas, Colour, Shape, fit_text, measure_text_width
from bot.render.battlefield_image.counters import draw_counter_background
from bot.render.battlefield_image.layout import IMAGE_WIDTH, Box, Point
from bot.render.battlefield_image.style import (
    GOAL_SYMBOL,
    GOLD,
    GREY,
    OFF_WHITE,
    RELATION_SYMBOLS,
    SIDE_SYMBOLS,
    get_side_colour,
)

LINE_HEIGHT = 13.5
_MARGIN, _ITEM_GAP, _FONT_SIZE = 6, 9, 9.5


@dataclass(frozen=True, slots=True)
class LegendItem:
    draw_symbol: Callable[[Canvas, Point], None]
    symbol_width: float
    label: str


def compute_legend_layout(image: BattlefieldImage, top: float) -> list[tuple[LegendItem, Point]]:
    """Return each legend item with its position, wrapping lines at the image width."""
    positioned_items, x, y = [], float(_MARGIN), top + LINE_HEIGHT / 2
    for item in _iter_legend_items(image):
        width = item.symbol_width + 3 + measure_text_width(item.label, _FONT_SIZE)
        if x + width > IMAGE_WIDTH - _MARGIN:
            x, y = _MARGIN, y + LINE_HEIGHT
        positioned_items.append((item, (x, y)))
        x += width + _ITEM_GAP
    return positioned_items


def draw_legend_item(canvas: Canvas, item: LegendItem, position: Point) -> None:
    item.draw_symbol(canvas, (position[0] + item.symbol_width / 2, position[1]))
    canvas.draw_text(item.label, (position[0] + item.symbol_width + 3, position[1]), _FONT_SIZE, OFF_WHITE)


def _iter_legend_items(image: BattlefieldImage) -> Iterator[LegendItem]:
    for colour_slot, label in image.sides:
        yield LegendItem(
            partial(_draw_shape_symbol, SIDE_SYMBOLS[colour_slot], get_side_colour(colour_slot)),
            8,
            fit_text(label, 105, _FONT_SIZE)[0],
        )
    if image.goal:
        yield LegendItem(partial(_draw_shape_symbol, GOAL_SYMBOL, GOLD), 8, image.goal)
    side_groups = [side_group for row in image.rows for tile in row for side_group in tile.side_groups]
    counters = [counter for side_group in side_groups for stack in side_group.stacks for counter in stack]
    for relation, shape in RELATION_SYMBOLS.items():
        if any(counter.relation == relation for counter in counters):
            yield LegendItem(partial(_draw_shape_symbol, shape, OFF_WHITE), 8, relation)
    if any(counter.presence == "unseen" for counter in counters):
        yield LegendItem(_draw_hidden_symbol, 13, "unseen")
    for kind, stroke in STROKES.items():
        if any(arrow.kind == kind for arrow in image.arrows):
            yield LegendItem(partial(_draw_arrow_symbol, kind), 18, stroke.legend_label)


def _draw_shape_symbol(shape: Shape, colour: Colour, canvas: Canvas, centre: Point) -> None:
    canvas.draw_shape(shape, centre, 4.2, colour)


def _draw_hidden_symbol(canvas: Canvas, centre: Point) -> None:
    x, y = centre
    draw_counter_background(canvas, Box(x - 6.5, y - 4, x + 6.5, y + 4), GREY, is_hidden=True)


def _draw_arrow_symbol(kind: ArrowKind, canvas: Canvas, centre: Point) -> None:
    x, y = centre
    draw_arrow(canvas, kind, [(x - 9, y), (x + 9, y)], OFF_WHITE)
