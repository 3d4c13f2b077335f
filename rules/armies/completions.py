"""Autocomplete suggestions for classes, and for lists of powers or traits."""

import re
from collections.abc import Iterable
from functools import cache

from rules.armies import characters
from rules.combat.traits import TRAIT_CLASSES
from rules.model import name_matching
from rules.parsing.power_terms import DAMAGE_TYPES
from rules.parsing.powers import list_known_names

_SUGGESTED_NUMBERS = ("1", "2", "3")


def suggest_classes(query: str) -> list[str]:
    """Return each class and level that starts with or spells `query`. An empty `query` returns nothing."""
    exact_match = characters.match_character(query)
    prefix = name_matching.fold_name(query).replace("magic u", "magic-u")
    return [
        label
        for label, character in _list_class_levels()
        if character == exact_match or (prefix and label.lower().startswith(prefix))
    ]


@cache
def _list_class_levels() -> list[tuple[str, characters.Character]]:
    """Return a label and a `Character` for every level of every class."""
    return [
        (f"{class_name.capitalize()} {level}", characters.Character(class_name, level))
        for class_name in characters.CLASSES
        for level in range(1, characters.get_max_level(class_name) + 1)
    ]


def suggest_powers(query: str) -> list[str]:
    return _complete_last_entry(query, list_known_names())


def suggest_traits(query: str) -> list[str]:
    """Return completions for the last trait in `query`.

    A trait that takes a damage type or a number is suggested with every such argument once a prefix is typed, and
    otherwise with the first.
    """
    has_prefix = bool(re.split("[,;]", query)[-1].strip())
    options = []
    for name, trait in TRAIT_CLASSES.items():
        arguments = {"a number": _SUGGESTED_NUMBERS, "kinds": DAMAGE_TYPES}.get(trait.argument_type)
        options += (
            [f"{name} {argument}" for argument in arguments[: None if has_prefix else 1]] if arguments else [name]
        )
    return _complete_last_entry(query, options)


def _complete_last_entry(query: str, options: Iterable[str]) -> list[str]:
    """Return `query` with its last entry replaced by each matching option.

    Each result includes the earlier entries, because a selected suggestion replaces the whole input.
    """
    last_entry = re.split("[,;]", query)[-1]
    preceding_text = query.removesuffix(last_entry).strip()
    existing_entries = {name_matching.fold_name(entry) for entry in re.split("[,;]", preceding_text)}
    options_by_label = {option.replace("-", " "): option for option in options if option not in existing_entries}
    return [
        f"{preceding_text} {options_by_label[label]}".strip()
        for label in name_matching.list_completions(last_entry.replace("-", " "), options_by_label)
    ]
