"""Order feasibility: a unit's available powers and targets, and the reasons that an order can fail."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace

from rules.battle import Battle
from rules.combat.blocking import is_screened
from rules.combat.damage import get_effective_routine
from rules.combat.engagement import can_reach_in_melee, plan_weapon_attack, stays_behind_screen, were_in_melee
from rules.combat.movement_queries import count_steps_to, get_distance, get_recorded_blocker
from rules.combat.planned_attack import PlannedAttack
from rules.combat.power_targets import can_power_affect
from rules.combat.terrain import can_be_charged
from rules.model.hit_dice import HitDice
from rules.model.order import PASSIVE_ACTIONS, Action, Order, OrderFailureReason
from rules.model.power import Power
from rules.model.unit import Unit

StatsVisibilityCheck = Callable[[Unit], bool]  # whether the viewer may see the unit's stats


def list_usable_powers(unit: Unit) -> list[Power]:
    """Return the powers with uses left that `unit` can use instead of its attack."""
    return [power for power in unit.stats.powers if not power.with_attacks and unit.get_remaining_uses(power) != 0]


def can_harm(attacker: Unit, target: Unit, *, as_default_action: bool = False) -> bool:
    """Return whether any weapon or remaining power of `attacker` can harm `target`, regardless of position.

    With `as_default_action`, count only the actions that `attacker` takes without an order. These include a blight,
    but not a lance, which needs a charge order, or a gaze, which only accompanies another attack.
    """
    stats = attacker.stats
    for routine in (stats.melee, stats.missile, None if as_default_action else stats.lance):
        if get_effective_routine(attacker, routine, target):
            return True
    if as_default_action:
        powers = [power for power in list_usable_powers(attacker) if power.is_hostile]
    else:
        powers = [
            power for power in stats.powers if power.affects_figure_count and attacker.get_remaining_uses(power) != 0
        ]
    return any(can_power_affect(power, target) for power in powers)


def list_candidate_targets(battle: Battle, unit: Unit, power: Power | None = None) -> list[Unit]:
    """Return friends for a beneficial `power`, including fallen ones if it can free them, and otherwise enemies.

    An unmodelled spell can target either.
    """
    if power and power.needs_ruling:
        return [
            other
            for other in battle.units
            if other is unit or (other.is_fighting if other.side == unit.side else other.is_targetable)
        ]
    if power and power.is_beneficial:
        return [
            friend
            for friend in battle.units
            if friend.side == unit.side
            and (
                friend.is_fighting
                or friend is unit
                or (power.cures_paralysis and (friend.is_incapacitated or friend.is_down))
            )
        ]
    return [enemy for enemy in battle.units if enemy.side != unit.side and enemy.is_targetable]


def find_order_failure(
    battle: Battle,
    unit: Unit,
    order: Order,
    candidates: list[Unit],
    round_number: int,
    can_see_stats: StatsVisibilityCheck = lambda _: True,
) -> OrderFailureReason | None:
    """Return why `unit` cannot execute `order` against any of `candidates`, or None if it can."""
    if order.action in PASSIVE_ACTIONS:
        return None
    power = unit.stats.get_power(order.power)
    if missing_capability := _find_missing_capability(unit, order.action, power):
        return missing_capability
    if unit.has_acted and order.action in ("power", "charge"):
        return "spent"
    reason: OrderFailureReason | None = None
    for candidate in candidates:
        if power:
            reason = "no-effect" if can_see_stats(candidate) and not can_power_affect(power, candidate) else None
            reason = "far" if get_distance(battle, unit, candidate) > power.reach else reason
        else:
            reason = _find_attack_failure(
                battle,
                unit,
                order,
                candidate if can_see_stats(candidate) else _mask_hidden_stats(candidate, unit),
                round_number,
            )
        if not reason:
            break
    return reason


def _find_missing_capability(unit: Unit, action: Action | None, power: Power | None) -> OrderFailureReason | None:
    """Return the failure reason if `unit` lacks the power, weapon or mobility for `action`, or else None."""
    match action:
        case "power" if power not in list_usable_powers(unit):
            return "no-power"
        case "shoot" if not unit.stats.missile:
            return "no-missile"
        case "charge" if unit.is_fixed or not unit.stats.melee:
            return "fixed" if unit.is_fixed else "no-melee"
    return None


def _mask_hidden_stats(enemy: Unit, attacker: Unit) -> Unit:
    """Return a copy of `enemy` without the traits and screen that could leak through a failure reason."""
    masked = copy(enemy)
    masked.screen_id = None
    if enemy.stats.traits or attacker.stats.traits:  # hit dice matter only to traits
        masked.stats = replace(enemy.stats, traits=(), hd=HitDice(1))
    return masked


def _find_attack_failure(
    battle: Battle, unit: Unit, order: Order, enemy: Unit, round_number: int
) -> OrderFailureReason | None:
    """Return why `unit` cannot execute the weapon `order` against `enemy`, or None if it can."""
    attack = plan_weapon_attack(battle, unit, order.action, enemy, round_number)
    if attack == "far" or (order.action == "charge" and get_distance(battle, unit, enemy)):
        return _find_pursuit_failure(battle, unit, order, enemy)
    match attack:
        case "unarmed" if order.action is None and list_usable_powers(unit):
            return None  # the target is for its powers
        case "unarmed" | "immune" | "reach" | "screened":
            return attack
        case "behind":
            return "reach"
    if order.action != "charge" or (isinstance(attack, PlannedAttack) and attack.is_charge):
        return None  # if the target is still out of range, advancing executes the order
    if not battle.field and round_number <= battle.rules.approach:
        return "approach"
    charge_failures: dict[OrderFailureReason, bool] = {
        "reach": not can_reach_in_melee(unit, enemy),
        "in-melee": were_in_melee(unit, enemy),
        "rough": not can_be_charged(battle, enemy, unit),
        "screened": is_screened(battle, enemy, unit),
    }
    return next((reason for reason, applies in charge_failures.items() if applies), "immune")


def _find_pursuit_failure(battle: Battle, unit: Unit, order: Order, enemy: Unit) -> OrderFailureReason | None:
    """Return why `unit` cannot move towards an out-of-range `enemy`, or None if it can."""
    if unit.group_id or unit.is_fixed or stays_behind_screen(battle, unit, order.action):
        return "far"
    if get_recorded_blocker(battle, unit):
        return "held-up"
    if order.action == "charge" and not can_be_charged(battle, enemy, unit):
        return "rough"
    can_shoot = unit.stats.missile and order.action != "charge"
    return "no-way" if count_steps_to(battle, unit, enemy.place) is None and not can_shoot else None
