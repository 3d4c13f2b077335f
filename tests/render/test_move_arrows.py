"""The arrows of moves and ordered moves in the battlefield image."""

import random
from itertools import groupby, pairwise

import pytest

from bot.render.battlefield_image.arrow_routing import ArrowRouter
from bot.render.battlefield_image.layout import TILE_GAP, compute_layout
from rules.combat.round import fight_round
from rules.fog.visibility import GM_VIEWER, Viewer
from rules.model.events import MoveEvent
from rules.orders import give_order
from tests.support.image_fixtures import (
    FIVE_BY_FIVE_LAYOUT,
    build_round_image,
    build_state_image,
    create_field_battle,
    create_populated_battle,
)

LAKE_LAYOUT = "Camp, Moor, Tor / Farm, Lake (impassable), Heath / Stables, Keep, Chapel"


def contains_point(box, point):
    return box.left <= point[0] <= box.right and box.top <= point[1] <= box.bottom


def sample_route(route):
    return [
        (x + (next_x - x) * step / 40, y + (next_y - y) * step / 40)
        for (x, y), (next_x, next_y) in pairwise(route)
        for step in range(41)
    ]


def check_routes(image, kind):
    """Assert that each arrow of `kind` crosses just its own tiles and touches no other counter. Return their count."""
    layout = compute_layout(image)
    router, arrows = ArrowRouter(layout, []), [arrow for arrow in image.arrows if arrow.kind == kind]
    for arrow in arrows:
        points = sample_route(route := router.find_route(arrow))
        tile_ids = [key for point in points for key, box in layout.tiles.items() if contains_point(box, point)]
        assert tuple(key for key, _ in groupby(tile_ids)) == arrow.path
        counter_id, endpoint = (arrow.head, route[-1]) if kind == "move" else (arrow.tail, route[0])
        assert contains_point(layout.counters[counter_id], endpoint)
        for key, box in layout.counters.items():
            interior = box.add_margin(-TILE_GAP)
            assert key == counter_id or not any(contains_point(interior, point) for point in points), arrow
    return len(arrows)


@pytest.mark.parametrize("layout", ["siege", "open", LAKE_LAYOUT, FIVE_BY_FIVE_LAYOUT], ids=range(4))
@pytest.mark.parametrize("unit_count", [6, 18])
def test_arrows_end_on_their_own_counter_and_cross_only_their_path(layout, unit_count):
    battle, generator = create_populated_battle(layout, unit_count), random.Random(unit_count)
    places = [place for place in battle.field.places if battle.field.can_enter(place, flying=False)]
    for unit in battle.units:
        give_order(battle, unit, place=generator.choice([place for place in places if place != unit.place]))
    assert check_routes(build_state_image(battle, GM_VIEWER), "ordered")
    assert sum(check_routes(build_round_image(battle), "move") for _ in range(3))


@pytest.mark.parametrize(
    ("options", "expected_path"),
    [
        ({}, ("Moor", "Tor", "Heath", "Chapel", "Keep")),
        ({"traits": "flying"}, ("Moor", "Lake", "Keep")),
    ],
    ids=["around the lake and the enemy", "over the lake"],
)
def test_ordered_arrow_follows_the_path_that_the_unit_takes(options, expected_path):
    battle = create_field_battle(
        LAKE_LAYOUT,
        ("Veterans", "Town", 5, "Moor", options),
        ("Orcs", "Horde", 5, "Camp", {"owner": "<@2>"}),
    )
    give_order(battle, battle.units[0], place="Keep")
    give_order(battle, battle.units[1], action="hold")
    [arrow] = build_state_image(battle, GM_VIEWER).arrows
    moves = [event for _ in range(4) for event in fight_round(battle) if isinstance(event, MoveEvent)]
    assert ("Moor", *(place for move in moves for place in move.path[1:])) == expected_path
    assert arrow.path == tuple(f"@{place}" for place in expected_path)


def test_ordered_arrow_does_not_avoid_a_hidden_enemy():
    def build_player_image(*hidden_units):
        veterans = ("Veterans", "Town", 5, "Moor", {"owner": "<@1>"})
        battle = create_field_battle(LAKE_LAYOUT, veterans, ("Orcs", "Horde", 5, "Keep"), *hidden_units)
        give_order(battle, battle.units[0], place="Keep")
        return build_state_image(battle, Viewer(owners=frozenset({"<@1>"})))

    image = build_player_image()
    assert image.arrows[0].path[1] == "@Camp"
    assert image == build_player_image(("Wolves", "Horde", 5, "Camp", {"hidden": "yes"}))
