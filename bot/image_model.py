"""The battlefield image as plain data, which can be stored until it is drawn. It contains only what is displayed."""

from dataclasses import dataclass
from typing import Literal

StackRelation = Literal["behind", "with"]
Presence = Literal["present", "unseen", "out", "crowd"]
ArrowKind = Literal["move", "ordered", "melee", "missile", "massed"]


@dataclass(frozen=True, slots=True)
class Counter:
    """The marker for one unit, or for all the overflow units that have no marker of their own."""

    id: str
    label: str
    strength: str
    strength_fraction: float
    presence: Presence = "present"
    relation: StackRelation | None = None  # to the first counter in its stack


Stack = tuple[Counter, ...]  # a unit, then the heroes with it and those behind it


@dataclass(frozen=True, slots=True)
class SideGroup:
    """The counters of one side in one place."""

    id: str
    colour_slot: int
    stacks: tuple[Stack, ...]
    faces_down: bool


@dataclass(frozen=True, slots=True)
class Tile:
    id: str
    label: str
    terrain: str
    width: int | None
    controller_colour_slot: int | None
    is_goal: bool
    side_groups: tuple[SideGroup, ...]  # from top to bottom


@dataclass(frozen=True, slots=True)
class Arrow:
    kind: ArrowKind
    colour_slot: int
    tail: str  # the id of a counter, a side group or a tile
    head: str
    path: tuple[str, ...] = ()  # for a move between places: the ids of its tiles, from the first to the last


@dataclass(frozen=True, slots=True)
class BattlefieldImage:
    rows: tuple[tuple[Tile, ...], ...]
    compact: bool  # whether counters use one line of text where they are wide enough
    arrows: tuple[Arrow, ...]
    sides: tuple[tuple[int, str], ...]  # (colour slot, label)
    goal: str
    label_key: str  # footer text that maps placeholder labels to full names
    alt_text: str
