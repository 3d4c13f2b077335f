"""Parses and formats traits. Units store them in canonical form: `hero`, `immune cold fire`, `regenerates 3`."""

import re
from collections.abc import Iterable
from typing import get_args

from rules.combat.traits import TRAIT_CLASSES
from rules.combat.traits.defensive import EFFECTS_BY_IMMUNITY
from rules.errors import UserError, quote_input
from rules.model import limits, name_matching
from rules.model.damage_types import DamageType
from rules.parsing.values import is_none_keyword, normalize_text, parse_integer

_DAMAGE_TYPES = get_args(DamageType)
_TRAIT_ALIASES = {alias: name for name, trait in TRAIT_CLASSES.items() for alias in trait.aliases} | {
    "immunity": "immune",
    "resistant": "resists",
    "resistance": "resists",
}
_HYPHENATED_NAME_PATTERN = re.compile(
    "|".join(rf"\b{name.replace('-', '[ _-]')}\b" for name in (*TRAIT_CLASSES, *_TRAIT_ALIASES) if "-" in name)
)
_STOP_WORD_PATTERN = re.compile(r"\b(?:and|or|to|from|by|vs|hp|(?:a|per|each) round)\b|/round")


def parse_traits(text: str) -> tuple[str, ...]:
    """Parse a list of traits and return them in canonical form, sorted."""
    if is_none_keyword(text):
        return ()
    normalized = _HYPHENATED_NAME_PATTERN.sub(lambda match: re.sub("[ _]", "-", match[0]), normalize_text(text))
    normalized = _STOP_WORD_PATTERN.sub(" ", re.sub(r"(?<=\d)(?=hp)", " ", normalized))
    words = [_TRAIT_ALIASES.get(word, word) for word in re.findall(r"[,;]|[^ ,;/:()&.]+", normalized)]
    traits = []
    while words:
        if (word := words.pop(0)) not in ",;":
            name = name_matching.resolve_name("trait", word, TRAIT_CLASSES)
            traits.append(" ".join([name, *_consume_arguments(name, words)]))
    return merge_traits(traits)


def _consume_arguments(trait_name: str, words: list[str]) -> list[str]:
    """Remove the trait's arguments (a number or damage types) from the start of `words`, and return them."""
    argument_type = TRAIT_CLASSES[trait_name].argument_type
    if argument_type == "a number":
        if not words or not re.match(r"[+-]?\d", words[0]):
            raise UserError(f"The trait {trait_name} needs a number, like {trait_name} 3.")
        return [str(parse_integer(f"The number after {trait_name}", words.pop(0), 1, limits.MAX_HIT_POINTS))]
    damage_types: list[str] = []
    valid_arguments = (*_DAMAGE_TYPES, *EFFECTS_BY_IMMUNITY) if trait_name == "immune" else _DAMAGE_TYPES
    while argument_type != "nothing" and words:
        if damage_types and words[0] == "," and words[1:] and _is_next_argument(trait_name, words[1], valid_arguments):
            del words[0]
        if words[0] not in valid_arguments:
            break
        damage_types.append(words.pop(0))
    if argument_type == "kinds" and not damage_types:
        next_word = words[0] if words and words[0] not in ",;" else ""
        options = name_matching.format_list(
            (next_word and name_matching.list_similar_names(next_word, list(valid_arguments))[:1]) or valid_arguments,
            "or",
        )
        detail = f", and {quote_input(next_word)} is not one" if next_word else ""
        raise UserError(f"The trait {trait_name} needs a kind of harm{detail}. Try {trait_name} {options}.")
    return damage_types


def _is_next_argument(trait_name: str, word: str, valid_arguments: tuple[str, ...]) -> bool:
    """Return whether `word`, after a comma, is another argument of the trait and not a new trait.

    `immune fire, cold` and `only fire, magic` are one trait each. In `immune fire, magic`, `magic` is a second trait.
    """
    return word in valid_arguments and (trait_name == "only" or word not in ("magic", "silver"))


def merge_traits(traits: Iterable[str]) -> tuple[str, ...]:
    """Return `traits` sorted, with one entry per name.

    Damage types are united; a later number replaces an earlier one.
    """
    arguments_by_name: dict[str, list[str]] = {}
    for name, *arguments in map(str.split, traits):
        if name in arguments_by_name and TRAIT_CLASSES[name].argument_type != "a number":
            # An empty list means all damage types
            arguments = arguments_by_name[name] and arguments and arguments_by_name[name] + arguments
        arguments_by_name[name] = arguments
    return tuple(sorted(" ".join([name, *sorted(set(arguments))]) for name, arguments in arguments_by_name.items()))


def format_traits(traits: tuple[str, ...]) -> str:
    """Join `traits` so that `parse_traits` returns them unchanged.

    Traits that take damage types come last, so that a trait such as `fire` is never parsed as their argument.
    """
    return ", ".join(sorted(traits, key=lambda trait: "kinds" in TRAIT_CLASSES[trait.split()[0]].argument_type))
