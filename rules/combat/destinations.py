"""Destination selection: where a unit moves under its order."""

from rules.battle import Battle
from rules.combat.context import CombatContext
from rules.combat.engagement import plan_weapon_attack
from rules.combat.movement_queries import (
    can_fly_with_followers,
    count_steps_to,
    get_distance,
    ignores_pursuit,
    is_guarding_start_place,
)
from rules.combat.order_feasibility import can_harm, find_order_failure, list_usable_powers
from rules.combat.planned_attack import PlannedAttack
from rules.combat.power_targets import can_power_affect
from rules.model.unit import Unit


def get_ordered_destination(battle: Battle, unit: Unit) -> str | None:
    """Return the place that `unit` is ordered to, or that of the screen it is ordered behind, or None."""
    order = unit.order
    return battle.get_unit(order.screen_id).place if order.screen_id else order.place


def has_default_movement(context: CombatContext, unit: Unit) -> bool:
    """Return whether default orders move `unit`, because it has no owner and its order names no place or enemy."""
    order = unit.order
    if order.action not in (None, "shoot") or order.place or order.screen_id or not context.is_automatic(unit):
        return False
    target = context.battle.get_unit_or_none(order.target_id)
    return not (target and target.is_targetable and target.side != unit.side)


def choose_destination(context: CombatContext, unit: Unit) -> str | None:
    """Return the place that the order of `unit` moves it towards this round, or None if it stays."""
    battle, order = context.battle, unit.order
    if (place := get_ordered_destination(battle, unit)) or order.action == "power":
        return place
    enemies = [enemy for enemy in battle.units if enemy.side != unit.side and enemy.is_targetable]
    if target := next((enemy for enemy in enemies if enemy.id == order.target_id), None):
        if ignores_pursuit(battle, unit):
            return None
        can_close_to_melee = (
            order.action != "shoot" and unit.stats.melee and count_steps_to(battle, unit, target.place) is not None
        )
        return (
            find_approach_place(battle, unit, [target])
            if can_close_to_melee or not can_attack_at_range(context, unit, [target])
            else None
        )
    if order.action == "charge" and (
        chargeable_enemies := [
            enemy for enemy in enemies if not find_order_failure(battle, unit, order, [enemy], battle.round)
        ]
    ):
        return find_approach_place(battle, unit, chargeable_enemies)
    # An owned unit stays when its target falls. It seeks an enemy only on an attack order without a target.
    if not context.is_automatic(unit) and (order.action != "attack" or order.target_id):
        return None
    if is_guarding_start_place(battle, unit) or can_attack_at_range(context, unit, enemies):
        return None
    targets = [enemy for enemy in enemies if can_harm(unit, enemy, as_default_action=True)]
    return find_approach_place(battle, unit, targets)


def find_approach_place(battle: Battle, unit: Unit, enemies: list[Unit]) -> str | None:
    """Return the nearest reachable place of `enemies`, or else the reachable place closest to one, or None."""
    battlefield, is_flying = battle.field, can_fly_with_followers(battle, unit)
    assert battlefield and unit.place
    enemy_places = {enemy.place for enemy in enemies if enemy.place}
    step_counts = {
        place: step_count
        for place in battlefield.places
        if (step_count := battlefield.get_path_length(unit.place, place, flying=is_flying)) is not None
    }
    if reachable_places := [place for place in step_counts if place in enemy_places]:
        return min(reachable_places, key=step_counts.__getitem__)
    candidates = [
        (battlefield.get_distance(place, enemy_place), step_count, place)
        for enemy_place in enemy_places
        for place, step_count in step_counts.items()
    ]
    return min(candidates)[2] if candidates else None


def can_attack_at_range(context: CombatContext, unit: Unit, enemies: list[Unit]) -> bool:
    """Return whether `unit` can use a missile or power on any of `enemies` from its place, now or next round."""
    battle, missile = context.battle, unit.stats.missile
    if missile and any(
        isinstance(plan_weapon_attack(battle, unit, "shoot", enemy, battle.round + 1), PlannedAttack)
        for enemy in enemies
        if get_distance(battle, unit, enemy) <= missile.range
    ):
        return True
    is_power_ready = not unit.used_power_last_round or unit.is_hero or not unit.stats.melee
    if not (is_power_ready and context.chooses_own_action(unit)):
        return False
    return any(
        get_distance(battle, unit, enemy) <= power.reach and can_power_affect(power, enemy)
        for power in list_usable_powers(unit)
        if power.is_hostile
        for enemy in enemies
    )
