"""Alt text for the battlefield image."""

from bot.render.formatting import format_count
from bot.render.pagination import get_utf16_length
from rules.fog.battle_view import BattleView, UnitView
from rules.model.battlefield import Battlefield, Place

MAX_ALT_TEXT_LENGTH = 1_024


def format_alt_text(battle: BattleView, battlefield: Battlefield, units: list[UnitView]) -> str:
    """Describe each place with its units' names, or with unit counts if the names exceed `MAX_ALT_TEXT_LENGTH`."""
    introduction = "A map of the field, row by row."
    if battlefield.goal:
        introduction += f" The goal is {battlefield.goal}, at the end of round {battlefield.goal_round}."
    for include_names in (True, False):
        text = " ".join(
            [
                introduction,
                *(
                    _format_place(battle, place, units, include_names=include_names)
                    for place in battlefield.places.values()
                ),
            ]
        )
        if get_utf16_length(text) <= MAX_ALT_TEXT_LENGTH:
            return text
    return text.encode("utf-16-le")[: 2 * (MAX_ALT_TEXT_LENGTH - 1)].decode("utf-16-le", "ignore") + "…"


def _format_place(battle: BattleView, place: Place, units: list[UnitView], *, include_names: bool) -> str:
    heading = place.name if place.terrain == "open" else f"{place.name} ({place.terrain_text})"
    if controller := battle.place_controllers.get(place.name):
        heading += f", held by {controller}"
    units_by_side: dict[str, list[UnitView]] = {}
    for unit in units:
        if unit.place == place.name:
            units_by_side.setdefault(unit.side, []).append(unit)

    def format_units(side_units: list[UnitView]) -> str:
        if not include_names:
            return format_count(len(side_units), "unit")
        return ", ".join(_format_unit(battle, unit) for unit in side_units)

    occupants = "; ".join(f"{side} has {format_units(side_units)}" for side, side_units in units_by_side.items())
    return f"{heading}: {occupants}." if occupants else f"{heading}."


def _format_unit(battle: BattleView, unit: UnitView) -> str:
    if not unit.is_in_play:
        return f"{unit.name} (out of the fight)"
    annotations = ["unseen"] * unit.is_reserve
    if leader := battle.get_unit_name(unit.group_id or unit.screen_id):
        annotations.append(f"{'with' if unit.group_id else 'behind'} {leader}")
    if route := unit.order.route[unit.order.place == unit.place :]:
        annotations.append(f"ordered to {', then '.join(route)}")
    return f"{unit.name} ({', '.join(annotations)})" if annotations else unit.name
