"""`margin`: one d20 with a size modifier, and the margin adds to the damage that each defender takes."""

from math import gcd

from rules.combat.damage_effects import DamageEffect
from rules.combat.methods.base import EventFields, ResolutionMethod
from rules.combat.methods.damage_totals import roll_routine_damage
from rules.combat.methods.saving_throws import apply_rider_saves
from rules.combat.planned_attack import PlannedAttack
from rules.dice.notation import D20
from rules.dice.rollers import Roller
from rules.model.attack import RIDER_SAVES, Routine
from rules.model.damage_types import DamageMultiplier
from rules.model.house_rules import HouseRules
from rules.model.hp_histogram import HpHistogram, apply_per_figure_damage, count_figures
from rules.model.limits import MAX_ATTACKERS_PER_DEFENDER
from rules.model.unit import Unit


class MarginMethod(ResolutionMethod):
    counts_attacks = False

    def roll_attack(
        self, attack: PlannedAttack, rules: HouseRules, roller: Roller, event_fields: EventFields | None
    ) -> DamageEffect:
        unit = attack.unit
        attacker_count, defender_count = count_engaged_figures(
            attack, unit.order.target_count if unit.is_lone else None
        )
        size_bonus = compute_size_modifier(rules, attacker_count, defender_count)
        d20 = roller.roll(unit, "attack", D20)
        is_manual = roller.last_roll_was_manual
        margin = d20 + size_bonus - attack.get_target_number(rules, attack.routine.primary_attack)
        if d20 == 20:
            margin = max(0, margin)
        is_fumble = attack.fumbled = d20 == 1 and rules.criticals
        factors = attack.list_damage_factors(rules, d20)
        damage_roll, damage_per_figure = None, 0
        is_hit = margin >= 0 and not is_fumble
        if attack.routine.dice and not is_fumble and (is_hit or rules.glancing):
            damage_roll = roll_routine_damage(roller, attack, 1)
            damage_per_figure, divisor = max(1 if margin >= 0 else 0, damage_roll + margin), 1
            for _, numerator, denominator in factors:
                damage_per_figure, divisor = damage_per_figure * numerator, divisor * denominator
            damage_per_figure //= divisor
        drain = attack.compute_drain_damage(*attack.routine.attacks) if is_hit and attack.routine.rider_counts else 0
        damage_per_figure, damaged_count = damage_per_figure + drain, min(defender_count, attack.target.count)
        if event_fields is not None:
            event_fields.update(
                outcome="fumble" if is_fumble else "hit" if is_hit else "glancing" if damage_per_figure else "miss",
                d20=d20,
                is_manual_roll=is_manual,
                engaged_counts=(attacker_count, defender_count),
                reduced_counts=reduce_ratio(rules, attacker_count, defender_count),
                size_modifier=size_bonus,
                margin=margin,
                rolled_damage=damage_roll,
                is_manual_damage=damage_roll is not None and roller.last_roll_was_manual,
                damage_factors=tuple(factors),
                damage_per_figure=damage_per_figure,
                drain_damage=drain,
                damaged_figure_count=damaged_count,
                damage=damage_per_figure * damaged_count,
            )
        return _MarginDamage(attack.routine, roller, attacker_count if is_hit else 0, damaged_count, damage_per_figure)


class _MarginDamage(DamageEffect):
    """Equal damage to each engaged defender, after which each survivor saves against any rider."""

    def __init__(
        self, routine: Routine, roller: Roller, attacker_count: int, defender_count: int, damage_per_figure: int
    ) -> None:
        self._routine = routine
        self._roller = roller
        self._attacker_count = attacker_count
        self._defender_count = defender_count
        # Heroes take a share of one figure's damage
        self.shareable_damage = self._damage_per_figure = damage_per_figure
        self.hit_count = min(attacker_count, defender_count)

    def compute_result(self, unit: Unit, multiplier: DamageMultiplier) -> tuple[HpHistogram, int]:
        survivors, damage = unit.hp_histogram, 0
        if self._damage_per_figure and self._defender_count:
            first_damage = multiplier.scale_damage(self.shareable_damage)
            other_damage = multiplier.scale_damage(self._damage_per_figure)
            other_count = self._defender_count - 1
            rows = (
                [(1, first_damage), (other_count, other_damage)]
                if first_damage != other_damage
                else [(1 + other_count, other_damage)]
            )
            survivors = apply_per_figure_damage(survivors, *rows)
            damage = first_damage + other_count * other_damage
        if self._attacker_count and self._routine.rider_counts:
            self.drain_levels = sum(attack.drain_levels for attack in self._routine.attacks)
            for rider, rider_count in self._routine.rider_counts.items():
                engaged_count = self._defender_count - (unit.count - count_figures(survivors))
                if rider in RIDER_SAVES and engaged_count > 0:
                    save_count = min(engaged_count, self._attacker_count * rider_count)
                    survivors = apply_rider_saves(
                        self, self._roller, unit, survivors, rider, save_count, healthiest_first=False
                    )
        return survivors, damage


def count_engaged_figures(attack: PlannedAttack, max_defenders: int | None = None) -> tuple[int, int]:
    """Return the (attacker count, defender count) engaged, limited by fronts and the maximum ratio."""
    attacker_count = attack.attacker_count
    defender_count = min(attack.defender_count, max_defenders or attack.defender_count)
    if front := attack.front:
        attacker_count, defender_count = min(attacker_count, front), min(defender_count, front)
    return (
        min(attacker_count, MAX_ATTACKERS_PER_DEFENDER * defender_count),
        min(defender_count, MAX_ATTACKERS_PER_DEFENDER * attacker_count),
    )


def reduce_ratio(rules: HouseRules, attacker_count: int, defender_count: int) -> tuple[int, int]:
    """Return the two counts, in lowest terms if the house rule `lowest_terms` is on."""
    divisor = gcd(attacker_count, defender_count) if rules.lowest_terms else 1
    return attacker_count // divisor, defender_count // divisor


def compute_size_modifier(rules: HouseRules, attacker_count: int, defender_count: int) -> int:
    """Return the d20 modifier for the difference between `attacker_count` and `defender_count`."""
    if attacker_count < defender_count:
        return -compute_size_modifier(rules, defender_count, attacker_count)
    if defender_count == 1:
        return attacker_count if attacker_count > 1 else 0
    larger, smaller = reduce_ratio(rules, attacker_count, defender_count)
    difference = larger - smaller
    # Above ten, both sizes are scaled so that the larger is ten, and halves round up.
    return difference if larger <= 10 else (20 * difference + larger) // (2 * larger)
