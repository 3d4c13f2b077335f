"""Corrections: an edit that sets an option again replaces the earlier edit instead of adding to it.

An edit can discard state, such as wounds that exceed the new hit points or a hero's link to a group of one. The earlier
edit is therefore reverted before its correction is applied.
"""

from collections.abc import Set
from copy import copy
from dataclasses import fields, replace

from rules.battle import Battle
from rules.model.edit_record import EditRecord
from rules.model.stats import Stats
from rules.model.unit import Unit
from rules.parsing.stats import UnitInput

MAX_RECORDS = 10  # per battle
MAX_RECORDED_HISTOGRAM_ROWS = 200
# Options that can be applied again beside any correction. The others depend on each other or on the round.
_REPEATABLE_OPTIONS = frozenset(
    ("name", "count", "ac", "hd", "hp", "damage", "missile", "morale", "saves", "traits", "powers", "front", "special")
)
_OPTIONS_CORRECTABLE_IN_LATER_ROUNDS = frozenset(("stats", "hp", "hd", "ac", "attack", "saves", "morale"))
# An edit that changes only these fields discards nothing.
_LOSSLESS_FIELDS = frozenset(("name", "ac", "morale"))
# A change to one of these cancels the order, which must never pass to another side or owner.
_CONTROL_FIELDS = frozenset(("side", "owner", "status"))
# Fields that refer to other units or to this round. Each is reverted on its own, unless it has changed since.
_RELATION_FIELDS = frozenset((
    "order", "group_id", "screen_id", "engaged_screen_id", "blocked_by_id", "auto_target_id", "last_melee_target_id",
    "previous_place", "arrival_order",
))  # fmt: skip
_STATS_FIELDS = [field.name for field in fields(Stats)]
_UNIT_FIELDS = [field.name for field in fields(Unit) if field.name != "stats"]


def revert_corrected_edits(battle: Battle, unit: Unit, options: Set[str]) -> tuple[dict[str, str], bool]:
    """Revert the recorded edits of `unit` that set any of `options`.

    Return the input of those edits for their other options, which must be applied again, and whether any was reverted.
    """
    repeated_input: dict[str, str] = {}
    is_reverted = False
    for record in reversed(battle.edit_records):
        if record.unit_id != unit.id or record.options.keys().isdisjoint(options):
            continue
        battle.edit_records = tuple(other for other in battle.edit_records if other is not record)
        uncorrected_options = record.options.keys() - options
        if uncorrected_options and ("stats" in options or not uncorrected_options <= _REPEATABLE_OPTIONS):
            continue
        if _is_current(record, battle) and _revert_edit(battle, record):
            repeated_input |= {name: record.options[name] for name in uncorrected_options}
            is_reverted = True
    return repeated_input, is_reverted


def restore_derived_flags(unit: Unit, original_stats: Stats) -> None:
    """If a correction gave `unit` its `original_stats` again, let them follow its hit dice as they did before."""
    if replace(unit.stats, derived=original_stats.derived) == original_stats:
        unit.stats = original_stats


def record_edit(battle: Battle, unit: Unit, unit_input: UnitInput, previous_units: list[Unit]) -> None:
    """Record the differences from `previous_units` that applying `unit_input` to `unit` made, if any can be a loss."""
    records = [record for record in battle.edit_records if _is_current(record, battle)]
    snapshots = tuple(
        (before, copy(after)) for before, after in zip(previous_units, battle.units, strict=True) if before != after
    )
    if any(_diff_units(*pair) - _LOSSLESS_FIELDS for pair in snapshots) and all(
        len(before.hp_histogram) <= MAX_RECORDED_HISTOGRAM_ROWS for before, _ in snapshots
    ):
        options = {name: text if name in _REPEATABLE_OPTIONS else "" for name, text in unit_input.items()}
        records.append(EditRecord(unit.id, battle.round, options, snapshots))
    battle.edit_records = tuple(records[-MAX_RECORDS:])


def _is_current(record: EditRecord, battle: Battle) -> bool:
    return record.round == battle.round or record.options.keys() <= _OPTIONS_CORRECTABLE_IN_LATER_ROUNDS


def _revert_edit(battle: Battle, record: EditRecord) -> bool:
    """Revert the changes in `record` that still stand, and return whether those of the edited unit were among them.

    A unit's own values depend on each other, so they are reverted only if none has changed since.
    """
    is_reverted = False
    for before, after in record.snapshots:
        if not (unit := battle.get_unit_or_none(before.id)):
            continue
        edited_fields, later_fields = _diff_units(before, after), _diff_units(after, unit)
        if edited_fields & later_fields - _RELATION_FIELDS - {"derived"}:
            continue
        if edited_fields & _CONTROL_FIELDS and "order" in later_fields:
            continue
        if record.round != battle.round or later_fields & {*_CONTROL_FIELDS, "place"}:
            edited_fields -= _RELATION_FIELDS
        reverted_fields = edited_fields - later_fields
        unit.stats = replace(
            unit.stats, **{name: getattr(before.stats, name) for name in reverted_fields.intersection(_STATS_FIELDS)}
        )
        for name in reverted_fields.intersection(_UNIT_FIELDS):
            setattr(unit, name, getattr(before, name))
        is_reverted = is_reverted or unit.id == record.unit_id
    return is_reverted


def _diff_units(first: Unit, second: Unit) -> set[str]:
    """Return the names of the fields, including those of `Stats`, in which `first` and `second` differ."""
    return {name for name in _UNIT_FIELDS if getattr(first, name) != getattr(second, name)} | {
        name for name in _STATS_FIELDS if getattr(first.stats, name) != getattr(second.stats, name)
    }
