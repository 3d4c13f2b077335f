"""Parsing and formatting of the CSV columns that hold a unit's battle state, such as losses and power uses."""

import re
from dataclasses import replace
from typing import cast

from rules.battle import Battle
from rules.combat.morale import waive_morale_thresholds
from rules.errors import UserError, quote_input, validate_range
from rules.model import limits, name_matching
from rules.model.damage_types import CONDITION_CATEGORIES, Condition
from rules.model.field_metadata import CsvColumn, get_field_columns
from rules.model.house_rules import parse_boolean
from rules.model.hp_histogram import HpHistogram
from rules.model.unit import SCALAR_FIELDS, Unit
from rules.parsing import values
from rules.parsing.stats import UnitInput


def apply_state_columns(unit: Unit, unit_input: UnitInput, battle: Battle) -> None:
    """Set the losses, power uses, morale state and modifiers of `unit` from `unit_input`."""
    apply_scalar_columns(unit, unit_input)
    _apply_loss_columns(unit, unit_input)
    _apply_power_use_columns(unit, unit_input)
    validate_range("recovered", unit.recovered_count, 0, unit.count)
    if "marks" not in unit_input:
        unit.morale_thresholds_waived = 0
        waive_morale_thresholds(unit, battle.rules)
    validate_range("marks_waived", unit.morale_thresholds_waived, 0, unit.morale_thresholds_passed)
    unit.modifiers = values.parse_modifiers(unit_input.get("modifiers", ""))
    # Exports that predate the `derived` column left a hero's front blank only if it was unlimited.
    if unit.is_hero and unit.stats.front is None and "marks" in unit_input and "derived" not in unit_input:
        unit.stats = replace(unit.stats, front=0)


def _apply_loss_columns(unit: Unit, unit_input: UnitInput) -> None:
    """Set the incapacitated figures and starting count of `unit`.

    Raise UserError if they contradict its count or status.
    """
    for entry in _split_entries(unit_input.get("struck_down", "")):
        condition_text, _, histogram_text = entry.partition(":")
        condition = _parse_condition(
            condition_text, [condition for condition, category in CONDITION_CATEGORIES.items() if category != "slain"]
        )
        unit.add_incapacitated(condition, values.parse_hp_histogram(histogram_text, unit.stats.hp, f"the {condition}"))
    unit.incapacitated = tuple((condition, histogram) for condition, histogram in unit.incapacitated if histogram)
    if "fate" in unit_input and not unit.count:
        unit.condition = _parse_condition(unit_input["fate"], list(CONDITION_CATEGORIES))
    living_count = unit.count + sum(unit.incapacitated_counts.values())
    if "starting" not in unit_input:
        unit.starting_count = validate_range("The starting count", max(1, living_count), 1, limits.MAX_FIGURES)
    if unit.starting_count < max(1, living_count):
        count_label = "the count and those struck down" if unit.incapacitated else "the count"
        raise UserError(f"starting ({unit.starting_count:,}) is less than {count_label}. Correct it or leave it blank.")
    if unit.count and unit.is_eliminated:
        raise UserError(f"A unit that is {unit.status} has a count of 0. Correct one or the other.")
    if unit.is_incapacitated and not unit.incapacitated:
        raise UserError("A unit that is struck-down needs its figures under struck_down, like paralysed: 5 at 4.")


def _parse_condition(text: str, allowed_conditions: list[Condition]) -> Condition:
    return cast(Condition, name_matching.resolve_name("fate", text.replace("lyz", "lys"), allowed_conditions))


def format_incapacitated(incapacitated: tuple[tuple[Condition, HpHistogram], ...]) -> str:
    return "; ".join(f"{condition}: {values.format_hp_histogram(histogram)}" for condition, histogram in incapacitated)


def _apply_power_use_columns(unit: Unit, unit_input: UnitInput) -> None:
    use_count_texts = {}
    if "area_used" in unit_input and (area_power := unit.stats.first_offensive_power):
        use_count_texts[area_power.name] = unit_input["area_used"]
    for entry in _split_entries(unit_input.get("used", "").replace(",", ";")):
        if not (match := re.fullmatch(r"(.+?)(?: x ?(\d+))?", entry)) or not unit.stats.powers:
            raise UserError(f"{unit.name} has no power to have used, so leave out {quote_input(entry)}.")
        power_name = name_matching.resolve_name("power", match[1], (power.name for power in unit.stats.powers))
        use_count_texts[power_name] = match[2] or "1"
    set_power_use_counts(
        unit,
        {
            name: values.parse_integer("Uses", count_text, 0, limits.MAX_ROUND_NUMBER)
            for name, count_text in use_count_texts.items()
        },
    )


def set_power_use_counts(unit: Unit, use_counts: dict[str, int]) -> None:
    """Store `use_counts` on `unit`, dropping zero counts and powers that it lacks or can use without limit."""
    limited_power_names = {power.name for power in unit.stats.powers if power.uses}
    unit.power_use_counts = tuple(
        sorted((name, use_count) for name, use_count in use_counts.items() if use_count and name in limited_power_names)
    )


def format_power_use_counts(use_counts: tuple[tuple[str, int], ...]) -> str:
    return "; ".join(f"{name} x{use_count}" for name, use_count in use_counts)


def _split_entries(text: str) -> list[str]:
    return [entry.strip() for entry in values.normalize_text(text).split(";") if entry.strip()]


def apply_scalar_columns(unit: Unit, unit_input: UnitInput) -> None:
    """Set each boolean, count or short text field of `unit` whose column has a value in `unit_input`."""
    for unit_field in SCALAR_FIELDS:
        (column,) = get_field_columns(unit_field)
        if text := unit_input.get(column.name):
            setattr(unit, unit_field.name, _parse_scalar(unit_field.type, column, text))


def _parse_scalar(field_type: object, column: CsvColumn, text: str) -> object:
    if field_type is bool:
        return parse_boolean(column.name, text)
    if field_type in (str, str | None):
        return name_matching.sanitize_text(column.name, text, column.max_value)
    return values.parse_integer(column.name, text, 0, column.max_value)
