"""Selects the units that get their own counter, to keep the image short enough for a phone's full width."""

from collections import defaultdict
from dataclasses import dataclass

from bot.render.battlefield_image.layout import Grid
from rules.fog.battle_view import UnitView
from rules.model.battlefield import Battlefield

MAX_BATTLEFIELD_HEIGHT = 320
MAX_COUNTER_LINES = 8  # for one side in one place

PlaceSide = tuple[str, str]  # (place, side)


@dataclass(frozen=True, slots=True)
class SideOccupancy:
    """The units of one side in one place."""

    stacks: list[list[UnitView]]
    overflow: list[UnitView]  # units that share one counter

    @property
    def counter_stacks(self) -> list[list[UnitView]]:
        """The stacks to lay out, including a single entry for the overflow counter."""
        return [*self.stacks, self.overflow[:1]] if self.overflow else self.stacks


def get_side_group_id(place_side: PlaceSide) -> str:
    return "={}/{}".format(*place_side)


def get_overflow_id(place_side: PlaceSide) -> str:
    return "+{}/{}".format(*place_side)


def arrange_units(battlefield: Battlefield, units: list[UnitView]) -> tuple[dict[PlaceSide, SideOccupancy], bool]:
    """Return the most detailed arrangement within `MAX_BATTLEFIELD_HEIGHT`, and whether it needs compact counters.

    If none fits, return the smallest.
    """
    units_by_place_side = defaultdict(list)
    for unit in units:
        units_by_place_side[unit.place or "", unit.side].append(unit)
    stacks_by_place_side = {
        place_side: _build_stacks(occupants) for place_side, occupants in units_by_place_side.items()
    }
    for compact, max_lines in [
        (False, len(units)),
        *((True, max_lines) for max_lines in range(MAX_COUNTER_LINES, 0, -1)),
    ]:
        grids = {place.name: Grid(len(row), compact) for row in battlefield.rows for place in row}
        occupancies = {
            place_side: _limit_stacks(max_lines, stacks, grids[place_side[0]])
            for place_side, stacks in stacks_by_place_side.items()
        }
        stacks_by_place = defaultdict(list)
        for (place, _), occupancy in occupancies.items():
            stacks_by_place[place].append(occupancy.counter_stacks)
        if (
            sum(
                grids[row[0].name].compute_row_height([stacks_by_place[place.name] for place in row])
                for row in battlefield.rows
            )
            <= MAX_BATTLEFIELD_HEIGHT
        ):
            break
    return occupancies, compact


def _build_stacks(units: list[UnitView]) -> list[list[UnitView]]:
    """Stack each unit with its heroes and the units behind it.

    Fighting stacks sort first, because the last overflow.
    """
    units_by_id = {unit.id: unit for unit in units}
    stacks = defaultdict(list)
    for unit in units:
        chain = [unit]
        while (leader := units_by_id.get(chain[0].group_id or chain[0].screen_id or "")) and leader not in chain:
            chain.insert(0, leader)
        stacks[chain[0].id].append(([(not member.group_id, member.id) for member in chain], unit))
    sorted_stacks = [[unit for _, unit in sorted(stack, key=lambda pair: pair[0])] for stack in stacks.values()]
    return sorted(sorted_stacks, key=lambda stack: (not stack[0].is_fighting, -len(stack)))


def _limit_stacks(max_lines: int, stacks: list[list[UnitView]], grid: Grid) -> SideOccupancy:
    """Fit `stacks` into `max_lines` lines of `grid`, moving the excess units to the overflow counter."""
    if grid.count_lines(stacks) <= max_lines:
        return SideOccupancy(stacks, [])
    visible_stacks = [stack[:max_lines] for stack in stacks[: max_lines * grid.column_count]]
    while grid.count_lines([*visible_stacks, [None]]) > max_lines:
        visible_stacks[-1].pop()
        visible_stacks = [stack for stack in visible_stacks if stack]
    visible_ids = {unit.id for stack in visible_stacks for unit in stack}
    return SideOccupancy(visible_stacks, [unit for stack in stacks for unit in stack if unit.id not in visible_ids])
