"""Draws the battlefield image layer by layer. It runs in a worker process."""

from bot.image_model import BattlefieldImage
from bot.render.battlefield_image import legend
from bot.render.battlefield_image.arrow_routing import ArrowRouter
from bot.render.battlefield_image.arrows import draw_arrow
from bot.render.battlefield_image.canvas import Canvas
from bot.render.battlefield_image.counters import draw_side_group
from bot.render.battlefield_image.layout import IMAGE_WIDTH, MARGIN, compute_layout
from bot.render.battlefield_image.style import BACKGROUND, WHITE, get_dark_side_colour
from bot.render.battlefield_image.tiles import compute_heading_box, draw_heading, draw_terrain


def draw_png(image: BattlefieldImage) -> bytes:
    layout = compute_layout(image)
    legend_items = legend.compute_legend_layout(image, layout.bottom + 1)
    bottom = max((y + legend.LINE_HEIGHT / 2 for _, (_, y) in legend_items), default=layout.bottom - 1)
    canvas = Canvas(IMAGE_WIDTH, bottom + MARGIN, BACKGROUND)
    tiles = [tile for row in image.rows for tile in row]
    for tile in tiles:
        draw_terrain(canvas, tile, layout.tiles[tile.id])
    router = ArrowRouter(layout, [compute_heading_box(tile, layout.tiles[tile.id]) for tile in tiles])

    def draw_arrows(*, moves: bool) -> None:
        for arrow in image.arrows:
            if (arrow.kind == "move") == moves:
                draw_arrow(canvas, arrow.kind, router.find_route(arrow), get_dark_side_colour(arrow.colour_slot), WHITE)

    # Attack and order arrows go under the labels, to keep those legible. Move arrows go on top, to end on a counter.
    draw_arrows(moves=False)
    for tile in tiles:
        draw_heading(canvas, tile, layout.tiles[tile.id])
        for side_group in tile.side_groups:
            draw_side_group(canvas, side_group, layout.counters)
    draw_arrows(moves=True)
    for item, position in legend_items:
        legend.draw_legend_item(canvas, item, position)
    return canvas.encode_png()
