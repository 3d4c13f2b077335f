"""Splitting one unit in two, and merging two units that have identical stats."""

from copy import copy
from dataclasses import fields, replace
from itertools import count

from rules.armies import secrecy_marks
from rules.battle import Battle, updates_derived_state
from rules.combat.morale import waive_morale_thresholds
from rules.errors import UserError, validate_range
from rules.model import hp_histogram, limits, name_matching
from rules.model.stats import Stats
from rules.model.unit import Unit
from rules.parsing.stats import Diagnostic
from rules.roster import edit_unit, register_unit

_OPTION_NAME_BY_STAT = {"melee": "damage", "lance": "damage"}  # Only the stats whose option name differs.
_UNIT_REFERENCE_FIELDS = (
    "group_id",
    "screen_id",
    "engaged_screen_id",
    "blocked_by_id",
    "auto_target_id",
    "last_melee_target_id",
)


@updates_derived_state
def split_unit(
    battle: Battle, unit: Unit, figure_count: int, name: str | None = None, *, hidden: bool | None = None
) -> Unit:
    """Move the `figure_count` healthiest figures of `unit` to a new unit, and return it.

    It takes a proportional share of the starting count, and the morale thresholds already passed. It is hidden if
    `name` has a secrecy mark, unless `hidden` says otherwise.
    """
    unit_input = {"name": name or ""} | ({} if hidden is None else {"hidden": "yes" if hidden else "no"})
    unit_input, _ = secrecy_marks.apply_secrecy_marks(unit_input, is_reserve=unit.is_reserve)
    name = unit_input.pop("name")
    if not 0 < figure_count < unit.count:
        raise UserError(f"{unit.name} has {unit.count:,} standing, and each part needs at least one.")
    existing_names = {
        name_matching.fold_name(other.name) for other in battle.units if not other.is_reserve or unit.is_reserve
    }
    numbered_names = (f"{unit.name[: limits.MAX_NAME_LENGTH - 4].strip()} {number}" for number in count(2))
    new_unit = copy(unit)
    new_unit.name = name_matching.sanitize_text(
        "A unit's name",
        name
        or next(candidate for candidate in numbered_names if name_matching.fold_name(candidate) not in existing_names),
    )
    # Incapacitated figures stay with the original unit.
    new_unit.starting_count = figure_count + (2 * unit.slain_count * figure_count + unit.count) // (2 * unit.count)
    new_unit.manual_rolls, new_unit.recovered_count, new_unit.incapacitated = None, 0, ()
    register_unit(battle, new_unit, battle.units.index(unit) + 1)
    remaining_histogram, detached_histogram = hp_histogram.split_most_wounded(
        unit.hp_histogram, unit.count - figure_count
    )
    unit.starting_count -= new_unit.starting_count
    unit.set_histogram(remaining_histogram)
    new_unit.set_histogram(detached_histogram)
    for part in (unit, new_unit):
        waive_morale_thresholds(part, battle.rules)
    if unit_input:
        edit_unit(battle, new_unit, unit_input)
    return new_unit


def merge_units(battle: Battle, source: Unit, destination: Unit) -> list[Diagnostic]:
    """Remove `source`, add its figures and state to `destination`, and return the diagnostics.

    `destination` keeps its name, owner, order and modifiers.
    """
    if reason := find_merge_error(source, destination):
        raise UserError(reason)
    validate_range(
        "A unit's figures, with those that it has lost,",
        source.starting_count + destination.starting_count,
        1,
        limits.MAX_FIGURES,
    )
    diagnostics = _build_merge_warnings(source, destination)
    screened_units = [
        unit for unit in battle.units if unit.screen_id and unit is not source and unit is not destination
    ]
    _absorb_unit(battle, source, destination)
    if unscreened_names := name_matching.format_list(unit.name for unit in screened_units if not unit.screen_id):
        diagnostics.append(
            Diagnostic("caution", f"{destination.name} is behind another unit, and so cannot screen {unscreened_names}")
        )
    return diagnostics


@updates_derived_state
def _absorb_unit(battle: Battle, source: Unit, destination: Unit) -> None:
    """Remove `source`, and transfer its figures, its state and the references to it to `destination`."""
    battle.units.remove(source)
    _merge_figures(source, destination)
    _merge_combat_state(source, destination)
    waive_morale_thresholds(destination, battle.rules)
    for other in battle.units:
        # Redirecting an enemy's order to a reserve would reveal that reserve.
        if destination.is_fighting or other.side == destination.side:
            _redirect_references(other, source.id, destination.id)


def find_merge_error(source: Unit, destination: Unit) -> str | None:
    """Return the reason that `source` cannot merge into `destination`, or None if it can."""
    both_names = f"{source.name} and {destination.name}"
    if source is destination:
        return f"{source.name} cannot merge with itself. Name two units."
    for unit in (source, destination):
        if unit.is_hero:
            return f"{unit.name} is a hero, and stays a lone figure. /unit join puts a hero with a group."
        if not unit.is_in_play:
            return f"{unit.name} is out of the fight ({unit.status}). Rally or heal it first."
    if source.side != destination.side:
        return f"{both_names} are on different sides."
    if differing_stats := _list_differing_stats(source, destination):
        return (
            f"Only like units merge, and {both_names} differ in {name_matching.format_list(differing_stats)}. "
            "/unit edit can make them alike."
        )
    if (source.status, source.arrival_round) != (destination.status, destination.arrival_round):
        return f"{both_names} must both be in the fight, both hidden, or due in the same round."
    if source.place != destination.place:
        return (
            f"{source.name} is at {source.place}, and {destination.name} at {destination.place}. "
            "Bring them together first."
        )
    if source.owner not in (None, destination.owner):
        return f"That would take {source.name} from its owner. Give both the same owner first, with /unit edit."
    return None


def _list_differing_stats(source: Unit, destination: Unit) -> list[str]:
    """Return the option names of the stats in which the two units differ."""

    def get_comparable_value(unit: Unit, stat: str) -> object:
        stat_value = getattr(unit.stats, stat)
        return set(stat_value) if stat in ("traits", "powers") else stat_value

    stat_names = (stats_field.name for stats_field in fields(Stats) if stats_field.name != "derived")
    return list(
        dict.fromkeys(
            _OPTION_NAME_BY_STAT.get(stat, stat)
            for stat in stat_names
            if get_comparable_value(source, stat) != get_comparable_value(destination, stat)
        )
    )


def _build_merge_warnings(source: Unit, destination: Unit) -> list[Diagnostic]:
    """Return warnings about the modifiers, order, manual rolls and fearlessness that the merge discards or extends."""
    discarded = [
        f"the modifier {modifier.reason}" for modifier in source.modifiers if modifier not in destination.modifiers
    ]
    if source.order.is_new and not (destination.order.is_new and source.order.is_equivalent(destination.order)):
        discarded.append("its order")
    if source.manual_rolls:
        discarded.append("its entered dice")
    messages = [f"{source.name} leaves behind {name_matching.format_list(discarded)}"] if discarded else []
    if gained_reasons := name_matching.format_list(
        modifier.reason for modifier in destination.modifiers if modifier not in source.modifiers
    ):
        messages.append(f"the newcomers share in {gained_reasons}")
    if source.fearless != destination.fearless:
        messages.append("only some would fight to the death, so the whole checks morale as usual")
    return [Diagnostic("caution", text) for text in messages]


def _merge_figures(source: Unit, destination: Unit) -> None:
    destination.starting_count += source.starting_count
    destination.recovered_count += source.recovered_count
    for condition, histogram in source.incapacitated:
        destination.add_incapacitated(condition, histogram)
    destination.set_histogram(hp_histogram.build_histogram((*destination.hp_histogram, *source.hp_histogram)))


def _merge_combat_state(source: Unit, destination: Unit) -> None:
    """Combine the units' state so that merging restores no power use or action, and avoids no morale check."""
    use_counts = dict(destination.power_use_counts)
    for power_name, use_count in source.power_use_counts:
        use_counts[power_name] = max(use_count, use_counts.get(power_name, 0))
    destination.power_use_counts = tuple(sorted(use_counts.items()))
    destination.used_power_last_round |= source.used_power_last_round
    destination.has_acted |= source.has_acted
    destination.burnt |= source.burnt
    destination.rounds_hurt = max(destination.rounds_hurt, source.rounds_hurt)
    destination.fearless &= source.fearless
    destination.pending_morale_checks = max(destination.pending_morale_checks, source.pending_morale_checks)
    destination.morale_thresholds_passed = min(
        unit.morale_thresholds_passed - unit.morale_thresholds_waived for unit in (source, destination)
    )
    destination.morale_thresholds_waived = 0
    destination.last_melee_target_id = destination.last_melee_target_id or source.last_melee_target_id
    destination.blocked_by_id = destination.blocked_by_id or source.blocked_by_id


def _redirect_references(unit: Unit, old_id: str, new_id: str) -> None:
    """Replace each reference to `old_id` in `unit` and its order with `new_id`. A self-reference becomes None."""
    for field_name in _UNIT_REFERENCE_FIELDS:
        if getattr(unit, field_name) == old_id:
            setattr(unit, field_name, None if unit.id == new_id else new_id)
    if unit.order.target_id == old_id:
        unit.order = replace(unit.order, target_id=new_id)
    if (resume_order := unit.order.resume_order) and resume_order.target_id == old_id:
        unit.order = replace(unit.order, resume_order=replace(resume_order, target_id=new_id))
    if unit.order.screen_id == old_id:
        unit.order = replace(unit.order, screen_id=None if unit.id == new_id else new_id)
