"""CSV export of a battle view. A GM's export imports as the same units."""

import csv
import io
import re

from rules.armies.state_columns import format_incapacitated, format_power_use_counts
from rules.armies.stats_lookup import EXPLICIT_STATS_SOURCE
from rules.fog.battle_view import BattleView, UnitView
from rules.model.field_metadata import get_field_columns, get_field_visibility
from rules.model.unit import CSV_COLUMNS, UNIT_FIELDS
from rules.parsing.stats import format_stats
from rules.parsing.values import format_hp_histogram

_LEADING_COLUMNS = (  # The manual documents these columns in this order.
    *("name", "side", "count", "starting", "status", "ac", "hd", "hp", "hp_left", "attack", "damage", "missile"),
    "morale",
)
EXPORTED_COLUMNS = list(
    dict.fromkeys([*_LEADING_COLUMNS, *(name for name, column in CSV_COLUMNS.items() if column.is_exported)])
)
_INTEGER_PATTERN = re.compile(r"-?[1-9]\d{0,14}|0")
_MONTH_REGEX = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# Text that a spreadsheet would evaluate as a formula, or convert to a date, time, amount or boolean.
_AUTO_CONVERTED_PATTERN = re.compile(
    rf"[-=+@'#].*|true|false|(?=.*\d)(?:[\d\s.,:/%$€£()-]|e\+?\d|[ap]m\b|{_MONTH_REGEX}\b)+", re.IGNORECASE
)


def export_csv(battle: BattleView) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerow(EXPORTED_COLUMNS)
    for unit in battle.units.values():
        row = build_row(unit, battle)
        cells = ["" if row.get(column) is None else _escape_cell(str(row[column])) for column in EXPORTED_COLUMNS]
        # LibreOffice may also split a cell at a semicolon that is not in quotes.
        csv.writer(buffer, quoting=csv.QUOTE_ALL if ";" in "".join(cells) else csv.QUOTE_MINIMAL).writerow(cells)
    return buffer.getvalue().encode("utf-8-sig")  # Excel needs the byte order mark to read UTF-8.


def _escape_cell(cell: str) -> str:
    """Prefix `cell` with an apostrophe if a spreadsheet would otherwise evaluate or convert it."""
    return f"'{cell}" if _AUTO_CONVERTED_PATTERN.fullmatch(cell) and not _INTEGER_PATTERN.fullmatch(cell) else cell


def unescape_cell(cell: str) -> str:
    """Remove the leading apostrophe that `_escape_cell` adds."""
    return cell[1:] if cell.startswith("'") and _AUTO_CONVERTED_PATTERN.fullmatch(cell[1:]) else cell


def build_row(unit: UnitView, battle: BattleView) -> dict[str, object]:
    """Return the cell values of `unit` by column name, limited to the fields that the viewer may see."""
    row: dict[str, object] = {}
    for unit_field in UNIT_FIELDS:
        column_name = next((column.name for column in get_field_columns(unit_field) if column.is_exported), None)
        if column_name and get_field_visibility(unit_field) <= unit.level:
            value = getattr(unit, unit_field.name)
            is_omitted = value == unit_field.default and column_name not in ("status", "marks")
            row[column_name] = None if is_omitted else "yes" if value is True else value
    row |= {  # These columns need formatting, so they replace the raw field values.
        "hp_left": unit.hp_left,
        "behind": battle.get_unit_name(unit.screen_id),
        "joined": battle.get_unit_name(unit.group_id),
        "modifiers": "; ".join(map(str, unit.modifiers)),
        "used": format_power_use_counts(unit.power_use_counts),
        "struck_down": format_incapacitated(unit.incapacitated),
    }
    if unit.stats and unit.hp_histogram is not None:
        wounds = format_hp_histogram(
            tuple(histogram_row for histogram_row in unit.hp_histogram if histogram_row[0] < unit.stats.hp)
        )
        row |= {**format_stats(unit.stats), "wounds": wounds, "stats": EXPLICIT_STATS_SOURCE}
        if re.fullmatch(r"\d+[-/]\d+", hd := str(unit.stats.hd)):
            row["hd"] = f"{hd} HD"  # Avoids date conversion, and is easier to edit than an escaped cell.
    return row
