"""Draws unit counters."""

from bot.image_model import Counter, SideGroup
from bot.render.battlefield_image.canvas import (
    MIN_FONT_SIZE,
    Canvas,
    Colour,
    blend_colours,
    fit_text,
    measure_text_width,
)
from bot.render.battlefield_image.layout import ATTACHED_INDENT, TWO_LINE_HEIGHT, Box
from bot.render.battlefield_image.style import (
    CREAM,
    GREY,
    NEAR_BLACK,
    OFF_WHITE,
    RELATION_SYMBOLS,
    SIDE_SYMBOLS,
    WHITE,
    get_dark_side_colour,
)

NAME_FONT_SIZE, STRENGTH_FONT_SIZE = 11, 9.5


def draw_side_group(canvas: Canvas, side_group: SideGroup, boxes: dict[str, Box]) -> None:
    colour = get_dark_side_colour(side_group.colour_slot)
    for stack in side_group.stacks:
        if len(stack) > 1:  # a shared background groups the stack
            first, last = boxes[stack[0].id], boxes[stack[-1].id]
            backing_box = first._replace(top=min(first.top, last.top), bottom=max(first.bottom, last.bottom))
            canvas.draw_box(backing_box.add_margin(0.7), blend_colours(colour, NEAR_BLACK, 0.6), 3.5)
        for counter in stack:
            box = boxes[counter.id]
            if counter.relation:
                canvas.draw_shape(
                    RELATION_SYMBOLS[counter.relation], (box.left - ATTACHED_INDENT / 2, box.centre[1]), 3.8, WHITE
                )
            _draw_counter(canvas, counter, side_group.colour_slot, box)


def draw_counter_background(canvas: Canvas, box: Box, colour: Colour, *, is_hidden: bool) -> None:
    """Draw a filled box, or a hollow box with a dashed border if `is_hidden` is true."""
    if not is_hidden:
        canvas.draw_box(box.add_margin(0.7), blend_colours(colour, NEAR_BLACK, 0.6), 3.5)
        canvas.draw_box(box, colour, 3)
        return
    canvas.draw_box(box.add_margin(0.3), OFF_WHITE, 1)
    for x in range(round(box.left), round(box.right) - 2, 5):
        for y in (box.top, box.bottom):
            canvas.draw_box(Box(x, y - 0.6, x + 3, y + 0.6), colour)
    for y in range(round(box.top), round(box.bottom) - 2, 5):
        for edge in (box.left, box.right):
            canvas.draw_box(Box(edge - 0.6, y, edge + 0.6, y + 3), colour)


def _draw_counter(canvas: Canvas, counter: Counter, colour_slot: int, box: Box) -> None:
    is_hidden, is_out = counter.presence == "unseen", counter.presence == "out"
    colour = GREY if is_out else get_dark_side_colour(colour_slot)
    background, foreground = (OFF_WHITE, colour) if is_hidden else (colour, WHITE)
    if counter.presence == "crowd":  # an offset second box indicates several units
        draw_counter_background(
            canvas, Box(box.left + 2, box.top + 2, box.right + 1.7, box.bottom + 1.7), colour, is_hidden=False
        )
    draw_counter_background(canvas, box, colour, is_hidden=is_hidden)

    left, right = box.left + 3, box.right - 3
    strength_x = right - measure_text_width(counter.strength, STRENGTH_FONT_SIZE)
    if round(box.height) >= TWO_LINE_HEIGHT:
        upper_y, lower_y = box.top + 7.5, box.bottom - 6.3
        name_box = Box(left, upper_y, right, upper_y)
        bar_box = Box(left + 10, lower_y - 1.7, strength_x - 3 * bool(counter.strength), lower_y + 1.7)
    else:
        upper_y = lower_y = box.top + 6.8
        name_box = Box(left + 9, upper_y, strength_x - 3, upper_y)
        bar_box = Box(left, box.bottom - 3.2, right, box.bottom - 1.5)
    canvas.draw_shape(SIDE_SYMBOLS[colour_slot], (left + 3.5, lower_y), 3.6, foreground)
    label, size = fit_text(counter.label, name_box.width, NAME_FONT_SIZE)
    canvas.draw_text(label, (name_box.left, upper_y), size, foreground)
    if strength_x >= left + MIN_FONT_SIZE:
        canvas.draw_text(
            counter.strength, (strength_x, lower_y), STRENGTH_FONT_SIZE, foreground if is_hidden or is_out else CREAM
        )
    if is_out:
        canvas.draw_box(
            Box(name_box.left, upper_y + 0.3, name_box.left + measure_text_width(label, size), upper_y + 1), foreground
        )
    elif bar_box.width > 5:
        canvas.draw_box(bar_box, blend_colours(background, NEAR_BLACK, 0.2 if is_hidden else 0.6), 1)
        canvas.draw_box(
            bar_box._replace(right=bar_box.left + max(1, bar_box.width * counter.strength_fraction)), foreground, 1
        )
