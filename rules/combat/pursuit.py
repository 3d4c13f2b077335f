"""Pursuit: after a battle, the side that holds the field catches routed enemies."""

from collections import Counter
from collections.abc import Collection
from typing import Protocol

from rules.battle import Battle, updates_derived_state
from rules.combat.traits.creature_types import is_unliving
from rules.combat.traits.mobility import has_fast_movement
from rules.errors import UserError
from rules.model.events import CaptureEvent, CaptureShare, Event, PursuitEvent, PursuitSpeed, UnitRef
from rules.model.hp_histogram import split_most_wounded
from rules.model.unit import Unit

# Pursuer's speed -> fugitive's speed -> the highest d6 roll that catches. A missing entry never catches.
MAX_CATCHING_ROLLS: dict[PursuitSpeed, dict[PursuitSpeed, int]] = {
    "normal": {"normal": 1},
    "fast": {"normal": 4, "fast": 1},
    "flying": {"normal": 4, "fast": 4, "flying": 1},
}
_SPEEDS = tuple(MAX_CATCHING_ROLLS)  # slowest first


class _Combatant(Protocol):
    """A unit or a view of one."""

    side: str

    @property
    def is_fighting(self) -> bool: ...
    @property
    def is_routed(self) -> bool: ...
    @property
    def is_fixed(self) -> bool: ...


def find_pursuit_error(units: Collection[_Combatant], field_holder: str | None) -> str | None:
    """Return the reason that `field_holder` cannot pursue, or None if it can. It uses only public information."""
    if not field_holder:
        return "Only a side that holds the field alone can pursue, and none does."
    if not _list_fugitives(units, field_holder):
        return f"No enemy of {field_holder} has routed, so there is nobody to pursue."
    return None if _list_pursuers(units) else f"{field_holder} has only fixed units, which cannot pursue."


@updates_derived_state
def resolve_pursuit(battle: Battle) -> list[Event]:
    """Roll a d6 for each pursuing figure, remove the fugitives that are caught, and return the events."""
    if error := find_pursuit_error(battle.units, battle.field_holder):
        raise UserError(error)
    roller = battle.create_ruling_roller()
    pursuers, fugitives = _list_pursuers(battle.units), _list_fugitives(battle.units, battle.field_holder)
    events: list[Event] = []
    fugitive_speeds = set(map(_get_pursuit_speed, fugitives))
    success_counts = Counter[PursuitSpeed]()  # by the fastest fugitive that the roll catches
    for unit in pursuers:
        speed = _get_pursuit_speed(unit)
        max_rolls = MAX_CATCHING_ROLLS[speed]
        face_counts = tuple(roller.get_stream(unit, "pursuit").bulk.multinomial(unit.count, [1 / 6] * 6).tolist())
        for face, roll_count in enumerate(face_counts, 1):
            if caught_speeds := [key for key in _SPEEDS if key in fugitive_speeds and face <= max_rolls.get(key, 0)]:
                success_counts[caught_speeds[-1]] += roll_count
        events.append(PursuitEvent(unit=UnitRef.from_unit(unit), speed=speed, face_counts=face_counts))
    shares_by_id = _share_successes(success_counts, fugitives)
    return [*events, *(_capture_fugitives(unit, pursuers[0], shares_by_id[unit.id]) for unit in fugitives)]


def _list_pursuers[T: _Combatant](units: Collection[T]) -> list[T]:
    return [unit for unit in units if unit.is_fighting and not unit.is_fixed]


def _list_fugitives[T: _Combatant](units: Collection[T], field_holder: str | None) -> list[T]:
    return [unit for unit in units if unit.is_routed and unit.side != field_holder]


def _get_pursuit_speed(unit: Unit) -> PursuitSpeed:
    return "flying" if unit.is_flying else "fast" if has_fast_movement(unit) else "normal"


def _share_successes(success_counts: Counter[PursuitSpeed], fugitives: list[Unit]) -> dict[str, list[CaptureShare]]:
    """Share each speed's successes among the `fugitives` that are no faster, by figures not yet caught.

    The slowest speed goes first, so that no success is wasted on a figure that a worse roll could have caught.
    """
    shares_by_id: dict[str, list[CaptureShare]] = {unit.id: [] for unit in fugitives}
    free_counts = {unit.id: unit.count for unit in fugitives}
    for index, speed in enumerate(_SPEEDS):
        sizes = {
            unit.id: free_counts[unit.id] for unit in fugitives if _get_pursuit_speed(unit) in _SPEEDS[: index + 1]
        }
        total_size = sum(sizes.values())
        if not (success_count := min(success_counts[speed], total_size)):
            continue
        for unit_id, caught_count in _apportion_count(success_count, sizes).items():
            shares_by_id[unit_id].append((success_count, sizes[unit_id], total_size, caught_count))
            free_counts[unit_id] -= caught_count
    return shares_by_id


def _apportion_count(total: int, sizes: dict[str, int]) -> dict[str, int]:
    """Divide `total` in proportion to `sizes` by the largest remainder method. Ties go to the earlier key."""
    total_size = sum(sizes.values())
    quotas = {key: divmod(total * size, total_size) for key, size in sizes.items()}
    leftover_count = total - sum(whole for whole, _ in quotas.values())
    rounded_up_keys = sorted(quotas, key=lambda key: -quotas[key][1])[:leftover_count]
    return {key: whole + (key in rounded_up_keys) for key, (whole, _) in quotas.items()}


def _capture_fugitives(unit: Unit, pursuer: Unit, shares: list[CaptureShare]) -> CaptureEvent:
    """Remove the caught figures of `unit`, most wounded first, as prisoners or, if it is unliving, as destroyed."""
    fugitive_count, caught_count = unit.count, sum(caught_count for *_, caught_count in shares)
    caught, escaped = split_most_wounded(unit.hp_histogram, caught_count)
    is_captured = bool(caught) and not is_unliving(unit)
    if is_captured:
        unit.add_incapacitated("captured", caught)
        unit.condition = None if escaped else "captured"
    unit.set_histogram(escaped)
    return CaptureEvent(
        unit=UnitRef.from_unit(unit),
        target=UnitRef.from_unit(pursuer),
        result="captured" if is_captured else "destroyed" if caught else "escaped",
        speed=_get_pursuit_speed(unit),
        fugitive_count=fugitive_count,
        caught_count=caught_count,
        shares=tuple(shares),
    )
