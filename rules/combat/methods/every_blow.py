"""`every-blow`: ordinary combat, where each attack has its own d20 and its own damage against one figure."""

from rules.combat.damage_effects import DamageEffect
from rules.combat.methods import hit_distribution
from rules.combat.methods.base import EventFields, ResolutionMethod
from rules.combat.methods.saving_throws import apply_rider_saves
from rules.combat.planned_attack import AttackProfile, PlannedAttack
from rules.dice import hit_fractions
from rules.dice.notation import D20, Dice
from rules.dice.rollers import Roller, RollPurpose
from rules.model.damage_types import DamageMultiplier
from rules.model.events import SaveResult, UnitRef, WeaponResult
from rules.model.house_rules import HouseRules
from rules.model.hp_histogram import HpHistogram, apply_per_figure_damage, count_figures, split_most_wounded
from rules.model.unit import Unit


class EveryBlowMethod(ResolutionMethod):
    rolls_individual_saves = True

    def roll_attack(
        self, attack: PlannedAttack, rules: HouseRules, roller: Roller, event_fields: EventFields | None
    ) -> DamageEffect:
        return _PerAttackDamage(attack, rules, roller, None if event_fields is None else [])

    def get_manual_d20_error(self, unit: Unit, target: Unit | None) -> str | None:
        return "every-blow takes entered dice only for a lone figure's first blow" if unit.count > 1 else None

    def get_manual_damage_error(self, unit: Unit, target: Unit | None, rules: HouseRules) -> str | None:
        return self.get_manual_d20_error(unit, target)


class _PerAttackDamage(DamageEffect):
    """A routine's attacks, rolled one after another against the surviving figures when the effect is applied."""

    _is_manual_d20 = _is_manual_damage = False
    _damage = 0

    def __init__(
        self, attack: PlannedAttack, rules: HouseRules, roller: Roller, weapon_results: list[WeaponResult] | None
    ) -> None:
        self._attack, self._rules, self._roller, self._weapon_results = attack, rules, roller, weapon_results

    def compute_result(self, unit: Unit, multiplier: DamageMultiplier) -> tuple[HpHistogram, int]:
        attack, histogram, attack_count = self._attack, unit.hp_histogram, self._attack.attacker_count
        profiles = attack.get_attack_profiles(self._rules, multiplier)
        # Fast path: only event recording and lone figures need any work between one attack and the next.
        if (
            self._weapon_results is None
            and 1 < attack_count <= hit_distribution.MAX_INDIVIDUAL_ATTACKS
            and unit.starting_count > 1
        ):
            random = self._roller.get_stream(attack.unit, "attack").single.random
            survivors, self.condition_casualties, self.hit_count, damage = hit_distribution.roll_individually(
                random, histogram, attack_count, profiles
            )
            return survivors, damage
        for profile in profiles:
            histogram = self._roll_profile(unit, histogram, profile) if histogram else histogram
        return histogram, self._damage

    def get_event_fields(self) -> EventFields:
        attack, weapon_results = self._attack, self._weapon_results or []
        attack_count = attack.attacker_count * len(weapon_results)
        doubling_reasons = dict.fromkeys(map(attack.get_double_damage_reason, attack.routine.attacks))
        return {
            "is_manual_roll": self._is_manual_d20,
            "is_manual_damage": self._is_manual_damage,
            "weapon_modifier": None,  # recorded per weapon
            "attack_count": attack_count,
            "hit_count": self.hit_count,
            "damage": self._damage,
            "drain_damage": attack.compute_drain_damage(*attack.routine.attacks) if self.drain_levels else 0,
            "damage_factors": tuple([(reason, 2, 1) for reason in doubling_reasons if reason]),
            "unused_attack_count": attack.attacker_count * len(attack.routine.attacks) - attack_count,
            "weapon_results": tuple(weapon_results),
        }

    def _roll_profile(self, unit: Unit, histogram: HpHistogram, profile: AttackProfile) -> HpHistogram:
        """Roll all attacks of `profile` against `histogram`, and return the survivors.

        A figure that is hit and not slain saves against any rider once per hit.
        """
        planned_attack, attack, attack_count, d20 = self._attack, profile.attack, self._attack.attacker_count, None
        if attack_count == 1:
            d20, outcome = self._roll_single_attack(histogram, profile)
        elif attack_count <= hit_distribution.MAX_INDIVIDUAL_ATTACKS:
            outcome = hit_distribution.roll_individually(
                self._roller.get_stream(planned_attack.unit, "attack").single.random, histogram, attack_count, [profile]
            )
        else:
            outcome = hit_distribution.roll_in_bulk(
                self._roller.get_stream(planned_attack.unit, "attack"), histogram, attack_count, profile
            )
        survivors, incapacitated, hit_count, damage = outcome
        start_index = len(self.condition_casualties)
        self.condition_casualties = self.condition_casualties + incapacitated
        self.hit_count = self.hit_count + hit_count
        self._damage = self._damage + damage
        if attack.rider and hit_count:
            self.drain_levels += hit_count * attack.drain_levels
            if profile.condition and unit.is_lone and survivors:
                survivors = apply_rider_saves(self, self._roller, unit, survivors, attack.rider.effect, hit_count)
        if self._weapon_results is not None:
            failed_count = sum([count_figures(figures) for _, figures in self.condition_casualties[start_index:]])
            if attack.rider and hit_count and profile.hit_damage.incapacitation_probability:
                self.saves += (
                    SaveResult(
                        target=UnitRef.from_unit(unit),
                        rider=attack.rider.effect,
                        score=profile.save_score,
                        failed_count=failed_count,
                    ),
                )
            weapon_result = WeaponResult(
                target=UnitRef.from_unit(unit),
                weapon=str(attack),
                attack_count=attack_count,
                target_number=profile.target_number,
                weapon_modifier=planned_attack.get_weapon_modifier(self._rules, attack),
                d20=d20,
                hit_count=hit_count,
                damage=damage,
                killed_count=count_figures(histogram) - count_figures(survivors) - failed_count,
                incapacitated_count=failed_count,
            )
            self._weapon_results.append(weapon_result)
        return survivors

    def _roll_single_attack(
        self, histogram: HpHistogram, profile: AttackProfile
    ) -> tuple[int, hit_distribution.HitOutcome]:
        """Roll one attack, and return the d20 and the outcome."""
        unit, roller, hit = self._attack.unit, self._roller, profile.hit_damage
        d20, is_manual = self._roll_dice("attack", D20)
        self._is_manual_d20 |= is_manual
        if d20 <= 20 - hit_fractions.count_success_faces(profile.target_number):
            return d20, (histogram, (), 0, 0)
        damage = hit.extra_damage
        if hit.dice:
            damage_roll, is_manual = self._roll_dice("damage", hit.dice)
            damage = hit.compute_damage(damage_roll)
            self._is_manual_damage |= is_manual
        hp = histogram[0][0] - damage
        if (
            profile.condition
            and hit.incapacitation_probability
            and hp > 0
            and roller.get_stream(unit, "attack").single.random() < hit.incapacitation_probability
        ):
            return d20, (split_most_wounded(histogram, 1)[1], ((profile.condition, ((hp, 1),)),), 1, damage)
        return d20, (apply_per_figure_damage(histogram, (1, damage)), (), 1, damage)

    def _roll_dice(self, purpose: RollPurpose, dice: Dice) -> tuple[int, bool]:
        """Return the total of `dice` and whether it was manual.

        A group's manual rolls are totals for all its figures, so they never apply to a single attack.
        """
        unit, roller = self._attack.unit, self._roller
        if self._attack.figure_count > 1:
            return dice.roll(roller.get_stream(unit, purpose).single.random), False
        return roller.roll(unit, purpose, dice), roller.last_roll_was_manual
