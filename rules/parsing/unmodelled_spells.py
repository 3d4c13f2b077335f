"""Spells whose effects are left to the GM. The table lists B/X's, to tell them from misspellings and to count slots."""

from functools import cache

lazy from rapidfuzz import fuzz, process

from rules.data import load_table_rows
from rules.model.power import MAX_REACH, Power

_MIN_MISSPELLING_SIMILARITY = 78  # percent


@cache
def list_unmodelled_spell_names() -> list[str]:
    return [row["name"] for row in load_table_rows("unmodelled_spells")]


@cache
def get_unmodelled_spell_levels(spell_list: str) -> dict[str, int]:
    """Return the spell level of each unmodelled spell in `spell_list`, by spell name."""
    return {row["name"]: int(row[spell_list]) for row in load_table_rows("unmodelled_spells") if row[spell_list]}


def build_unmodelled_spell(name: str) -> Power:
    """Return a spell with one use and no effect. Its reach is unlimited, because the GM rules on range too."""
    return Power(name=name, effect="ruling", kinds=("magic",), is_spell=True, reach=MAX_REACH, uses=1)


def find_correction(text: str, known_names: list[str]) -> str | None:
    """Return the one of `known_names` that `text` misspells, or the two that it joins without a comma, or None."""
    for name in known_names:
        if text.startswith(f"{name} ") and (remainder := text.removeprefix(f"{name} ")) in known_names:
            return f"{name}, {remainder}"
    match = process.extractOne(text, known_names, scorer=fuzz.ratio, score_cutoff=_MIN_MISSPELLING_SIMILARITY)
    return match[0] if match else None
