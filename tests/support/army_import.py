"""Helpers that import an army through the rules layer, without the bot."""

from rules.armies.army_file.loader import parse_army_file
from rules.army_import import import_army
from tests.support.battle_factory import build_battle


def import_parsed_units(data, side="Horde"):
    return import_army(build_battle(), parse_army_file(data if isinstance(data, bytes) else data.encode()), side)


def import_units(data, side="Horde"):
    return [parsed_unit.unit for parsed_unit in import_parsed_units(data, side)]


def collect_import_diagnostics(data):
    """Import `data` and return the text of all its units' diagnostics as one string."""
    return " ".join(
        diagnostic.text for parsed_unit in import_parsed_units(data) for diagnostic in parsed_unit.diagnostics
    )
