"""Normalization and inexact matching of names that users type."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol

lazy from rapidfuzz import process, utils

from rules.errors import UserError, quote_input
from rules.model import limits

# Control characters, and invisible ones that reorder or pad text. Joiners stay: emoji and some scripts need them.
_INVISIBLE_PATTERN = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u061c\u115f\u1160\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\u2800\u3164\ufeff\uffa0"
    "\ud800-\udfff]"
)
MAX_LISTED_NAMES = 10


class _HasName(Protocol):
    name: str


def sanitize_text(label: str, user_input: str, max_length: int = limits.MAX_NAME_LENGTH) -> str:
    """Return `user_input` without invisible characters or extra whitespace.

    Raise a `UserError` that names `label` if the result is empty or longer than `max_length`.
    """
    text = " ".join(_INVISIBLE_PATTERN.sub("", " ".join(unicodedata.normalize("NFC", user_input).split())).split())
    if not text:
        raise UserError(f"{label} cannot be blank.")
    if len(text) > max_length:
        raise UserError(f"{label} may have {max_length} characters at most, and {quote_input(text)} has {len(text)}.")
    return text


@lru_cache(maxsize=2048)
def fold_name(name: str) -> str:
    """Return a comparison key for `name` that ignores case, spacing and Unicode variants."""
    return " ".join(
        _INVISIBLE_PATTERN.sub(" ", unicodedata.normalize("NFKC", name)).casefold().replace("’", "'").split()
    )


def split_list(text: str) -> list[str]:
    """Return the non-blank items of the comma-separated `text`."""
    return [item for part in re.split(r"[,;，、]", text) if (item := part.strip())]


def list_matches(query: str, names: Iterable[str]) -> list[str]:
    """Return the `names` that equal `query` after folding or, if there are none, those that start with it."""
    folded_query = fold_name(query)
    prefix_matches = {name: folded for name in names if (folded := fold_name(name)).startswith(folded_query)}
    return [name for name, folded in prefix_matches.items() if folded == folded_query] or list(prefix_matches)


def resolve_name(label: str, query: str, names: Iterable[str]) -> str:
    """Return the only one of `names` that `query` matches, or raise a `UserError` with suggestions.

    `label` is the noun for the error message, such as "unit".
    """
    candidates = list(names)
    matches = list_matches(query, candidates)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise UserError(f"{quote_input(query)} could be {format_list(matches, 'or')}. Which {label} do you mean?")
    suggestions = list_similar_names(query, candidates) or candidates
    raise UserError(
        f"There is no {label} called {quote_input(query)}."
        + (f" Try {format_list(suggestions, 'or')}." if suggestions else "")
    )


def find_by_name[Named: _HasName](label: str, query: str, items: Iterable[Named]) -> Named:
    """Return the one of `items` whose name `query` matches. Raise a `UserError` as `resolve_name` does."""
    by_name = {item.name: item for item in items}
    return by_name[resolve_name(label, query, by_name)]


def list_similar_names(query: str, names: list[str]) -> list[str]:
    """Return up to five of `names` that are fuzzy matches for `query`, best first."""
    matches = process.extract(query[:100], names, processor=utils.default_process, limit=5, score_cutoff=72)
    return [name for name, _, _ in matches]


def list_completions(query: str, names: Iterable[str]) -> list[str]:
    """Return the `names` that start with `query`, followed by those that contain it."""
    folded_query = fold_name(query)
    match_indexes = {name: fold_name(name).find(folded_query) for name in names}
    return sorted(
        (name for name, index in match_indexes.items() if index >= 0), key=lambda name: match_indexes[name] > 0
    )


def complete_list(query: str, names: Iterable[str], *, allow_repeats: bool = False) -> list[str]:
    """Return the completions of `query` as one of `names`, or else of its last item. An exact match comes first."""
    candidates, head = list(names), ""
    if not list_completions(query, candidates) and (items := split_list(f"{query}."))[1:]:
        *previous_items, query = items
        query, head = query.removesuffix("."), "".join(f"{item}, " for item in previous_items)
        used_names = set() if allow_repeats else set(map(fold_name, previous_items))
        candidates = [name for name in candidates if fold_name(name) not in used_names]
    completions = sorted(list_completions(query, candidates), key=lambda name: fold_name(name) != fold_name(query))
    return [head + name for name in completions]


def format_list(names: Iterable[str], conjunction: str = "and") -> str:
    """Join `names` as "a, b and c", abbreviating a list longer than `MAX_LISTED_NAMES`."""
    items = list(names)
    if len(items) > MAX_LISTED_NAMES:
        items[MAX_LISTED_NAMES - 1 :] = [f"{len(items) - MAX_LISTED_NAMES + 1} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
