"""Metadata for the fields of a unit: each field declares its visibility and its CSV columns once.

The views, the CSV export and import, the options of `/unit add` and the simulation snapshot are derived from it.
"""

from dataclasses import MISSING, Field, dataclass, field
from enum import IntEnum
from typing import Any


class VisibilityLevel(IntEnum):
    """How much a viewer may see. Each level includes the ones below it."""

    NAMES = 0  # names, outcomes, and strength in words
    COUNTS = 1  # head counts, dice, hits and damage
    STATS = 2  # armour, hit points, bonuses and scores
    ORDERS = 3  # orders and reserves: the side's own players
    OWNER = 4
    GM = 5


@dataclass(frozen=True, slots=True)
class CsvColumn:
    """A column of an army file, which may also be an option of `/unit add` and `/unit edit`."""

    name: str
    option_description: str = ""  # empty if the column is not a command option
    option_type: type = str  # the type that Discord asks the user for
    is_exported: bool = True  # False for an alternative notation of another column
    max_value: int = 0  # set for a plain count, which generic code reads and writes


def unit_field(
    default: Any = MISSING, *, visibility: VisibilityLevel, columns: list[CsvColumn], carries_over: bool = False
) -> Any:
    """Declare a dataclass field that viewers at `visibility` or above may see.

    A field with no `columns` is not exported. With `carries_over`, its value is kept for the next battle.
    """
    return field(default=default, metadata={"visibility": visibility, "columns": columns, "carries_over": carries_over})


def stat_field(*columns: CsvColumn, default: Any = MISSING) -> Any:
    """Declare a field of `Stats`, visible at `VisibilityLevel.STATS`."""
    return unit_field(default, visibility=VisibilityLevel.STATS, columns=list(columns))


def get_field_visibility(dataclass_field: Field[Any]) -> VisibilityLevel:
    level: VisibilityLevel = dataclass_field.metadata["visibility"]
    return level


def get_field_columns(dataclass_field: Field[Any]) -> list[CsvColumn]:
    columns: list[CsvColumn] = dataclass_field.metadata["columns"]
    return columns
