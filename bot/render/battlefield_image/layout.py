"""Computes the positions of tiles and counters. Lengths are in points; a point is one logical pixel on a phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.image_model import BattlefieldImage, SideGroup, Tile

Point = tuple[float, float]
Stacks = Sequence[Sequence[object]]  # of one side in one place

IMAGE_WIDTH = 280
MARGIN = 2
TILE_GAP = 1.5
TILE_HEADER_HEIGHT, TILE_FOOTER_HEIGHT = 17, 7
GUTTER = 6  # left and right of the counters
COUNTER_GAP = 2.5
SIDE_GAP = 14  # leaves room for arrows
ATTACHED_INDENT = 10  # of a counter that is with or behind another
MAX_COUNTER_WIDTH = 104
ONE_LINE_HEIGHT, TWO_LINE_HEIGHT = 16, 25
MIN_ROW_HEIGHT, MIN_BATTLEFIELD_HEIGHT = 36, 180


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def add_margin(self, margin: float) -> Box:
        """Return a copy that is larger by `margin` on every side."""
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def clamp_point(self, point: Point) -> Point:
        """Return the point in the box that is nearest to `point`."""
        return min(max(point[0], self.left), self.right), min(max(point[1], self.top), self.bottom)

    def overlaps(self, other: Box) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


@dataclass(frozen=True, slots=True)
class Grid:
    """The counter grid of each tile in a row of `place_count` places."""

    place_count: int
    compact: bool

    @property
    def column_count(self) -> int:
        return 3 if self.place_count == 1 else 1

    @property
    def line_pitch(self) -> float:
        return COUNTER_GAP + (ONE_LINE_HEIGHT if self.compact and self.place_count <= 3 else TWO_LINE_HEIGHT)

    def split_into_ranks[T](self, stacks: Sequence[T]) -> list[Sequence[T]]:
        return [stacks[start : start + self.column_count] for start in range(0, len(stacks), self.column_count)]

    def count_lines(self, stacks: Stacks) -> int:
        return sum(max(map(len, rank)) for rank in self.split_into_ranks(stacks))

    def compute_content_height(self, side_groups: Sequence[Stacks]) -> float:
        """Return the height of all the counters in one place."""
        return (
            sum(self.count_lines(stacks) * self.line_pitch - COUNTER_GAP + SIDE_GAP for stacks in side_groups)
            - SIDE_GAP
            if side_groups
            else 0
        )

    def compute_row_height(self, row: Sequence[Sequence[Stacks]]) -> float:
        return max(MIN_ROW_HEIGHT, TILE_HEADER_HEIGHT + max(map(self.compute_content_height, row)) + TILE_FOOTER_HEIGHT)


@dataclass(frozen=True, slots=True)
class Layout:
    tiles: dict[str, Box]
    side_groups: dict[str, Box]
    counters: dict[str, Box]
    bottom: float


def compute_layout(image: BattlefieldImage) -> Layout:
    grids = [Grid(len(row), image.compact) for row in image.rows]
    heights = [
        grid.compute_row_height([_list_tile_stacks(tile) for tile in row])
        for grid, row in zip(grids, image.rows, strict=True)
    ]
    extra_height = max(0, MIN_BATTLEFIELD_HEIGHT - sum(heights)) / len(heights)
    tiles: dict[str, Box] = {}
    side_groups: dict[str, Box] = {}
    counters: dict[str, Box] = {}
    top: float = MARGIN
    for row, grid, height in zip(image.rows, grids, heights, strict=True):
        step = (IMAGE_WIDTH - 2 * MARGIN + TILE_GAP) / len(row)
        for column, tile in enumerate(row):
            left = MARGIN + column * step
            tiles[tile.id] = box = Box(left, top, left + step - TILE_GAP, top + height + extra_height)
            y = (
                box.top
                + TILE_HEADER_HEIGHT
                + box.bottom
                - TILE_FOOTER_HEIGHT
                - grid.compute_content_height(_list_tile_stacks(tile))
            ) / 2
            for side_group in tile.side_groups:
                counters |= (counter_boxes := _compute_counter_boxes(side_group, grid, box, y))
                lefts, tops, rights, bottoms = zip(*counter_boxes.values(), strict=True)
                side_groups[side_group.id] = Box(min(lefts), min(tops), max(rights), max(bottoms))
                y += grid.compute_content_height([side_group.stacks]) + SIDE_GAP
        top += height + extra_height + TILE_GAP
    return Layout(tiles, side_groups, counters, top)


def _list_tile_stacks(tile: Tile) -> list[Stacks]:
    return [side_group.stacks for side_group in tile.side_groups]


def _compute_counter_boxes(side_group: SideGroup, grid: Grid, tile: Box, top: float) -> dict[str, Box]:
    """Return each counter's box by id, front rank first, so that a screened unit is on the side away from the enemy."""
    boxes, line, last_line = {}, 0, grid.count_lines(side_group.stacks) - 1
    gutter = GUTTER if grid.place_count <= 3 else GUTTER / 2
    for rank in grid.split_into_ranks(side_group.stacks):
        step = min(MAX_COUNTER_WIDTH + gutter, (tile.width - gutter) / len(rank))
        for column, stack in enumerate(rank):
            left = tile.centre[0] + (column - len(rank) / 2) * step + gutter / 2
            for line_index, counter in enumerate(stack, line):
                y = top + grid.line_pitch * (last_line - line_index if side_group.faces_down else line_index)
                boxes[counter.id] = Box(
                    left + ATTACHED_INDENT * bool(counter.relation),
                    y,
                    left + step - gutter,
                    y + grid.line_pitch - COUNTER_GAP,
                )
        line += max(map(len, rank))
    return boxes
