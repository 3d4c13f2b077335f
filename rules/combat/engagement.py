"""Engagement: whether one unit can attack another, and with which routine."""

from rules.battle import Battle
from rules.combat.blocking import BlockingIndex, is_screened
from rules.combat.damage import get_effective_routine
from rules.combat.movement_queries import get_distance, has_moved
from rules.combat.planned_attack import PlannedAttack
from rules.combat.terrain import can_be_charged
from rules.combat.traits import get_traits
from rules.model.attack import Routine
from rules.model.events import IdleReason
from rules.model.order import MELEE_ACTIONS, Action
from rules.model.unit import Unit


def plan_weapon_attack(
    battle: Battle,
    unit: Unit,
    action: Action | None,
    target: Unit,
    round_number: int,
    blocking_index: BlockingIndex | None = None,
) -> PlannedAttack | IdleReason:
    """Return the weapon attack that `unit` would make on `target` in `round_number`, or the reason that it cannot."""
    stats = unit.stats
    melee, missile = stats.melee, stats.missile
    if not melee and not missile:
        return "unarmed"
    if stats.traits or target.stats.traits:
        melee, missile = get_effective_routine(unit, melee, target), get_effective_routine(unit, missile, target)
        if not (missile or (melee and not (action == "shoot" and stats.missile))):
            return "immune"
    if battle.field or unit.screen_id or target.screen_id or unit.group_id:
        return _plan_positional_attack(battle, unit, action, target, round_number, melee, missile, blocking_index)
    return _build_attack(unit, action, target, melee if round_number > battle.rules.approach else None, missile) or (
        "approach" if round_number <= battle.rules.approach else "reach"
    )


def _build_attack(
    unit: Unit, action: Action | None, target: Unit, melee: Routine | None, missile: Routine | None
) -> PlannedAttack | None:
    """Return an attack with `melee` or `missile`, whichever `action` prefers and can reach `target`, or None."""
    if melee and not (missile and _prefers_missile(unit, action)) and can_reach_in_melee(unit, target):
        if action != "charge" or were_in_melee(unit, target):
            return PlannedAttack(unit, target, melee, True)
        attack = PlannedAttack(unit, target, get_effective_routine(unit, unit.stats.lance, target) or melee, True)
        attack.is_charge = True
        return attack
    return PlannedAttack(unit, target, missile, False) if missile else None


def _plan_positional_attack(
    battle: Battle,
    unit: Unit,
    action: Action | None,
    target: Unit,
    round_number: int,
    melee: Routine | None,
    missile: Routine | None,
    blocking_index: BlockingIndex | None,
) -> PlannedAttack | IdleReason:
    """Return the attack or idle reason, taking distance, screens and terrain into account."""
    distance = get_distance(battle, unit, target)
    reason: IdleReason | None = None
    if distance:
        reason = "far"
    elif not battle.field and round_number <= battle.rules.approach:
        reason = "approach"
    elif action != "hold" and stays_behind_screen(battle, unit, action):
        reason = "behind"
    elif melee and is_screened(battle, target, unit, blocking_index):
        reason = "screened"
    if missile and (distance > missile.range or has_moved(unit, round_number)):
        missile, reason = None, reason or (None if melee else "far")
    if action == "charge" and not can_be_charged(battle, target, unit):
        action = "attack"
    return _build_attack(unit, action, target, None if reason else melee, missile) or reason or "reach"


def stays_behind_screen(battle: Battle, unit: Unit, action: Action | None) -> bool:
    """Return whether `unit` is behind a screen and stays there under `action`.

    A joined hero follows its group's order.
    """
    formation = battle.get_group_or_unit(unit)
    action = action if formation is unit else formation.order.action
    return bool(formation.screen_id) and not (action in MELEE_ACTIONS and formation.stats.melee)


def _prefers_missile(unit: Unit, action: Action | None) -> bool:
    """Return whether `unit` shoots. An out-of-reach unit does unless ordered into melee, which would expose it."""
    return action == "shoot" or (action not in ("attack", "charge") and "out-of-reach" in unit.stats.traits)


def were_in_melee(unit: Unit, other: Unit) -> bool:
    """Return whether either unit attacked the other in melee last round."""
    return unit.last_melee_target_id == other.id or other.last_melee_target_id == unit.id


def can_reach_in_melee(unit: Unit, target: Unit) -> bool:
    return not target.stats.traits or get_traits(target).is_reachable_by(target, unit)
