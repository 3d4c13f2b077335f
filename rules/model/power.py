"""Powers: anything that a unit uses instead of its attack, such as a spell, a breath, a gaze or a catapult."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rules.dice.notation import Dice
from rules.model.damage_types import BREATH, Condition, DamageType
from rules.model.hit_dice import HitDice, SaveType

# "missiles" is damage that can all target one figure. A condition applies to the figures that fail their save.
# "ruling" has no modelled effect: the GM decides it.
PowerEffect = Literal["damage", "missiles", "turn", "bless", "blight", "cure", "ruling"] | Condition
DEFAULT_AFFECTED_COUNT = 9
DEFAULT_POWER_NAME = "area attack"
MAX_REACH = 20  # in places


@dataclass(frozen=True, kw_only=True)
class Power:
    name: str
    effect: PowerEffect = "damage"
    dice: Dice | None = None  # damage or healing; if None, damage equals the user's current hit points
    kinds: tuple[DamageType, ...] = ()
    affected_dice: Dice = Dice(modifier=DEFAULT_AFFECTED_COUNT)  # figures affected per figure that uses the power
    by_hit_dice: bool = False  # `affected_dice` counts hit dice, not figures
    affects: Literal["any", "living", "persons"] = "any"
    max_hd: HitDice | None = None
    single_target_max_hd: HitDice | None = None  # affects one figure over `max_hd` and up to this
    save: SaveType | None = None
    save_negates: bool = False  # a successful save prevents all damage, instead of half
    save_penalty: int = 0
    lone_save_penalty: int = 0  # added to `save_penalty` for a lone target
    cures_paralysis: bool = False  # a cure that can free a paralysed figure instead of healing
    level: int = 0  # the cleric's level, for turning undead
    is_spell: bool = False  # a lone caster who is damaged first loses the spell
    with_attacks: Literal["melee", "any"] | None = (
        None  # used in addition to the attacks: on a melee opponent, or on any target
    )
    reach: int = 2  # in places
    uses: int | None = None

    @property
    def is_beneficial(self) -> bool:
        return self.effect in ("bless", "cure")

    @property
    def needs_ruling(self) -> bool:
        return self.effect == "ruling"

    @property
    def is_hostile(self) -> bool:
        """Whether it has a modelled effect on an enemy. Only such a power is used without an order."""
        return self.effect not in ("bless", "cure", "ruling")

    @property
    def affects_figure_count(self) -> bool:
        """Whether `affected_dice` determines how many figures the power affects."""
        return self.effect not in ("bless", "blight", "cure", "ruling")

    @cached_property
    def damage_types(self) -> frozenset[str]:
        return frozenset((*self.kinds, BREATH) if BREATH in self.name else self.kinds)
