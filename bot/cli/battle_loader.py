"""Builds a battle from a scenario or army file and command-line options."""

import secrets
import sys
from pathlib import Path

from bot.examples import EXAMPLES
from rules.armies.army_file import loader
from rules.army_import import ImportResult
from rules.battle import Battle
from rules.combat.ranks import get_oversized_unit_ids
from rules.errors import UserError, quote_input
from rules.model import limits
from rules.scenario.importer import set_up_battle
from rules.scenario.reader import parse_content


def load_battle(
    path: Path, method: str | None, rule_settings: list[str], seed: int | None, layout: str | None
) -> Battle:
    """Return a battle built from the file or example name `path`, printing parse diagnostics to stderr.

    `rule_settings` are NAME=VALUE house rules. The options override a scenario's own. A `seed` of None selects a
    random one.
    """
    if malformed_setting := next((setting for setting in rule_settings if "=" not in setting), None):
        raise UserError(f"Write a rule as NAME=VALUE, like morale=off, not {quote_input(malformed_setting)}.")
    settings = dict(setting.split("=", 1) for setting in rule_settings) | ({"method": method} if method else {})
    example = None if path.is_file() else EXAMPLES.get(str(path))
    source = example.scenario if example else parse_content(_read_army_file(path))
    battle, result = set_up_battle(str(secrets.randbelow(10**6) if seed is None else seed), source, settings, layout)
    result.raise_for_failed_lines()
    house_rules = battle.rules
    warnings = [f"{diagnostic.kind.capitalize()}: {diagnostic.text}." for diagnostic in result.diagnostics]
    warnings += [] if example else _format_remarks(result)
    warnings += [f"The rule {name} has no effect under {house_rules.method}." for name in house_rules.ineffective_rules]
    if get_oversized_unit_ids(battle) and not house_rules.ranks:
        warnings.append("Units this big often end a battle in one round. Try --rule ranks=on.")
    if battle.is_decided:
        raise UserError("A fight needs units on two sides. Give the file a Side column.")
    for warning in warnings:
        print(warning, file=sys.stderr)
    return battle


def _format_remarks(result: ImportResult) -> list[str]:
    """Return what a review of `result` would say of each unit and line, and the values that were assumed."""
    remarks = []
    for imported_unit in result.units:
        diagnostics = [diagnostic for diagnostic in imported_unit.parsed_unit.diagnostics if diagnostic.kind != "read"]
        texts = [f"{diagnostic.kind} {diagnostic.text}" for diagnostic in diagnostics]
        texts += [
            f"note {quote_input(note)}" for note in imported_unit.notes if quote_input(note) not in "".join(texts)
        ]
        remarks += [f"{imported_unit.parsed_unit.unit.name}: {'; '.join(texts)}."] if texts else []
    remarks += [f"Row {line.number}, {quote_input(line.text)}: {line.reason}" for line in result.unused_lines]
    remarks += [
        f"Row {row.number}, {quote_input(row.text)}: It is hidden, so it is left out." for row in result.hidden_rows
    ]
    return remarks


def _read_army_file(path: Path) -> bytes:
    try:
        loader.validate_file_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. The examples are {', '.join(EXAMPLES)}.") from None
