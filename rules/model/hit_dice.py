"""Hit dice, and the saving throws, attack bonus, hit points and XP that derive from them.

The tables are Open Game Content: see rules/data/NOTICE.md.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

SaveType = Literal["death", "wands", "paralysis", "breath", "spells"]


@dataclass(frozen=True, slots=True)
class HitDice:
    whole: int  # 0 is half a die
    modifier: int = 0
    stars: int = 0  # special abilities, for XP

    @property
    def is_below_one(self) -> bool:
        return self.whole == 0 or (self.whole == 1 and self.modifier < 0)

    def is_at_most(self, limit: HitDice) -> bool:
        return (self.whole, self.modifier) <= (limit.whole, limit.modifier)

    def __str__(self) -> str:
        return f"{self.whole or '1/2'}{f'{self.modifier:+}' if self.modifier else ''}{'*' * self.stars}"


class SavingThrows(NamedTuple):
    death: int
    wands: int
    paralysis: int
    breath: int
    spells: int

    def get_score(self, save_type: SaveType) -> int:
        return self[self._fields.index(save_type)]

    def __str__(self) -> str:
        return " ".join(f"{letter}{score}" for letter, score in zip("DWPBS", self, strict=True))


NORMAL_HUMAN_SAVES = SavingThrows(14, 15, 16, 17, 18)
_SAVES_TABLE = (  # a row for every three hit dice
    SavingThrows(12, 13, 14, 15, 16),
    SavingThrows(10, 11, 12, 13, 14),
    SavingThrows(8, 9, 10, 10, 12),
    SavingThrows(6, 7, 8, 8, 10),
    SavingThrows(4, 5, 6, 5, 8),
    SavingThrows(2, 3, 4, 3, 6),
    SavingThrows(2, 2, 2, 2, 4),
    SavingThrows(2, 2, 2, 2, 2),
)
_XP_TABLE = (  # (maximum hit dice with a plus counted as 0.5, base XP, bonus XP per star)
    (1, 10, 3),
    (1.5, 15, 4),
    (2, 20, 5),
    (2.5, 25, 10),
    (3, 35, 15),
    (3.5, 50, 25),
    (4, 75, 50),
    (4.5, 125, 75),
    (5, 175, 125),
    (5.5, 225, 175),
    (6, 275, 225),
    (6.5, 350, 300),
    (7.5, 450, 400),
    (8.5, 650, 550),
    (10.5, 900, 700),
    (12.5, 1100, 800),
    (16.5, 1350, 950),
    (20.5, 2000, 1150),
)


def get_attack_bonus(hd: HitDice) -> int:
    rank = max(1, hd.whole + (hd.modifier > 0))
    return rank - 1 if rank <= 7 else min(14, 3 + rank // 2)


def get_saving_throws(hd: HitDice) -> SavingThrows:
    return NORMAL_HUMAN_SAVES if hd.is_below_one else _SAVES_TABLE[min((hd.whole - 1) // 3, len(_SAVES_TABLE) - 1)]


def get_average_hp(hd: HitDice) -> int:
    return max(1, (hd.whole * 9 // 2 or 2) + hd.modifier)


def estimate_hit_dice(hp: int) -> HitDice:
    """Return `hp` / 4.5 as hit dice, rounded to the nearest whole number and at least 1."""
    return HitDice(max(1, (4 * hp + 9) // 18))


def get_xp_value(hd: HitDice) -> int:
    if hd.is_below_one:
        return 5 + hd.stars
    rank = hd.whole + (0.5 if hd.modifier > 0 else 0)
    for max_rank, base, bonus in _XP_TABLE:
        if rank <= max_rank:
            return base + bonus * hd.stars
    extra_xp = 250 * (hd.whole - 21)
    return 2500 + extra_xp + (2000 + extra_xp) * hd.stars
