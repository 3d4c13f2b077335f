"""Gives distinct names to units that are added together, without a public name revealing a hidden unit."""

from itertools import count

from rules.armies.unit_builder import ParsedUnit
from rules.battle import Battle
from rules.errors import quote_input
from rules.model import limits
from rules.model.name_matching import fold_name
from rules.model.unit import Unit
from rules.parsing.stats import Diagnostic


def rename_duplicates(battle: Battle, parsed_units: list[ParsedUnit]) -> None:
    """Rename each of `parsed_units` that shares its name with another, or with a unit of `battle`.

    A name that two sides use gains the side, and any other a number. Public units are named as if no hidden unit
    existed, so one may still conflict with a hidden unit of `battle`, which `register_unit` then rejects.
    """
    original_names = [parsed_unit.unit.name for parsed_unit in parsed_units]
    public_units = [parsed_unit for parsed_unit in parsed_units if not parsed_unit.unit.is_reserve]
    hidden_units = [parsed_unit for parsed_unit in parsed_units if parsed_unit.unit.is_reserve]
    _rename_group(public_units, [unit for unit in battle.units if not unit.is_reserve])
    _rename_group(hidden_units, [*battle.units, *(parsed_unit.unit for parsed_unit in public_units)])
    existing_names = {(fold_name(unit.side), fold_name(unit.name)) for unit in battle.units}
    new_names: dict[tuple[str, str], str] = {}
    for parsed_unit, name in zip(parsed_units, original_names, strict=True):
        key = fold_name(parsed_unit.unit.side), fold_name(name)
        new_names.setdefault(key, parsed_unit.unit.name)
        if parsed_unit.unit.name != name and key in existing_names:  # The army may have been added twice.
            parsed_unit.diagnostics.append(Diagnostic("caution", f"its side already has {quote_input(name)}"))
        elif parsed_unit.unit.name != name:
            parsed_unit.diagnostics.append(Diagnostic("assumed", f"this name, as {quote_input(name)} is used twice"))
    for parsed_unit in parsed_units:
        side = fold_name(parsed_unit.unit.side)
        group_name, screen_name = parsed_unit.group_name, parsed_unit.screen_name
        parsed_unit.group_name = new_names.get((side, fold_name(group_name or "")), group_name)
        parsed_unit.screen_name = new_names.get((side, fold_name(screen_name or "")), screen_name)


def _rename_group(parsed_units: list[ParsedUnit], named_units: list[Unit]) -> None:
    """Rename `parsed_units` so that they differ from each other and from `named_units`."""
    units = [parsed_unit.unit for parsed_unit in parsed_units]
    sides_by_name: dict[str, set[str]] = {}
    for unit in (*named_units, *units):
        sides_by_name.setdefault(fold_name(unit.name), set()).add(fold_name(unit.side))
    used_names = {fold_name(unit.name) for unit in named_units}
    for unit in units:
        original_key, stem = fold_name(unit.name), unit.name
        if len(sides_by_name[original_key]) > 1 and len(f"{unit.side} {stem}") <= limits.MAX_NAME_LENGTH:
            stem = f"{unit.side} {stem}".strip()
        for number in count(1):
            name = stem if number == 1 else f"{stem[: limits.MAX_NAME_LENGTH - 5].rstrip()} {number}"
            key = fold_name(name)
            if key not in used_names and (key == original_key or key not in sides_by_name):
                break
        unit.name = name
        used_names.add(key)
