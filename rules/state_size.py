"""Limits the size of a battle's hit point histograms, which grow during play and which every command must load."""

from rules.battle import Battle
from rules.errors import UserError
from rules.model import limits


def count_histogram_rows(battle: Battle) -> int:
    """Return the number of rows in all the hit point histograms of `battle`, incapacitated figures included."""
    return sum(
        len(unit.hp_histogram) + sum(len(histogram) for _, histogram in unit.incapacitated) for unit in battle.units
    )


def validate_state_size(battle: Battle, previous_row_count: int) -> None:
    """Raise a `UserError` if `battle` has more histogram rows than both the limit and `previous_row_count`.

    A battle that was stored over the limit may therefore continue as long as it does not grow.
    """
    if (row_count := count_histogram_rows(battle)) > max(limits.MAX_HISTOGRAM_ROWS, previous_row_count):
        raise UserError(
            f"A battle keeps track of {limits.MAX_HISTOGRAM_ROWS:,} different wounds at most, "
            f"and that would make {row_count:,}. Use fewer hit points a figure, or a method other than every-blow."
        )
