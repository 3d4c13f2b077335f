"""The clash: one roll per unit decides a fight between two units."""

from rules.battle import Battle, updates_derived_state
from rules.combat.attack_resolution import apply_routine_modifiers
from rules.combat.context import CombatContext
from rules.combat.damage import apply_damage, get_damage_types, get_effective_routine
from rules.combat.damage_effects import FixedOutcome
from rules.combat.engagement import can_reach_in_melee
from rules.combat.frontage import get_narrower_front
from rules.combat.methods.margin import compute_size_modifier, count_engaged_figures, reduce_ratio
from rules.combat.morale import check_morale
from rules.combat.planned_attack import PlannedAttack
from rules.combat.terrain import apply_terrain_modifiers
from rules.combat.traits import get_traits
from rules.dice.notation import D20
from rules.errors import UserError
from rules.model import name_matching
from rules.model.damage_types import DamageMultiplier
from rules.model.events import ClashEvent, ClashRoll, Event, UnitRef
from rules.model.hp_histogram import HpHistogram, split_most_wounded
from rules.model.limits import MAX_ATTACKERS_PER_DEFENDER
from rules.model.unit import Unit


@updates_derived_state
def resolve_clash(battle: Battle, unit: Unit, target: Unit, *, spare: bool = False) -> list[Event]:
    """Resolve a clash between `unit` and `target`, and return its events.

    With `spare`, `unit` wins regardless of the rolls, and only takes the damage that `target` deals.
    """
    attacks = validate_clash(unit, target, spare=spare)
    context = CombatContext.for_ruling(battle)
    (unit_roll, target_hp), (target_roll, unit_hp) = (_roll_clash_attack(context, attack) for attack in attacks)
    winner, winner_hp = None, None
    if spare:
        winner, winner_hp = unit, max(1, unit_hp)
    elif unit_hp != target_hp:
        winner = unit if unit_hp > target_hp else target
        # A group loses figures only for the damage that it took, or equal groups would almost destroy each other.
        winner_hp = max(1, max(unit_hp, target_hp) - (max(0, min(unit_hp, target_hp)) if winner.is_lone else 0))
    both_survive = not winner and not (unit.is_lone and target.is_lone)
    for attack, clash_roll in zip(attacks, (unit_roll, target_roll), strict=True):
        defender = attack.target
        survivors = (
            _compute_survivors(defender, winner_hp or max(1, unit_hp)) if defender is winner or both_survive else ()
        )
        (clash_roll.losses,) = apply_damage(
            context,
            defender,
            FixedOutcome(survivors, clash_roll.damage or 0),
            get_damage_types(attack.unit, attack.routine),
        )
    context.events.append(
        ClashEvent(
            unit=UnitRef.from_unit(unit),
            target=UnitRef.from_unit(target),
            rolls=(unit_roll, target_roll),
            winner=UnitRef.from_unit(winner) if winner else None,
            is_spared=spare,
            winner_hp=winner_hp,
            both_survive=both_survive,
        )
    )
    check_morale(context, [unit, target])
    return context.events


def validate_clash(unit: Unit, target: Unit, *, spare: bool) -> list[PlannedAttack]:
    """Return the two units' attacks, or raise `UserError` if a clash cannot decide this fight."""
    if unit.side == target.side:
        raise UserError(f"{unit.name} and {target.name} are on the same side. A clash needs enemies.")
    attacks = []
    for attacker, defender in ((unit, target), (target, unit)):
        melee = get_effective_routine(attacker, attacker.stats.melee, defender)
        routine = (melee if can_reach_in_melee(attacker, defender) else None) or get_effective_routine(
            attacker, attacker.stats.missile, defender
        )
        if not attacker.is_fighting:
            raise UserError(f"{attacker.name} is not in the fight ({attacker.status}), and cannot clash.")
        if attacker.place != defender.place or attacker.screen_id:
            reason = "is behind another unit" if attacker.screen_id else f"is not in the same place as {defender.name}"
            raise UserError(f"{attacker.name} {reason}, so a clash cannot settle this. Roll rounds.")
        if attacker.group_id:
            raise UserError(f"{attacker.name} is with a group. Leave it first, or clash with the group.")
        if routine is None:
            verb = "reach" if melee else "harm"
            raise UserError(
                f"{attacker.name} cannot {verb} {defender.name}, so a clash cannot settle this. Roll rounds."
            )
        if not routine.dice:
            riders = name_matching.format_list(routine.rider_counts)
            raise UserError(f"A clash ignores {riders}, which is all that {attacker.name} has. Roll rounds.")
        if attacker.count > MAX_ATTACKERS_PER_DEFENDER * defender.count and not spare:
            raise UserError(f"{attacker.count:,} against {defender.count:,} is beyond ten to one. Roll rounds instead.")
        attacks.append(PlannedAttack(attacker, defender, apply_routine_modifiers(attacker, routine), routine is melee))
    return attacks


def list_ignored_riders(*units: Unit) -> list[str]:
    """Return the distinct riders of `units`, all of which a clash ignores."""
    routines = [routine for unit in units for routine in (unit.stats.melee, unit.stats.missile) if routine]
    return list(dict.fromkeys(rider for routine in routines for rider in routine.rider_counts))


def _roll_clash_attack(context: CombatContext, attack: PlannedAttack) -> tuple[ClashRoll, int]:
    """Set the front and terrain modifiers of `attack`, and roll it without applying its damage.

    Return the roll, and the hit points that it would leave to each figure of the target.
    """
    rules, unit, target = context.rules, attack.unit, attack.target
    attack.front = get_narrower_front(attack)
    apply_terrain_modifiers(context.battle, attack)
    engaged_counts = count_engaged_figures(attack)
    size_bonus = compute_size_modifier(rules, *engaged_counts)
    d20 = context.roller.roll(unit, "attack", D20)
    margin = d20 + size_bonus - attack.get_target_number(rules, attack.routine.primary_attack)
    multiplier = get_traits(target).get_damage_multiplier(get_damage_types(unit, attack.routine))
    damage, hp = multiplier.scale_damage(max(0, attack.routine.average_damage + margin)), _get_hp_per_figure(target)
    clash_roll = ClashRoll(
        unit=UnitRef.from_unit(unit),
        target=UnitRef.from_unit(target),
        d20=d20,
        is_manual_roll=context.roller.last_roll_was_manual,
        attack_bonus=unit.stats.attack,
        attack_modifiers=tuple(attack.list_attack_modifiers(rules)),
        weapon_modifier=attack.get_weapon_modifier(rules, attack.routine.primary_attack),
        ac=target.stats.ac,
        ac_modifiers=tuple(attack.list_ac_modifiers()),
        engaged_counts=engaged_counts,
        reduced_counts=reduce_ratio(rules, *engaged_counts),
        size_modifier=size_bonus,
        margin=margin,
        average_damage=attack.routine.average_damage,
        damage=damage,
        hp=hp,
        hp_left=hp - damage,
        is_halved=multiplier == DamageMultiplier.HALF,
        # Placeholder until both have rolled
        losses=apply_damage(context, target, FixedOutcome(target.hp_histogram, 0), None)[0],
    )
    return clash_roll, hp - damage


def _get_hp_per_figure(unit: Unit) -> int:
    return unit.hp_left // unit.count


def _compute_survivors(winner: Unit, winner_hp: int) -> HpHistogram:
    """Return the histogram of `winner` after a clash.

    A lone figure keeps `winner_hp`. A group keeps the same fraction of its figures, rounded up, without new wounds.
    """
    if winner.is_lone:
        return ((winner_hp, 1),)
    survivor_count = -(-winner.count * winner_hp // _get_hp_per_figure(winner))
    return split_most_wounded(winner.hp_histogram, winner.count - survivor_count)[1]
