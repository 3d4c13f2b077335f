"""Dice rollers. The rules never generate random numbers themselves: the caller passes in a roller."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from random import Random
from typing import Literal, Protocol

lazy from numpy.random import PCG64, Generator

from rules.dice.notation import Dice

RollPurpose = Literal[
    "attack", "damage", "swing", "save", "morale", "power", "move", "ruling", "recovery", "pursuit", "turn", "turn_hd"
]
# The outcome of each total of a roll, indexed by total. A forecast merges totals with equal outcomes.
RollOutcomes = tuple[Hashable, ...]


@dataclass(frozen=True, slots=True)
class ManualRolls:
    """Results of physical dice that a user entered, each stored until the roll that it replaces."""

    d20: int | None = None  # the attack roll
    damage: int | None = None
    morale: tuple[int, ...] = ()
    save: int | None = None
    turn: int | None = None  # the 2d6 to turn undead
    turn_hd: int | None = None  # the 2d6 for the hit dice turned


class RollOwner(Protocol):
    """The unit that a roll is made for. Only a roller consumes its `manual_rolls`."""

    id: str
    manual_rolls: ManualRolls | None


class RandomStream:
    """A seeded source of random numbers, with one generator for single draws and one for bulk draws."""

    def __init__(self, seed: int | None) -> None:
        self._seed = seed
        self.single = Random(seed)

    @cached_property
    def bulk(self) -> Generator:
        return Generator(PCG64(self._seed))


class Roller:
    """Draws every roll from one stream and ignores manual rolls. Forecasts use it."""

    last_roll_was_manual = False

    def __init__(self, seed: int | None = None) -> None:
        self._stream = RandomStream(seed)
        self._random = self._stream.single.random

    def roll(self, unit: RollOwner, purpose: RollPurpose, dice: Dice, outcomes: RollOutcomes | None = None) -> int:
        return dice.roll(self._random)

    def pop_manual_roll(self, unit: RollOwner, purpose: RollPurpose) -> int | None:
        """Consume and return the manual roll of `unit` for `purpose`, or None if there is none."""
        return None

    def clear_manual_rolls(self, unit: RollOwner) -> ManualRolls | None:
        """Remove and return the manual rolls that `unit` did not use in the finished round."""
        unused, unit.manual_rolls = unit.manual_rolls, None
        return unused

    def get_stream(self, unit: RollOwner, purpose: RollPurpose) -> RandomStream:
        return self._stream


class BattleRoller(Roller):
    """The roller of a live battle: it uses manual rolls first, then a separate stream for each unit and purpose.

    The streams are independent, so a round that is undone and rolled again gives every unit the same dice, whatever was
    edited or added in between. Create a new roller for each round or ruling.
    """

    def __init__(
        self,
        seed: str,
        round: int,
        *,
        ruling_roll_counts: dict[str, int] | None = None,
        player_d20s: dict[str, int] | None = None,
    ) -> None:
        """Pass `ruling_roll_counts` for a ruling; it is updated in place.

        `player_d20s` are rolls sent with orders, by unit id.
        """
        self._key = seed, round
        self._ruling_roll_counts, self._initial_roll_counts = ruling_roll_counts, dict(ruling_roll_counts or {})
        self._player_d20s = player_d20s or {}
        self._streams: dict[tuple[str, RollPurpose], RandomStream] = {}

    def roll(self, unit: RollOwner, purpose: RollPurpose, dice: Dice, outcomes: RollOutcomes | None = None) -> int:
        # Draw even if there is a manual roll, so that entering one does not shift later rolls.
        random_roll = dice.roll(self.get_stream(unit, purpose).single.random)
        self.last_roll_was_manual = False
        manual_roll = self.pop_manual_roll(unit, purpose) if unit.manual_rolls or self._player_d20s else None
        return random_roll if manual_roll is None else manual_roll

    def pop_manual_roll(self, unit: RollOwner, purpose: RollPurpose) -> int | None:
        value, manual_rolls = None, unit.manual_rolls
        if manual_rolls:
            if purpose == "attack":
                value, manual_rolls = manual_rolls.d20, replace(manual_rolls, d20=None)
            elif purpose == "save":
                value, manual_rolls = manual_rolls.save, replace(manual_rolls, save=None)
            elif purpose == "damage":
                value, manual_rolls = manual_rolls.damage, replace(manual_rolls, damage=None)
            elif purpose == "turn":
                value, manual_rolls = manual_rolls.turn, replace(manual_rolls, turn=None)
            elif purpose == "turn_hd":
                value, manual_rolls = manual_rolls.turn_hd, replace(manual_rolls, turn_hd=None)
            elif purpose == "morale" and manual_rolls.morale:
                value, manual_rolls = manual_rolls.morale[0], replace(manual_rolls, morale=manual_rolls.morale[1:])
            unit.manual_rolls = None if manual_rolls == ManualRolls() else manual_rolls
        if purpose == "attack" and (player_d20 := self._player_d20s.pop(unit.id, None)):
            value = value or player_d20
        self.last_roll_was_manual = value is not None
        return value

    def get_stream(self, unit: RollOwner, purpose: RollPurpose) -> RandomStream:
        if (unit.id, purpose) not in self._streams:
            ruling_number = 0
            if self._ruling_roll_counts is not None:
                ruling_number = self._ruling_roll_counts[unit.id] = self._initial_roll_counts.get(unit.id, 0) + 1
            self._streams[unit.id, purpose] = RandomStream(derive_seed(*self._key, ruling_number, unit.id, purpose))
        return self._streams[unit.id, purpose]


def derive_seed(seed: str, *parts: object) -> int:
    """Return an integer seed that is a one-way hash of `seed` and `parts`."""
    return int.from_bytes(blake2b(repr((seed, *parts)).encode(), digest_size=16).digest())
