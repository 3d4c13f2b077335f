"""Detects and parses a scenario file. Every key is validated, and an unknown one is an error."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from rules.armies import secrecy_marks
from rules.armies.army_file import loader
from rules.armies.army_file.results import ParsedArmy, ParsedRow
from rules.armies.army_file.table_cells import parse_table_row
from rules.battle import Battle
from rules.errors import UserError, quote_input
from rules.model import limits, name_matching
from rules.model.battlefield import Battlefield
from rules.model.house_rules import HouseRules
from rules.model.unit import CSV_COLUMNS
from rules.parsing.battlefield_layout import resolve_place_name
from rules.parsing.values import parse_integer
from rules.placement import set_field

MAX_STORY_LENGTH = 1_500
_TOP_LEVEL_KEYS = ("name", "story", "rules", "field", "units")
_FIELD_KEYS = ("layout", "goal", "by", "holders")
_LIST_SEPARATORS = {"traits": ", ", "powers": ", ", "modifiers": "; ", "special": "; "}  # these keys may hold arrays

# `[rules]` alone is also how a list names a side, so a scenario must have an assignment too.
_SECTION_PATTERN = re.compile(
    r"^[ \t]*+(?:\[{1,2} ?(?:units?|rules|field) ?\]|units[ \t]*+=[ \t]*+\[|(?:name|story)[ \t]*+=[ \t]*+[\"'“])",
    re.IGNORECASE | re.MULTILINE,
)
_ASSIGNMENT_PATTERN = re.compile(r"^[ \t]*+[\"']?(?:name|units|layout)[\"']?[ \t]*+=", re.IGNORECASE | re.MULTILINE)
_UNIT_HEADER_PATTERN = re.compile(r"\s*\[\[\s*units\s*\]\]")
_COMMENT_PATTERN = re.compile(r"""^(?:[^"'#\n]|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')*+#(.*)""", re.MULTILINE)
_CODE_BLOCK_PATTERN = re.compile(r"\s*+```\w*+(.*)```\s*", re.DOTALL)

type _Table = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Scenario:
    """A parsed scenario file. Its rounds count from the round in which it is imported."""

    name: str  # empty if the file has none
    story: str
    rules: HouseRules
    battlefield: Battlefield | None
    holders: dict[str, str]  # place -> side, as written
    army: ParsedArmy


def parse_content(content: str | bytes) -> Scenario | ParsedArmy:
    """Parse the paste or file `content` as a scenario if it resembles one, and otherwise as an army."""
    if text := find_scenario_text(content):
        return parse_scenario(text)
    return loader.parse_army_text(content) if isinstance(content, str) else loader.parse_army_file(content)


def find_scenario_text(content: str | bytes) -> str | None:
    """Return `content` as text if it resembles a scenario, valid or not, and otherwise None."""
    text = content if isinstance(content, str) else loader.decode_text(content)
    text = re.sub(r"\r\n?", "\n", text or "").lstrip("\ufeff").rstrip("\x1a")
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # from a web page; TOML does not treat it as whitespace
    if code_block := _CODE_BLOCK_PATTERN.fullmatch(text):
        text = code_block[1]
    return text if _SECTION_PATTERN.search(text) and _ASSIGNMENT_PATTERN.search(text) else None


def parse_scenario(text: str) -> Scenario:
    """Parse the TOML document `text`. Raise UserError for invalid syntax, an unknown key or an invalid setting.

    An invalid unit is reported in its row's `error`, as in any army file.
    """
    document = _validate_table(_load_toml(text), "the scenario", _TOP_LEVEL_KEYS)
    name, story = (_format_scalar(key, document.get(key, "")).strip() for key in ("name", "story"))
    if len(story) > MAX_STORY_LENGTH:
        raise UserError(f"story may have {MAX_STORY_LENGTH:,} characters at most, and that one has {len(story):,}.")
    settings = _validate_table(document.get("rules", {}), "[rules]")
    return Scenario(
        name and name_matching.sanitize_text("A scenario's name", name),
        "\n".join("".join(filter(str.isprintable, line.expandtabs(1))) for line in story.splitlines()),
        HouseRules().apply_settings(**{key: _format_scalar(key, value) for key, value in settings.items()}),
        *_parse_field(_validate_table(document.get("field", {}), "[field]", _FIELD_KEYS)),
        _parse_units(document.get("units"), text),
    )


def _load_toml(text: str) -> _Table:
    try:
        return tomllib.loads(text, parse_float=str)
    except tomllib.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1]
        raise UserError(
            f"Line {error.lineno:,} of the scenario, {quote_input(line)}, is not valid TOML: "
            f'{quote_input(error.msg)}. Write each key once, with text in straight quotes, like hd = "1+1".'
        ) from None
    except RecursionError, ValueError:
        raise UserError("The scenario has a value that is too long or too deeply nested.") from None


def _validate_table(value: object, label: str, allowed_keys: Collection[str] | None = None) -> _Table:
    """Return `value`. Raise a UserError that names `label` unless it is a table with only `allowed_keys`, if given."""
    if not isinstance(value, dict):
        raise UserError(f"In a scenario, {label} is a heading with a key = value on each line below it.")
    for key in value:
        if allowed_keys is not None and key not in allowed_keys:
            matches = get_close_matches(key[:60].lower(), allowed_keys, n=1, cutoff=0.7)
            hint = f"Did you mean {matches[0]}?" if matches else f"Choose from: {', '.join(allowed_keys)}."
            raise UserError(f"There is no key {quote_input(key)} in {label}. {hint}")
    return value


def _format_scalar(key: str, value: object) -> str:
    """Return the string, number or boolean `value` of `key` as the text that a CSV cell would hold."""
    match value:
        case bool():
            return "yes" if value else "no"
        case str():
            return value
        case int() if value.bit_length() < 64:
            return str(value)
    raise UserError(f"{quote_input(key)} takes text in quotes, a number, true or false.")


def _parse_field(table: _Table) -> tuple[Battlefield | None, dict[str, str]]:
    """Return the battlefield that `table` describes, and its holders."""
    layout, goal, by = (_format_scalar(key, table.get(key, "")).strip() for key in ("layout", "goal", "by"))
    battle = Battle(seed="")
    set_field(battle, layout, goal, parse_integer("by", by, 1, limits.MAX_ROUND_NUMBER) if by else None)
    holders = _validate_table(table.get("holders", {}), "[field.holders]")
    if holders and not battle.field:
        raise UserError("[field.holders] names places, so [field] needs a layout.")
    return battle.field, {
        resolve_place_name(battle, place): _format_scalar(place, side) for place, side in holders.items()
    }


def _parse_units(tables: object, text: str) -> ParsedArmy:
    """Return a row for each of `tables`, numbered by the line of its header in `text` if each has one."""
    if not isinstance(tables, list) or not tables:
        raise UserError("A scenario needs units. Start each with a line that says [[units]], in double brackets.")
    if len(tables) > limits.MAX_UNITS:
        raise UserError(f"A battle holds {limits.MAX_UNITS} units at most, and that scenario has {len(tables):,}.")
    numbers = [number for number, line in enumerate(text.split("\n"), 1) if _UNIT_HEADER_PATTERN.match(line)]
    if len(numbers) != len(tables):
        numbers = list(range(1, len(tables) + 1))
    rows = [_parse_unit(number, table) for number, table in zip(numbers, tables, strict=True)]
    if any("side" in row.unit_input for row in rows):  # In a table, a blank side would be that of the row above.
        for row in rows:
            if "side" not in row.unit_input:
                row.error = "It has no side, and other units have one."
    army = ParsedArmy(rows)
    if comment := next(filter(secrecy_marks.has_mark, _COMMENT_PATTERN.findall(text)), None):
        army.add_guess(f"a comment such as {quote_input(comment)} hides nothing, unlike hidden = true")
    return army


def _parse_unit(number: int, table: object) -> ParsedRow:
    name = table.get("name") if isinstance(table, dict) else None
    label = f"the unit {quote_input(name)}" if isinstance(name, str) else "[[units]]"
    cells = {
        key: text
        for key, value in _validate_table(table, label, CSV_COLUMNS).items()
        if (text := _format_cell(key, value).strip())
    }
    row_text = ", ".join(cells.values())
    row = parse_table_row(number, cells)
    row.text = row_text
    return row


def _format_cell(key: str, value: object) -> str:
    if isinstance(value, list) and key in _LIST_SEPARATORS:
        return _LIST_SEPARATORS[key].join(_format_scalar(key, item) for item in value)
    return _format_scalar(key, value)
