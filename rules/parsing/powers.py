"""The built-in table of spells and monster powers, and the parser and formatter for a unit's list of powers.

A list looks like `fireball, sleep x2; catapult: 3d6 catches 5 no save`. In the table, `level` is the minimum caster
level at which a row applies, and each class column holds the spell level for that class.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache

from rules.data import load_table_rows
from rules.dice.notation import Dice
from rules.errors import UserError, quote_input, validate_range
from rules.model import limits, name_matching
from rules.model.attack import Attack
from rules.model.damage_types import BREATH
from rules.model.power import DEFAULT_POWER_NAME, Power
from rules.parsing.power_terms import DAMAGE_TYPES, EXAMPLE_POWER, apply_terms, format_terms
from rules.parsing.unmodelled_spells import build_unmodelled_spell, find_correction, list_unmodelled_spell_names
from rules.parsing.values import is_none_keyword, normalize_text, parse_integer

type Powers = tuple[Power, ...]

MAX_CASTER_LEVEL = 50
TURN_UNDEAD = "turn undead"
SPELL_LISTS = ("cleric", "magic-user")


MAX_POWERS = 20
_OWN_KEYWORD = "own"  # precedes a complete list of terms, so no defaults are taken from the name
_RULING_KEYWORD = "ruling"  # marks an unmodelled spell, whatever its name
_POWER_ALIASES = {
    "clw": "cure light wounds",
    "csw": "cure serious wounds",
    "lightning": "lightning bolt",
    "turning": TURN_UNDEAD,
    "gaze": "petrifying gaze",
    "song": "charming song",
}
_ENTRY_PATTERN = re.compile(
    r"(?:(\d{1,4}) ?x? )?(.*?)"
    r"((?: ?x ?\d| \(|\(| \d(?!\d\W radius)| d\d| (?:at )?level\b| once| twice| no | at will).*)?"
)
_LEVEL_PATTERN = re.compile(r"(?<!\ba )(?<!per )(?<!/)\b(?:at )?level (\d+)")


@cache
def _load_power_table() -> dict[str, list[dict[str, str]]]:
    table: dict[str, list[dict[str, str]]] = {}
    for row in load_table_rows("powers"):
        table.setdefault(row["name"], []).append(row)
    return table


def list_power_names() -> list[str]:
    return list(_load_power_table())


def list_known_names() -> list[str]:
    """Return the names of the built-in powers, then those of B/X's unmodelled spells."""
    return [*list_power_names(), *list_unmodelled_spell_names()]


def get_min_caster_level(power_name: str) -> int:
    """Return the lowest level that can use the power, or 1 if it is not built in."""
    return int(_load_power_table()[power_name][0]["level"]) if power_name in _load_power_table() else 1


@lru_cache(maxsize=512)
def find_builtin_power(name: str, level: int | None = None) -> Power | None:
    """Return the built-in power `name` at caster `level`, or None if there is none.

    A `level` below the power's minimum is raised to that minimum.
    """
    if name not in _load_power_table():
        return None
    level = max(level or 1, get_min_caster_level(name))
    row = [row for row in _load_power_table()[name] if int(row["level"]) <= level][-1]
    return apply_terms(Power(name=name), row["terms"], level)


def scales_with_level(power_name: str) -> bool:
    return find_builtin_power(power_name) != find_builtin_power(power_name, MAX_CASTER_LEVEL)


def get_spell_levels(spell_list: str) -> dict[str, int]:
    """Return the spell level of each spell in `spell_list`, by spell name."""
    return {name: int(rows[0][spell_list]) for name, rows in _load_power_table().items() if rows[0][spell_list]}


def parse_powers(text: str, level: int | None = None) -> Powers:
    """Parse a list of powers for a caster of `level`. The uses of a repeated power are summed."""
    powers: dict[str, Power] = {}
    for entry in () if is_none_keyword(text) else _split_entries(text):
        power = _parse_entry(entry, level)
        if existing := powers.get(power.name):
            if replace(existing, uses=None) != replace(power, uses=None):
                raise UserError(
                    f"There are two powers called {quote_input(power.name)}. Give one of them another name."
                )
            uses = (
                existing.uses
                and power.uses
                and validate_range("Uses", existing.uses + power.uses, 1, limits.MAX_ROUND_NUMBER)
            )
            power = replace(existing, uses=uses)
        powers[power.name] = power
    return merge_powers(powers.values())


def merge_powers(*power_lists: Iterable[Power]) -> Powers:
    """Concatenate `power_lists`. A later power replaces an earlier one of the same name, at the earlier position."""
    powers = {power.name: power for power_list in power_lists for power in power_list}
    if len(powers) > MAX_POWERS:
        raise UserError(f"A unit has {MAX_POWERS} powers at most, and that makes {len(powers)}.")
    return tuple(powers.values())


def _split_entries(text: str) -> list[str]:
    """Split `text` into one entry per power. A comma separates entries, except among the terms after a colon."""
    entries: list[str] = []
    for line in re.split(r"[;\n]", text):
        in_terms = False
        for segment in filter(None, re.split(r" ?,(?!\d{3}\b) ?", normalize_text(line).strip(" ."))):
            segment = segment.removeprefix("and ")
            if ":" in segment:
                entries.append(segment)
                in_terms = True
            elif _is_known_entry(segment) and " and " in _split_name_and_terms(segment)[0]:
                entries.append(segment)
                in_terms = False
            elif in_terms and not _is_known_entry(segment):
                entries[-1] += f", {segment}"
            else:
                entries += re.split(r" (?:and|&|\+) (?!\d+\b(?! ?x? [a-z]))|/(?=[a-z]{3})(?!day|level)", segment)
                in_terms = False
    return entries


def _is_known_entry(entry: str) -> bool:
    name = _split_name_and_terms(entry)[0]
    return name not in DAMAGE_TYPES and _find_canonical_name(name) is not None


def _split_name_and_terms(entry: str) -> tuple[str, str]:
    """Return the name and terms of an `entry` that has no colon, such as `2 x sleep`, `sleep (2)` or `fireball 8d6`."""
    match = _ENTRY_PATTERN.fullmatch(entry)
    assert match
    use_count, name, terms = match.groups("")
    return name.strip(), f"x{use_count} " * bool(use_count) + re.sub(r"^ ?\(?(\d+)\)?$", r"x\1", terms)


def _find_canonical_name(text: str) -> str | None:
    """Return the known name that equals `text`, ignoring spaces, hyphens and plurals, or None.

    Aliases also match.
    """
    return _index_names_by_spelling().get(_normalize_name(text))


@cache
def _index_names_by_spelling() -> dict[str, str]:
    spellings = _POWER_ALIASES | {name: name for name in list_known_names()}
    return {_normalize_name(spelling): name for spelling, name in spellings.items()}


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name).removesuffix("s")


def _resolve_name(text: str) -> str:
    """Return the known name that `text` spells or abbreviates, or else `text` as the name of an unmodelled spell.

    Raise UserError if `text` is ambiguous, or is a misspelling of a known name.
    """
    if name := _find_canonical_name(text):
        return name
    if not re.search(r"[^\W\d_]{3}", text):
        raise _build_unknown_power_error(text)
    for names in (list_power_names(), list_unmodelled_spell_names()):
        if name_matching.list_matches(text, names):
            return name_matching.resolve_name("power", text, names)
    if correction := find_correction(text, list_known_names()):
        raise UserError(
            f"There is no power called {quote_input(text)}. Did you mean {correction}? "
            f"For a spell of your own, write {quote_input(f'{text}: ruling')}."
        )
    return name_matching.sanitize_text("A power's name", text)


def _build_unknown_power_error(name: str) -> UserError:
    return UserError(f"The bot has no rules for {quote_input(name)}. Write a power of your own like {EXAMPLE_POWER}.")


def _parse_unmodelled_spell(name: str, terms: str) -> Power:
    """Return the unmodelled spell `name`. Raise UserError if `terms` has anything but its uses."""
    spell = build_unmodelled_spell(name)
    try:
        parsed = apply_terms(spell, terms, 1)
    except UserError as error:
        raise error if re.fullmatch(r" ?x ?\d+ ?", terms) else _build_unknown_power_error(name) from None
    if replace(parsed, uses=spell.uses) != spell:
        raise _build_unknown_power_error(name)
    return parsed


@lru_cache(maxsize=512)
def _parse_entry(entry: str, level: int | None) -> Power:
    if ":" in entry:
        name, _, terms = entry.partition(":")
        name = name_matching.sanitize_text("A power's name", name)
    else:
        name, terms = _split_name_and_terms(entry)
        name = _resolve_name(name or entry)
    if level_match := _LEVEL_PATTERN.search(terms):
        level, terms = parse_level(level_match[1]), terms.replace(level_match[0], "")
    first_term, _, other_terms = terms.strip().partition(" ")
    if first_term == _OWN_KEYWORD:
        return apply_terms(Power(name=name), other_terms, level or 1, verbatim=True)
    if first_term == _RULING_KEYWORD:
        return _parse_unmodelled_spell(name, other_terms)
    if ":" not in entry and name not in _load_power_table():
        return _parse_unmodelled_spell(name, terms)
    level = max(level or 1, get_min_caster_level(name))
    base = find_builtin_power(name, level)
    return apply_terms(base or _infer_power_from_name(name), terms, level, is_base_complete=base is not None)


def parse_level(text: str) -> int:
    return parse_integer("A level", text, 1, MAX_CASTER_LEVEL)


def _infer_power_from_name(name: str) -> Power:
    """Return the defaults that the `name` of a custom power implies. Its terms override them."""
    damage_types = Attack(name, None).damage_types | ({"magic"} if BREATH in name else set())
    power = Power(
        name=name, kinds=tuple(sorted(damage_type for damage_type in DAMAGE_TYPES if damage_type in damage_types))
    )
    if BREATH in name:
        return replace(power, save="breath", reach=1)
    if keyword_match := re.search(r"\b(?:gaze|song)\b", name):
        return replace(power, with_attacks="melee" if keyword_match[0] == "gaze" else "any", reach=1)
    return power


def build_breath_power(description: str, dice: Dice | None) -> Power:
    """Return the built-in breath for the damage type in `description`.

    With `dice`, it deals that damage and has unlimited uses. With None, it has a dragon's damage and uses.
    """
    damage_types = sorted(Attack(description, None).damage_types)
    power = next(
        filter(None, map(find_builtin_power, [*(f"{damage_type} {BREATH}" for damage_type in damage_types), BREATH]))
    )
    return replace(power, dice=dice, uses=None) if dice else power


def replace_with_area_attack(powers: Powers, old_power: Power | None, area: Power | None) -> Powers:
    """Replace `old_power` in `powers` with `area`, which inherits its name, damage types and reach.

    If `area` is None, remove `old_power`. If `old_power` is None, append `area`.
    """
    if area and old_power:
        damage_types = tuple(
            sorted({*old_power.kinds, *area.kinds} if old_power.name == DEFAULT_POWER_NAME else old_power.kinds)
        )
        area = replace(
            area, name=old_power.name, kinds=damage_types, reach=old_power.reach, is_spell=old_power.is_spell
        )
    return merge_powers(powers, [area]) if area else tuple(power for power in powers if power is not old_power)


def format_powers(powers: Iterable[Power], level: int | None = None) -> str:
    """Return the shortest text that `parse_powers` parses to `powers` for a caster of `level`."""
    entries = [_format_entry(power, level) for power in powers]
    return ("; " if any(":" in entry for entry in entries) else ", ").join(entries)


@lru_cache(maxsize=512)
def _format_entry(power: Power, level: int | None) -> str:
    level_terms = [f"level {power.level}"] if power.level not in (0, level or 1) else []
    for short_form in _list_short_forms(power, level, level_terms):
        with suppress(UserError):  # the short form conflicts with the defaults for this name
            if parse_powers(short_form, level) == (power,):
                return short_form
    return " ".join([f"{power.name}:", _OWN_KEYWORD, *format_terms(power), *level_terms])


def _list_short_forms(power: Power, level: int | None, level_terms: list[str]) -> list[str]:
    """Return candidate entries for `power` that omit its default terms, shortest first."""
    if power.needs_ruling:
        uses = "" if power.uses == 1 else f" x{power.uses}" if power.uses else " no limit"
        return [f"{power.name}{uses}", f"{power.name}: {_RULING_KEYWORD}{uses}"]
    builtin = find_builtin_power(power.name, level)
    default_terms = (
        {*format_terms(builtin)} if builtin else {f"reach {_infer_power_from_name(power.name).reach}", "no limit"}
    )
    terms = " ".join([*(term for term in format_terms(power) if term not in default_terms), *level_terms])
    return [
        f"{power.name} {terms}".strip() if builtin and re.fullmatch(r"(x\d+)?", terms) else f"{power.name}: {terms}"
    ]


def rescale_powers(powers: Powers, old_level: int | None, new_level: int | None) -> Powers:
    """Return `powers` for a caster whose level changes to `new_level`.

    Customized terms, such as uses, are preserved.
    """
    return powers if old_level == new_level or not powers else parse_powers(format_powers(powers, old_level), new_level)
