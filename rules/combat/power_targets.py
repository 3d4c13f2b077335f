"""Power targeting: which units a power affects, and how many figures."""

from rules.combat.traits import get_traits
from rules.combat.traits.creature_types import Undead, is_person
from rules.model import limits
from rules.model.damage_types import CONDITION_CATEGORIES
from rules.model.hit_dice import HitDice
from rules.model.power import Power
from rules.model.unit import Unit

MIN_UNTURNABLE_RANK_DIFFERENCE = 3  # undead rank minus cleric level
_TURN_TARGET_NUMBERS = {2: 11, 1: 9, 0: 7}  # undead rank minus cleric level -> minimum 2d6
MAX_BLESSED_FIGURES = 40  # per caster


def can_power_affect(power: Power, target: Unit) -> bool:
    traits, hit_dice = get_traits(target), target.stats.hd
    if power.needs_ruling:
        return True
    if power.effect == "cure":
        return target.hp_left < target.count * target.stats.hp or (
            power.cures_paralysis and "paralysed" in target.incapacitated_counts
        )
    if not (power.is_beneficial or traits.get_damage_multiplier(power.damage_types)):
        return False
    if power.effect in ("bless", "blight"):
        reasons = [modifier.reason for modifier in target.modifiers]
        return bool(target.count) and len(reasons) < limits.MAX_MODIFIERS and power.effect not in reasons
    if power.effect == "turn":
        return (
            Undead.name in target.stats.traits
            and get_undead_rank(hit_dice) - power.level < MIN_UNTURNABLE_RANK_DIFFERENCE
        )
    if power.effect in CONDITION_CATEGORIES and not traits.is_susceptible_to(power.effect):
        return False
    if power.affects != "any" and not (
        traits.is_susceptible_to("slain") and (power.affects == "living" or is_person(target))
    ):
        return False
    return power.max_hd is None or hit_dice.is_at_most(power.single_target_max_hd or power.max_hd)


def get_undead_rank(hit_dice: HitDice) -> int:
    """Return the turning rank: 1 to 8 for 1, 2, 2*, 3, 4, 5, 6 and 7-9 hit dice, plus one per further die."""
    if hit_dice.whole <= 2:
        return max(1, hit_dice.whole) + (hit_dice.whole == 2 and hit_dice.stars > 0)
    return min(hit_dice.whole, 7) + 1 + max(0, hit_dice.whole - 9)


def get_turn_target_number(power: Power, undead: Unit) -> int | None:
    """Return the 2d6 total that `power` needs to turn `undead`, which it can affect, or None if it needs no roll."""
    return _TURN_TARGET_NUMBERS.get(get_undead_rank(undead.stats.hd) - power.level)


def count_affected_figures(
    power: Power, target: Unit, rolled_count: int, user_count: int, defender_count: int
) -> tuple[int, int]:
    """Return (figures affected, times each is affected). For example, five catapults hit one gate five times."""
    hit_dice = target.stats.hd
    if power.max_hd and not hit_dice.is_at_most(power.max_hd):
        count_per_user = 1
    elif power.by_hit_dice:
        count_per_user = max(rolled_count // max(1, hit_dice.whole), power.effect == "turn")
    else:
        count_per_user = rolled_count
    total = user_count * (count_per_user if power.effect == "missiles" else min(count_per_user, defender_count))
    return min(total, defender_count), max(1, total // defender_count)
