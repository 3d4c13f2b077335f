"""Builds a `BattlefieldImage`, with its tiles, counters and arrows, from one viewer's view of the battle."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from string import ascii_uppercase
from typing import NamedTuple

from bot.image_model import Arrow, ArrowKind, BattlefieldImage, Counter, SideGroup, Tile
from bot.message import Message
from bot.render.battlefield_image.alt_text import format_alt_text
from bot.render.battlefield_image.counter_overflow import (
    PlaceSide,
    SideOccupancy,
    arrange_units,
    get_overflow_id,
    get_side_group_id,
)
from bot.render.battlefield_image.labels import LabelMap, format_label_key
from bot.render.formatting import format_count
from rules.fog.battle_view import BattleView, UnitView
from rules.model.battlefield import Battlefield
from rules.model.events import AttackEvent, Event, MoveEvent, OffensivePowerEvent

MAX_SEPARATE_ARROWS = 3  # between two side groups; more attacks share one arrow
_EXIT_LABELS = {"routed": "routed", "withdrawn": "withdrew", "surrendered": "captured"}


class ArrowSpec(NamedTuple):
    kind: ArrowKind
    side: str
    tail: str  # the id of a unit or a tile
    head: str
    path: tuple[str, ...] = ()


def attach_image(message: Message, battle: BattleView, events: Sequence[Event] | None = None) -> Message:
    """Return `message` with a battlefield image, or unchanged if there is no battlefield.

    `events` must be filtered for the same viewer as `battle`.
    """
    return replace(message, image=build_image(battle, battle.field, events)) if battle.field else message


def build_image(battle: BattleView, battlefield: Battlefield, events: Sequence[Event] | None) -> BattlefieldImage:
    """Build the image data, with arrows for a round's `events`, or for the current state if `events` is None."""
    arrow_specs = list(_iter_state_arrows(battle) if events is None else _iter_round_arrows(battle, events))
    # A unit is still drawn in the round in which it leaves play, so that its arrows have an endpoint.
    involved_ids = {spec.head for spec in arrow_specs}
    involved_ids |= {actor.id for event in events or () if (actor := getattr(event, "unit", None))}
    units = [
        unit
        for unit in battle.units.values()
        if unit.place in battlefield.places and (unit.is_in_play or unit.id in involved_ids)
    ]
    occupancies, compact = arrange_units(battlefield, units)

    colour_slots = {side.name: side.colour_slot for side in battle.sides}
    side_labels = LabelMap(colour_slots, lambda index: f"Side {index + 1}")
    place_labels = LabelMap(battlefield.places, lambda index: ascii_uppercase[index])
    # Reserves are numbered last, so that a unit has the same number for every viewer.
    sorted_units = sorted(battle.units.values(), key=lambda unit: unit.is_reserve)
    unit_labels = LabelMap((unit.name for unit in sorted_units), lambda index: f"#{index + 1}")
    depths = _compute_side_depths(battlefield, units)

    def iter_side_groups(place: str) -> Iterator[SideGroup]:
        present_sides = [side for side in depths if (place, side) in occupancies]
        for rank, side in enumerate(present_sides):
            position, side_count = (
                (rank, len(present_sides)) if len(present_sides) > 1 else (list(depths).index(side), len(depths))
            )
            yield _build_side_group(
                (place, side),
                occupancies[place, side],
                colour_slots[side],
                unit_labels,
                battlefield,
                faces_down=position < side_count // 2,
            )

    rows = tuple(
        tuple(
            Tile(
                id=_get_tile_id(place.name),
                label=place_labels.get_label(place.name),
                terrain=place.terrain,
                width=place.width,
                controller_colour_slot=colour_slots.get(battle.place_controllers.get(place.name, "")),
                is_goal=place.name == battlefield.goal,
                side_groups=tuple(iter_side_groups(place.name)),
            )
            for place in row
        )
        for row in battlefield.rows
    )
    return BattlefieldImage(
        rows=rows,
        compact=compact,
        arrows=_build_arrows(arrow_specs, battlefield, occupancies, colour_slots),
        sides=tuple((colour_slot, side_labels.get_label(side)) for side, colour_slot in colour_slots.items()),
        goal=f"hold at end of round {battlefield.goal_round}" if battlefield.goal else "",
        label_key=format_label_key(side_labels, place_labels, unit_labels),
        alt_text=format_alt_text(battle, battlefield, units),
    )


def _compute_side_depths(battlefield: Battlefield, units: list[UnitView]) -> dict[str, float]:
    """Return the mean row index that each side's units came from, in ascending order."""
    origin_rows: dict[str, list[int]] = {}
    for unit in units:
        origin = unit.previous_place if unit.previous_place in battlefield.places else unit.place
        origin_rows.setdefault(unit.side, []).append(battlefield.spans[origin or ""][0])
    return dict(sorted(((side, fmean(side_rows)) for side, side_rows in origin_rows.items()), key=lambda pair: pair[1]))


def _build_side_group(
    place_side: PlaceSide,
    occupancy: SideOccupancy,
    colour_slot: int,
    unit_labels: LabelMap,
    battlefield: Battlefield,
    *,
    faces_down: bool,
) -> SideGroup:
    # Sort the stacks by their previous place, so that a move arrow ends near the unit that moved.
    sorted_stacks = sorted(
        occupancy.stacks,
        key=lambda stack: battlefield.horizontal_centres.get(
            stack[0].previous_place or "", battlefield.horizontal_centres[place_side[0]]
        ),
    )
    stacks = [
        tuple(_build_counter(unit, unit_labels, is_attached=unit is not stack[0]) for unit in stack)
        for stack in sorted_stacks
    ]
    if overflow := occupancy.overflow:
        label = f"{len(overflow)} more" if stacks else format_count(len(overflow), "unit")
        strength_fraction = fmean(unit.strength_fraction * unit.is_in_play for unit in overflow)
        stacks.append((Counter(get_overflow_id(place_side), label, "", round(strength_fraction, 2), "crowd"),))
    return SideGroup(get_side_group_id(place_side), colour_slot, tuple(stacks), faces_down)


def _build_counter(unit: UnitView, unit_labels: LabelMap, *, is_attached: bool) -> Counter:
    counter = Counter(
        unit.id, unit_labels.get_label(unit.name), _format_counter_strength(unit), round(unit.strength_fraction, 2)
    )
    if is_attached:
        counter = replace(counter, relation="with" if unit.group_id else "behind")
    if not unit.is_in_play:
        return replace(
            counter,
            strength=_EXIT_LABELS.get(unit.status, "down" if unit.is_hero else "lost"),
            strength_fraction=0,
            presence="out",
        )
    return replace(counter, presence="unseen") if unit.is_reserve else counter


def _format_counter_strength(unit: UnitView) -> str:
    if unit.is_lone:
        return f"{unit.hp_left:,} hp" if unit.hp_left else ""
    if not unit.count:
        return ""
    return f"{unit.count:,}" if unit.count < 10_000 else f"{unit.count // 1_000:,}k"


def _get_tile_id(place: str) -> str:
    return f"@{place}"


def _iter_round_arrows(battle: BattleView, events: Sequence[Event]) -> Iterator[ArrowSpec]:
    for event in events:
        if isinstance(event, MoveEvent):
            path, unit = tuple(map(_get_tile_id, event.path)), battle.units.get(event.unit.id)
            head = unit.id if unit and unit.place == event.path[-1] else path[-1]
            yield ArrowSpec("move", event.unit.side, path[0], head, path)
        elif isinstance(event, AttackEvent):
            yield ArrowSpec("missile" if event.is_missile else "melee", event.unit.side, event.unit.id, event.target.id)
        elif isinstance(event, OffensivePowerEvent) and event.unit:
            yield ArrowSpec("missile", event.unit.side, event.unit.id, event.target.id)


def _iter_state_arrows(battle: BattleView) -> Iterator[ArrowSpec]:
    """Yield an arrow for each ongoing melee and for each ordered move that the viewer can see."""
    for unit in battle.units.values():
        enemy, screen = battle.units.get(unit.last_melee_target_id or ""), battle.units.get(unit.order.screen_id or "")
        if enemy and unit.is_fighting and enemy.is_fighting and unit.place == enemy.place:
            yield ArrowSpec("melee", unit.side, unit.id, enemy.id)
        path = tuple(map(_get_tile_id, battle.ordered_paths.get(unit.id, ())))
        if unit.is_in_play and screen and screen.is_in_play and screen.id != unit.screen_id:
            if path or screen.place == unit.place:
                yield ArrowSpec("ordered", unit.side, unit.id, screen.id, path)
        elif path:
            yield ArrowSpec("ordered", unit.side, unit.id, path[-1], path)


def _build_arrows(
    specs: list[ArrowSpec],
    battlefield: Battlefield,
    occupancies: dict[PlaceSide, SideOccupancy],
    colour_slots: dict[str, int],
) -> tuple[Arrow, ...]:
    """Convert `specs` to arrows between drawn elements, removing duplicates and merging numerous attacks."""
    element_ids = {_get_tile_id(place): _get_tile_id(place) for place in battlefield.places}
    place_sides: dict[str, PlaceSide] = {}
    group_ids: dict[str, str | None] = {}
    for place_side, occupancy in occupancies.items():
        visible_units = [unit for stack in occupancy.stacks for unit in stack]
        element_ids |= {unit.id: unit.id for unit in visible_units} | {
            unit.id: get_overflow_id(place_side) for unit in occupancy.overflow
        }
        place_sides |= {unit.id: place_side for unit in (*visible_units, *occupancy.overflow)}
        group_ids |= {unit.id: unit.group_id for unit in visible_units}
    selected_specs, attacks_by_pair = [], defaultdict(list)
    for spec in dict.fromkeys(specs):
        if (
            spec.tail in element_ids
            and spec.head in element_ids
            and not _duplicates_group_arrow(spec, group_ids, specs)
        ):
            if spec.kind in ("melee", "missile"):
                attacks_by_pair[place_sides[spec.tail], place_sides[spec.head]].append(spec)
            else:
                selected_specs.append(spec)
    for (source, target), attacks in attacks_by_pair.items():
        if len(attacks) > (1 if occupancies[source].overflow or occupancies[target].overflow else MAX_SEPARATE_ARROWS):
            selected_specs.append(
                ArrowSpec("massed", attacks[0].side, get_side_group_id(source), get_side_group_id(target))
            )
        else:
            selected_specs += attacks
    arrows = (
        Arrow(kind, colour_slots[side], element_ids.get(tail, tail), element_ids.get(head, head), path)
        for kind, side, tail, head, path in selected_specs
    )
    return tuple(dict.fromkeys(arrow for arrow in arrows if arrow.tail != arrow.head))


def _duplicates_group_arrow(spec: ArrowSpec, group_ids: dict[str, str | None], specs: list[ArrowSpec]) -> bool:
    """Return whether `spec` involves a hero and `specs` has the same arrow for the hero's group."""
    group_spec = spec._replace(tail=group_ids.get(spec.tail) or spec.tail, head=group_ids.get(spec.head) or spec.head)
    return group_spec != spec and group_spec in specs
