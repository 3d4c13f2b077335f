"""Battlefield layout parsing: a preset name, or rows separated by slashes and places by commas."""

import re
from dataclasses import replace
from itertools import groupby
from typing import cast, get_args

from rules.battle import Battle
from rules.dice.notation import normalize_punctuation
from rules.errors import UserError, quote_input, validate_range
from rules.model import limits, name_matching
from rules.model.battlefield import Battlefield, Place, Terrain

DEFAULT_NARROW_WIDTH = 6
# Preset name -> (layout, goal place, round by which the goal must be held).
LAYOUT_PRESETS = {
    "open": ("North Left, North, North Right / Left, Centre, Right / South Left, South, South Right", "Centre", 8),
    "pass": ("North Valley / Cliffs, Pass (narrow 20), Heights (hill) / South Valley", "Pass", 8),
    "bridge": (
        "North Woods, North Bank, North Meadow / Ford (narrow 12), River, Bridge"
        " / South Meadow, South Bank, South Woods",
        "Bridge",
        10,
    ),
    "siege": ("Camp / Woods, Road, Ridge / West Wall, Gate, East Wall / Courtyard", "Courtyard", 12),
}
_TERRAIN_REGEXES: dict[Terrain, str] = {
    "open": "open|clear|plain",
    "woods": "woods?|woodland|forest|trees",
    "hill": "hills?|ridge",
    "walls": "walls?|towers?|ramparts?|battlements",
    "narrow": "narrows?|gates?|gatehouse|bridge|drawbridge|ford|pass",
    "impassable": "impassable|river|cliffs?|lake",
}
_PLACE_PATTERN = re.compile(r"([^()\[\]]*?) ?(?:[(\[]([^()\[\]]*)[)\]])?")
_LAYOUT_HINT = "Write it like Camp / Woods, Road, Ridge (hill) / Gate (narrow 6), or choose a preset"


def parse_layout(text: str) -> Battlefield:
    if preset := LAYOUT_PRESETS.get(name_matching.fold_name(text)):
        layout, goal, goal_round = preset
        return replace(parse_layout(layout), goal=goal, goal_round=goal_round)
    rows = [name_matching.split_list(row) for row in re.split(r"[/|\n／]", text[: limits.MAX_CELL_LENGTH])]
    rows = [row for row in rows if row]
    if sum(map(len, rows)) < 2:
        raise UserError(
            f"A field needs two places or more, and {quote_input(text)} is no preset. "
            f"{_LAYOUT_HINT}: {', '.join(LAYOUT_PRESETS)}."
        )
    validate_range("A field's rows", len(rows), 1, limits.MAX_BATTLEFIELD_ROWS)
    validate_range("The places in a row", max(map(len, rows)), 1, limits.MAX_BATTLEFIELD_ROWS)
    battlefield = Battlefield(tuple(tuple(map(_parse_place, row)) for row in rows))
    folded_names = [name_matching.fold_name(place.name) for row in battlefield.rows for place in row]
    if duplicate_name := next(
        (place for place in battlefield.places if folded_names.count(name_matching.fold_name(place)) > 1), None
    ):
        raise UserError(
            f"There are two places called {quote_input(duplicate_name)}. "
            f"Give each its own name, such as West {duplicate_name}."
        )
    if all(place.terrain == "impassable" for place in battlefield.places.values()):
        raise UserError("Every place there is impassable. Write (open) after one that troops can stand in.")
    return battlefield


def _parse_place(text: str) -> Place:
    if not (match := _PLACE_PATTERN.fullmatch(" ".join(text.split()))):
        raise UserError(
            f"I cannot read {quote_input(text)} as a place. Its terrain goes in brackets, like Ridge (hill)."
        )
    name, terrain_text = (
        name_matching.sanitize_text("A place's name", match[1]),
        normalize_punctuation(match[2] or "").lower().strip(),
    )
    if not terrain_text:
        return _build_place(name, _infer_terrain(name.lower()) or "open", None)
    word, width = re.fullmatch(r"(.*?) ?(\d{1,7})?", terrain_text).groups()  # type: ignore[union-attr]
    terrain = _infer_terrain(word) or cast(
        Terrain, name_matching.resolve_name("terrain", word or "narrow", get_args(Terrain))
    )
    if width and terrain != "narrow":
        raise UserError(f"Only a narrow place takes a number, and {name} is {terrain}.")
    return _build_place(
        name, terrain, validate_range("A narrow place's width", int(width), 1, limits.MAX_FIGURES) if width else None
    )


def _build_place(name: str, terrain: Terrain, width: int | None) -> Place:
    """Return a place. Only narrow terrain has a `width`, which defaults to DEFAULT_NARROW_WIDTH."""
    return Place(name, terrain, width or DEFAULT_NARROW_WIDTH if terrain == "narrow" else None)


def _infer_terrain(name: str) -> Terrain | None:
    """Return the terrain implied by the last word of `name`, or None.

    River Bank is not a river, and Forest Gate is a gate.
    """
    words = [
        word
        for word in re.findall(r"[a-z]+", name.partition(" of ")[0])
        if word not in ("north", "south", "east", "west")
    ]
    return next(
        (terrain for terrain, regex in _TERRAIN_REGEXES.items() if words and re.fullmatch(regex, words[-1])), None
    )


def format_layout(battlefield: Battlefield) -> str:
    """Return text that `parse_layout` parses to the same places."""

    def format_place(place: Place) -> str:
        return place.name if _parse_place(place.name) == place else f"{place.name} ({place.terrain_text})"

    return " / ".join(", ".join(map(format_place, row)) for row in battlefield.rows)


def resolve_place_name(battle: Battle, query: str) -> str:
    """Return the name of the place that `query` matches.

    Raise UserError if none does or `battle` has no battlefield.
    """
    if not battle.field:
        raise UserError("This battle has no field, and so no places. The GM can lay one out with /battle field.")
    return name_matching.resolve_name("place", query, battle.field.places)


def resolve_route(battle: Battle, query: str) -> tuple[str, ...]:
    """Return the places in the comma-separated `query`, without consecutive duplicates.

    Raise UserError as `resolve_place_name` does, or if there are more than `limits.MAX_ROUTE_LENGTH`.
    """
    names = (resolve_place_name(battle, item) for item in name_matching.split_list(query) or [query])
    route = tuple(name for name, _ in groupby(names))
    validate_range("The places in a route", len(route), 1, limits.MAX_ROUTE_LENGTH)
    return route
