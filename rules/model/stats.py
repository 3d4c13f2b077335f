"""The statistics that all figures in a unit share."""

from dataclasses import dataclass

from rules.model.attack import Routine
from rules.model.field_metadata import CsvColumn, stat_field
from rules.model.hit_dice import HitDice, SavingThrows
from rules.model.power import Power

UNARMOURED_AC = 10


def invert_scale(number: int) -> int:
    """Convert between descending and ascending armour class, or between THAC0 and attack bonus."""
    return 19 - number


def format_ac(ac: int) -> str:
    """Format the ascending `ac` in both notations, as in "6 [13]"."""
    return f"{invert_scale(ac)} [{ac}]"


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats:
    ac: int = stat_field(CsvColumn("ac", "Armour class: 6, 13 or 6 [13]"))  # ascending
    hd: HitDice = stat_field(CsvColumn("hd", "Hit dice: 1, 4+1, 1/2"))
    hp: int = stat_field(CsvColumn("hp", "Hit points of each figure", int))
    attack: int = stat_field(
        CsvColumn("attack", "Attack bonus", int),
        CsvColumn("thac0", "THAC0, instead of an attack bonus", int, is_exported=False),
    )
    melee: Routine | None = stat_field(
        CsvColumn("damage", "Melee routine: 1d8, pike 1d8, 1d8/1d8/4d8, sting 1d4 + poison, or none"), default=None
    )
    lance: Routine | None = stat_field(default=None)  # replaces `melee` in a charge, and shares its column
    missile: Routine | None = stat_field(CsvColumn("missile", "Missile routine: longbow 1d6"), default=None)
    morale: int = stat_field(CsvColumn("morale", "Morale score, 2 to 12", int))
    powers: tuple[Power, ...] = stat_field(
        CsvColumn("powers", "Spells and the like: fireball, sleep x2; or your own: catapult: 3d6 catches 5 no save"),
        CsvColumn("area", "Its first harmful power, like 6d6 catches 15 save spells half 1 use", is_exported=False),
        default=(),
    )
    level: int | None = stat_field(CsvColumn("level"), default=None)  # character level or caster level
    saves: SavingThrows = stat_field(CsvColumn("saves", "D12 W13 P14 B15 S16, F2, or one score for all"))
    traits: tuple[str, ...] = stat_field(
        CsvColumn(
            "traits", "Like hero, undead, needs-silver, immune fire, regenerates 3; /help topic:abilities has all"
        ),
        default=(),
    )
    front: int | None = stat_field(  # None is the default for the unit's type; 0 is no limit
        CsvColumn("front", "How many can strike, and be struck at, in melee; 0 for no limit", int), default=None
    )
    special: str = stat_field(CsvColumn("special"), default="")  # abilities that the GM adjudicates
    # Which of hd, hp, attack and saves were computed, not given. They are recomputed when their source changes.
    derived: tuple[str, ...] = stat_field(CsvColumn("derived"), default=())

    @property
    def damage_text(self) -> str:
        return " or ".join(str(routine) for routine in (self.melee, self.lance) if routine)

    def get_power(self, name: str | None) -> Power | None:
        """Return the power called `name`, or None if there is none."""
        return next((power for power in self.powers if power.name == name), None) if name else None

    @property
    def first_offensive_power(self) -> Power | None:
        """The power that the `area` option and action refer to, or None."""
        return next((power for power in self.powers if power.is_hostile and not power.with_attacks), None)
