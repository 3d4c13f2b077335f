"""Surrender: by order, by ruling, or in place of a rout that has no escape route."""

from rules.battle import Battle
from rules.combat.context import CombatContext
from rules.model.events import StatusChange, StatusChangeEvent, UnitRef
from rules.model.order import Order
from rules.model.unit import Unit


def apply_surrender(context: CombatContext, unit: Unit, change: StatusChange = "surrenders") -> None:
    """Make prisoners of the figures of `unit`, and record `change`. Its order is cleared, in case the GM rallies it."""
    unit.set_status("surrendered")
    unit.order = Order()
    if context.record_events:
        context.events.append(StatusChangeEvent(unit=UnitRef.from_unit(unit), change=change, count=unit.count))


def surrender_encircled_units(context: CombatContext, routed_units: list[Unit]) -> None:
    """Make each of `routed_units` that is encircled surrender. Call this after all simultaneous morale checks."""
    for unit in routed_units:
        if _is_encircled(context.battle, unit):
            apply_surrender(context, unit, "encircled")


def _is_encircled(battle: Battle, unit: Unit) -> bool:
    """Return whether `unit` cannot fly, has an adjacent passable place, and enemies occupy all such places."""
    if not (battle.field and unit.place) or unit.is_flying:
        return False
    exits = {place for place in battle.field.neighbours[unit.place] if battle.field.can_enter(place, flying=False)}
    return bool(exits) and exits <= {
        other.place for other in battle.units if other.side != unit.side and other.is_fighting
    }


def resolve_surrender_orders(context: CombatContext) -> None:
    """Execute the surrender orders, those of reserves too. A hero and a group surrender independently."""
    if units := [unit for unit in context.surrendering_units if unit.is_in_play]:
        for unit in units:
            apply_surrender(context, unit)
        context.detach_heroes()
        context.battle.clear_invalid_screens()
