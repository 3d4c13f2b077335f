"""Armies saved for reuse in another battle."""

from dataclasses import dataclass, replace

from bot.game.time_parsing import TimeOfDay
from rules.model.battlefield import Battlefield
from rules.model.house_rules import HouseRules
from rules.model.unit import Unit


@dataclass(slots=True)
class SavedArmy:
    units: list[Unit]
    rules: HouseRules | None = None  # set when a whole battle is saved, None for a single side
    period_seconds: int | None = None
    time_of_day: TimeOfDay | None = None
    battlefield: Battlefield | None = None
    place_controllers: tuple[tuple[str, str], ...] = ()

    @property
    def reserves(self) -> list[Unit]:
        """The units that are hidden or have not yet arrived."""
        return [unit for unit in self.units if unit.is_reserve]

    def copy_without_reserves(self) -> SavedArmy:
        return replace(self, units=[unit for unit in self.units if not unit.is_reserve])


@dataclass(frozen=True, slots=True)
class SavedArmyVersion:
    """One saved revision of an army."""

    name: str
    summary: str
    token: str  # identifies this name and these exact contents, and fits in a custom_id
    is_shared: bool = False


@dataclass(frozen=True, slots=True)
class SavedArmySummary:
    """A saved army's entry in one user's army list."""

    owner_id: int
    name: str
    summary: str
    shared_by: str | None  # the owner's display name, or None if the army is not shared
    includes_reserves: bool  # whether other users who load the army receive its reserves
