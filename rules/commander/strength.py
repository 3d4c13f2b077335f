"""Measures of strength, with which the commander ranks targets and scores trials."""

from collections.abc import Iterable

from rules.model.unit import Unit


def get_strength(unit: Unit) -> float:
    """Return the hit dice of the standing figures of `unit`, reduced in proportion to their wounds."""
    return (unit.stats.hd.whole or 0.5) * unit.hp_left / unit.stats.hp


def sum_strengths_by_side(units: Iterable[Unit]) -> dict[str, float]:
    """Return each side's total strength, counting only the `units` that are in play."""
    strengths: dict[str, float] = {}
    for unit in units:
        if unit.is_in_play:
            strengths[unit.side] = strengths.get(unit.side, 0) + get_strength(unit)
    return strengths
