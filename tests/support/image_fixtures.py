"""Battles with a battlefield, for tests of the battlefield image."""

from bot.render.battlefield_image.builder import build_image
from rules import placement, roster
from rules.battle import Battle
from rules.combat.round import fight_round
from rules.fog.battle_view import build_battle_view
from rules.fog.event_filter import filter_events
from rules.fog.visibility import PUBLIC_VIEWER, Visibility
from rules.model.house_rules import HouseRules

FIVE_BY_FIVE_LAYOUT = (
    "Camp, Pines (woods), Moor, Tor (hill), Cliffs / Farm, Lane, Mill, Orchard (woods), Heath"
    " / River, Ford, Marsh, Bridge, Lake (impassable) / West Wall, Tower, Gate, Postern (narrow 2), East Wall"
    " / Stables, Market, Keep, Chapel, Granary"
)
TROOP_NAMES = ("Veterans", "Orcs", "Heavy Horsemen", "Archers", "Ogres", "Goblins", "Skeletons")


def create_field_battle(layout, *units, **rules):
    """Create a battle on `layout`.

    Each of `units` is (name, side, count, place), optionally followed by a dict of options.
    """
    battle = Battle("seed", HouseRules().apply_settings(**rules))
    placement.set_field(battle, layout)
    for name, side, count, place, *extra_options in units:
        unit_input = {
            "name": name,
            "side": side,
            "count": count,
            "place": place,
            **(extra_options[0] if extra_options else {}),
        }
        roster.add(battle, {key: str(value) for key, value in unit_input.items()})
    return battle


def create_populated_battle(layout, unit_count, side_count=2):
    """Create a battle with `unit_count` units, distributed evenly over `side_count` sides and the places of
    `layout`.
    """
    battlefield = create_field_battle(layout).field
    places = [place for place in battlefield.places if battlefield.can_enter(place, flying=False)]
    return create_field_battle(
        layout,
        *(
            (
                f"{troop} {index + 1}",
                f"House {index * side_count // unit_count + 1}",
                20 + index,
                places[index * len(places) // unit_count],
                stats,
            )
            for index in range(unit_count)
            for troop in [TROOP_NAMES[index % len(TROOP_NAMES)]]
            for stats in [{"stats": troop}]
        ),
    )


def build_state_image(battle, viewer=PUBLIC_VIEWER):
    return build_image(build_battle_view(battle, viewer), battle.field, None)


def build_round_image(battle):
    """Fight one round of `battle`, and return the public image data for its report."""
    events = filter_events(fight_round(battle), Visibility.for_viewer(battle, PUBLIC_VIEWER))
    return build_image(build_battle_view(battle, PUBLIC_VIEWER), battle.field, events)
