"""Damage types, damage multipliers, and the conditions that remove a figure from the fight."""

from enum import IntEnum
from typing import Literal

DamageType = Literal["magic", "silver", "fire", "cold", "lightning", "acid", "gas"]
# A set of damage types may also contain these two, because some defences depend on how the damage is delivered.
PHYSICAL, BREATH = "blow", "breath"
DamageTypes = frozenset[str] | None  # None is damage by GM ruling, which ignores all defences

Condition = Literal[
    "poisoned",
    "slain",
    "dispelled",
    "paralysed",
    "sickened",
    "asleep",
    "held",
    "charmed",
    "petrified",
    "turned",
    "terrified",
    "captured",
    "drained",
]
ConditionCategory = Literal["slain", "helpless", "stone", "fled", "captured"]
CONDITION_CATEGORIES: dict[Condition, ConditionCategory] = {
    "poisoned": "slain",
    "slain": "slain",
    "dispelled": "slain",  # undead that a cleric destroys
    "paralysed": "helpless",
    "sickened": "helpless",
    "asleep": "helpless",
    "held": "helpless",
    "charmed": "helpless",
    "petrified": "stone",
    "turned": "fled",
    "terrified": "fled",
    "captured": "captured",
    "drained": "slain",  # a hero who has lost every level
}
POWER_CONDITIONS = tuple(condition for condition in CONDITION_CATEGORIES if condition not in ("captured", "drained"))


class DamageMultiplier(IntEnum):
    NONE = 0
    HALF = 1
    FULL = 2

    def scale_damage(self, damage: int) -> int:
        """Return `damage` scaled by this multiplier. Halving rounds down, to a minimum of 1."""
        return damage if self == 2 or not damage else max(1, damage // 2) if self else 0
