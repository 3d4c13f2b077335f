"""Benchmarks the battlefield image: building its model on the event loop, and drawing it in a worker."""

from bot.render.battlefield_image import canvas
from bot.render.battlefield_image.builder import build_image
from bot.render.battlefield_image.draw import draw_png
from rules.combat.round import fight_round
from rules.fog.battle_view import build_battle_view
from rules.fog.event_filter import filter_events
from rules.fog.visibility import PUBLIC_VIEWER, Visibility
from tests.bench.timing import format_ms, measure_seconds, print_table
from tests.support.image_fixtures import FIVE_BY_FIVE_LAYOUT, create_populated_battle

CASES = {
    "2 units": ("open", 2),
    "20 units": ("siege", 20),
    "100 units": ("siege", 100),
    "100 units of 8 sides, 5 × 5": (FIVE_BY_FIVE_LAYOUT, 100, 8),
}


def clear_text_caches():
    canvas.measure_text_width.cache_clear()
    canvas._build_text_mask.cache_clear()
    return ()


def benchmark_image():
    rows = []
    for case, arguments in CASES.items():
        battle = create_populated_battle(*arguments)
        events, battle_view = (
            filter_events(fight_round(battle), Visibility.for_viewer(battle, PUBLIC_VIEWER)),
            build_battle_view(battle, PUBLIC_VIEWER),
        )
        image = build_image(battle_view, battle.field, events)
        build_seconds = measure_seconds(lambda: build_image(battle_view, battle.field, events), 21)
        draw_times = [
            format_ms(measure_seconds(lambda: draw_png(image), 21, prepare)) for prepare in (clear_text_caches, tuple)
        ]
        rows.append([case, format_ms(build_seconds), *draw_times, f"{len(draw_png(image)) // 1000} kB"])
    print_table(["A round's picture", "Described", "Drawn, with new names", "Drawn again", "PNG"], rows)
