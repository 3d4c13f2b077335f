"""Conversion of hits to total damage under the house rule `damage`, for `attack-roll` and `multiply`."""

from rules.combat.damage_effects import PooledDamage
from rules.combat.methods.base import EventFields, ResolutionMethod
from rules.combat.methods.saving_throws import apply_rider_saves
from rules.combat.planned_attack import DamageFactor, PlannedAttack
from rules.dice.rollers import Roller
from rules.model.attack import RIDER_SAVES, Routine
from rules.model.damage_types import DamageMultiplier
from rules.model.house_rules import HouseRules
from rules.model.hp_histogram import HpHistogram, count_figures
from rules.model.unit import Unit
lazy from rules.dice.bulk_sampling import sample_total_damage

MAX_INDIVIDUAL_DICE = 200  # above this, dice are sampled in bulk


class HitCountMethod(ResolutionMethod):
    """A method that counts hits and converts them to one damage total."""

    def has_few_outcomes(self, rules: HouseRules) -> bool:
        return rules.damage != "rolled"

    def get_manual_damage_error(self, unit: Unit, target: Unit | None, rules: HouseRules) -> str | None:
        return (
            None if rules.damage == "rolled" else f"damage is not rolled while the house rule damage is {rules.damage}"
        )


def compute_pooled_damage(
    attack: PlannedAttack,
    rules: HouseRules,
    roller: Roller,
    event_fields: EventFields | None,
    hit_numerator: int,
    hit_denominator: int,
    factors: list[DamageFactor],
) -> PooledDamage:
    """Return the damage effect of `hit_numerator / hit_denominator` hits, multiplied by `factors`.

    The total is kept as a fraction of integers, so that it is rounded only once.
    """
    routine, stats, damage_mode = attack.routine, attack.target.stats, rules.damage
    attack_count = len(routine.attacks)
    if damage_mode == "average":
        damage_numerator, damage_denominator = routine.average_damage, attack_count
    elif damage_mode == "exact":
        damage_numerator, damage_denominator = routine.doubled_mean_damage, 2 * attack_count
    elif damage_mode == "hits":
        damage_numerator, damage_denominator = stats.hp * len(routine.dice), max(1, stats.hd.whole) * attack_count
    else:
        damage_numerator = roll_routine_damage(roller, attack, hit_numerator, hit_denominator * attack_count)
        damage_denominator = hit_denominator * attack_count
    total, divisor = (
        (damage_numerator, damage_denominator)
        if damage_mode == "rolled"
        else (hit_numerator * damage_numerator, hit_denominator * damage_denominator)
    )
    for _, numerator, denominator in factors:
        total, divisor = total * numerator, divisor * denominator
    drain = attack.compute_drain_damage(*routine.attacks) if routine.rider_counts else 0
    if drain:
        total = total * hit_denominator * attack_count + hit_numerator * drain * divisor
        divisor = divisor * hit_denominator * attack_count
    damage = -(-total // divisor) if damage_mode == "hits" else total // divisor or int(total > 0)
    if event_fields is not None:
        event_fields.update(
            attack_count=attack.attacker_count * attack_count,
            hit_count=hit_numerator / hit_denominator,
            damage_mode=damage_mode,
            damage_per_hit=(damage_numerator, damage_denominator) if damage_mode in ("average", "exact") else None,
            hit_die=(stats.hp, max(1, stats.hd.whole)) if damage_mode == "hits" else None,
            rolled_damage=damage_numerator / damage_denominator if damage_mode == "rolled" else None,
            is_manual_damage=damage_mode == "rolled" and bool(damage_numerator) and roller.last_roll_was_manual,
            damage_factors=tuple(factors),
            damaging_attack_count=len(routine.dice),
            drain_damage=drain,
            damage=damage,
        )
    effect = (
        _PooledDamageWithRiders(damage, rules, routine, roller, hit_numerator, hit_denominator)
        if routine.rider_counts
        else PooledDamage(damage, rules)
    )
    effect.hit_count = hit_numerator if hit_denominator == 1 else _divide_round_half_up(hit_numerator, hit_denominator)
    return effect


class _PooledDamageWithRiders(PooledDamage):
    """Pooled damage followed by rider saves.

    Each slain figure uses one hit, and the riders' share of the rest force saves.
    """

    def __init__(
        self, damage: int, rules: HouseRules, routine: Routine, roller: Roller, hit_numerator: int, hit_denominator: int
    ) -> None:
        super().__init__(damage, rules)
        self._routine = routine
        self._roller = roller
        self._hit_numerator = hit_numerator
        self._hit_denominator = hit_denominator

    def compute_result(self, unit: Unit, multiplier: DamageMultiplier) -> tuple[HpHistogram, int]:
        survivors, damage = super().compute_result(unit, multiplier)
        attacks, hit_denominator = self._routine.attacks, self._hit_denominator
        self.drain_levels = _divide_round_half_up(
            self._hit_numerator * sum([attack.drain_levels for attack in attacks]), hit_denominator * len(attacks)
        )
        unused_hits = self._hit_numerator - hit_denominator * (unit.count - count_figures(survivors))
        for rider, rider_count in self._routine.rider_counts.items():
            if rider in RIDER_SAVES and survivors and unused_hits > 0:
                # At least one save: under `multiply`, a few attacks without damage would otherwise have no effect.
                save_count = max(
                    _divide_round_half_up(unused_hits * rider_count, hit_denominator * len(attacks)),
                    not self._routine.dice,
                )
                survivors = apply_rider_saves(self, self._roller, unit, survivors, rider, int(save_count))
                self.saves[-1].remaining_hits = unused_hits / hit_denominator
                self.saves[-1].rider_fraction = (rider_count, len(attacks))
        return survivors, damage


def _divide_round_half_up(numerator: int, denominator: int) -> int:
    return (2 * numerator + denominator) // (2 * denominator)


def roll_routine_damage(roller: Roller, attack: PlannedAttack, count_numerator: int, count_denominator: int = 1) -> int:
    """Roll the routine's damage `count_numerator / count_denominator` times, and return total * `count_denominator`.

    A fractional count adds that fraction of one more roll.
    """
    unit, routine = attack.unit, attack.routine
    manual_roll = roller.pop_manual_roll(unit, "damage") if count_numerator and routine.dice else None
    if not count_numerator or not routine.dice or manual_roll is not None:
        return (manual_roll or 0) * count_denominator
    stream = roller.get_stream(unit, "damage")
    random = stream.single.random
    whole_count, remainder = divmod(count_numerator, count_denominator)
    # Bulk sampling is no faster for one roll
    if whole_count * routine.dice_count <= MAX_INDIVIDUAL_DICE or whole_count <= 1:
        total = sum([routine.roll_damage(random) for _ in range(whole_count)])
    else:
        total = sum(sample_total_damage(stream.bulk, dice, whole_count) for dice in routine.dice)
    return total * count_denominator + (remainder and remainder * routine.roll_damage(random))
