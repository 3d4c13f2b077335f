"""Which units the order panel lists and orders, and the unit menu that changes that."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from bot.game.views import GameView
from bot.message import SelectOption
from bot.render.formatting import group_by
from rules.fog.battle_view import UnitView
from rules.model import name_matching

MENU_PAGE_SIZE = 24  # a menu holds 25 options; the last selects the next page
MAX_OPTION_DESCRIPTION_LENGTH = 100
MIN_UNITS_FOR_MENU = 6  # with fewer, the Previous and Next buttons are sufficient


class PanelCursor(NamedTuple):
    """The panel's position, which its components carry."""

    unit_id: str
    is_side_only: bool = False  # list only the side of `unit_id`
    is_all: bool = False  # order all the viewer's listed units

    def encode(self) -> str:
        return self.unit_id + "-side" * self.is_side_only + "-all" * self.is_all

    @classmethod
    def decode(cls, text: str) -> PanelCursor:
        unit_id, *flags = text.split("-")
        return cls(unit_id, "side" in flags, "all" in flags)


def list_commandable_units(game: GameView) -> list[UnitView]:
    """Return the units in play that the viewer may order."""
    units = [unit for unit in game.battle.units.values() if unit.is_commandable and unit.is_in_play]
    return sorted(units, key=lambda unit: game.battle.is_gm and unit.owner is not None)  # for a GM, unowned units first


def list_own_units(units: list[UnitView], owners: Collection[str]) -> list[UnitView]:
    """Return those of `units` that belong to `owners` or, if there are none, those that have no owner."""
    return [unit for unit in units if unit.owner in owners] or [unit for unit in units if not unit.owner]


def choose_initial_unit(units: list[UnitView], owners: Collection[str]) -> UnitView:
    """Return the first of the viewer's `units` that has the most to decide."""

    def get_rank(unit: UnitView) -> tuple[bool, ...]:
        assert unit.stats
        has_power = any(not power.with_attacks and unit.get_remaining_uses(power) != 0 for power in unit.stats.powers)
        is_armed = bool(has_power or unit.stats.melee or unit.stats.missile)
        is_tied = bool(unit.blocked_by_id or unit.group_id or unit.is_fixed)
        return unit.is_fixed and not is_armed, unit.is_reserve, not is_armed, is_tied and not has_power

    return min(list_own_units(units, owners) or units, key=get_rank)


@dataclass(slots=True)
class PanelScope:
    """The units that the panel shows to the viewer with `owners` at `cursor`."""

    game: GameView
    owners: Collection[str]
    cursor: PanelCursor

    @property
    def unit(self) -> UnitView:
        return self.game.battle.units[self.cursor.unit_id]

    def list_units(self) -> list[UnitView]:
        side = self.unit.side
        return [unit for unit in list_commandable_units(self.game) if unit.side == side or not self.cursor.is_side_only]

    def list_ordered_units(self) -> list[UnitView]:
        """Return the units that a choice in the panel applies to."""
        return (list_own_units(self.list_units(), self.owners) if self.cursor.is_all else []) or [self.unit]

    def list_page_units(self) -> list[UnitView]:
        """Return the listed units that share a page of the unit menu with the current one."""
        units, page_size = self.list_units(), MENU_PAGE_SIZE - len(self._build_scope_options())
        start = units.index(self.unit) // page_size * page_size
        return units[start : start + page_size]

    def build_menu_options(self) -> tuple[SelectOption, ...]:
        """Return the unit menu's options, or () if the panel needs no such menu."""
        units, page_units, options = self.list_units(), self.list_page_units(), self._build_scope_options()
        if len(units) < MIN_UNITS_FOR_MENU and not options:
            return ()
        for unit in page_units:
            cursor = PanelCursor(unit.id, self.cursor.is_side_only)
            options.append(SelectOption(unit.name, cursor.encode(), unit.side, cursor == self.cursor))
        if len(page_units) < len(units):
            next_unit = units[(units.index(page_units[-1]) + 1) % len(units)]
            options.append(SelectOption("More units…", PanelCursor(next_unit.id, self.cursor.is_side_only).encode()))
        return tuple(options)

    def _build_scope_options(self) -> list[SelectOption]:
        """Return "All my units" and the side filters. A battle with one unit a side has neither."""
        cursor, options = self.cursor, []
        own_units = list_own_units(self.list_units(), self.owners)
        own_sides = dict.fromkeys(unit.side for unit in own_units)
        if len(own_units) > len(own_sides):
            description = f"{len(own_units)} units of {name_matching.format_list(own_sides)}"
            value = cursor._replace(is_all=True).encode()
            options.append(
                SelectOption("All my units", value, description[:MAX_OPTION_DESCRIPTION_LENGTH], cursor.is_all)
            )
        commandable_units = list_commandable_units(self.game)
        units_by_side = group_by(commandable_units, lambda unit: unit.side)
        if self.game.battle.is_gm and 1 < len(units_by_side) < len(commandable_units):
            options += [
                SelectOption(f"Only {side}", PanelCursor(choose_initial_unit(units, self.owners).id, True).encode())
                for side, units in units_by_side.items()
                if not (cursor.is_side_only and side == self.unit.side)
            ]
        return options + [SelectOption("Every side", cursor.unit_id)] * cursor.is_side_only
