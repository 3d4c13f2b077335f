"""Saving throws, for riders and powers alike."""

from typing import NamedTuple

from rules.combat.damage_effects import DamageEffect
from rules.combat.traits import get_save_score
from rules.dice import hit_fractions
from rules.dice.notation import D20
from rules.dice.rollers import Roller
from rules.model.attack import RIDER_SAVES, RiderEffect
from rules.model.events import SaveResult, UnitRef
from rules.model.hp_histogram import HpHistogram, split_least_wounded, split_most_wounded
from rules.model.unit import Unit


class SaveResults(NamedTuple):
    failed_count: int
    d20_rolls: tuple[int, ...] = ()
    is_manual: bool = False


def roll_saves(roller: Roller, unit: Unit, save_count: int, save_target: int) -> SaveResults:
    """Roll `save_count` saves for `unit`.

    A lone figure rolls each until one fails. A group rolls one d20, and passes by thirds.
    """
    if not save_count:
        return SaveResults(0)
    passes_by_face = hit_fractions.get_successes_by_roll(1 if unit.is_lone else save_count, save_target)
    d20_rolls = [roller.roll(unit, "save", D20, passes_by_face)]
    is_manual = roller.last_roll_was_manual
    if not unit.is_lone:
        return SaveResults(save_count - passes_by_face[d20_rolls[0]], (d20_rolls[0],), is_manual)
    while len(d20_rolls) < save_count and passes_by_face[d20_rolls[-1]]:
        d20_rolls.append(roller.roll(unit, "save", D20, passes_by_face))
    return SaveResults(1 - passes_by_face[d20_rolls[-1]], tuple(d20_rolls), is_manual)


def apply_rider_saves(
    effect: DamageEffect,
    roller: Roller,
    unit: Unit,
    histogram: HpHistogram,
    rider: RiderEffect,
    save_count: int,
    *,
    healthiest_first: bool = True,
) -> HpHistogram:
    """Roll `save_count` saves against `rider`, each failure incapacitating one figure of `histogram`.

    Record the saves and those figures on `effect`, and return the remaining figures.
    """
    save, condition = RIDER_SAVES[rider]
    save_target = get_save_score(unit, save)
    results = roll_saves(roller, unit, save_count, save_target)
    incapacitated, survivors = (split_least_wounded if healthiest_first else split_most_wounded)(
        histogram, results.failed_count
    )
    effect.condition_casualties += ((condition, incapacitated),) if incapacitated else ()
    effect.saves += (
        SaveResult(
            target=UnitRef.from_unit(unit),
            rider=rider,
            save_count=save_count,
            score=save_target,
            d20s=results.d20_rolls,
            is_manual_roll=results.is_manual,
            failed_count=results.failed_count,
        ),
    )
    return survivors
