"""The plain marks that hide a unit, such as `(hidden)` and `arrives round 3`.

Nothing is inferred from other text. An import sends that to the review, where the GM decides.
"""

import re
from difflib import get_close_matches

from rules.armies import bestiary
from rules.errors import UserError, quote_input
from rules.model import limits
from rules.model.house_rules import parse_boolean
from rules.parsing.stat_block.parser import is_stat_block
from rules.parsing.stat_block.tokenizer import tokenize_stat_block
from rules.parsing.stats import Diagnostic, UnitInput

SECRECY_MARK_KEY = "secret"  # The `UnitInput` key for the marks found outside the unit's name and `special`.
MARK_WORDS = ("hidden", "secret", "ambush", "ambushers", "reserve", "reserves", "reinforcements")
SPOILER_MARK = "a spoiler"
SPOILER_DELIMITERS = {"||": "||", "<!--": "-->", "%%": "%%"}  # opening -> closing; the last two delimit comments

_WORD_REGEX = rf"(?<![^\W_])(?:{'|'.join(MARK_WORDS)})(?![^\W_])(?! (?:door|passage))"
_ROUND_REGEX = r"(?:round|turn|rd|rnd)\b\W{0,3}(\d{1,4})\b"
_ARRIVAL_REGEX = rf"\barriv(?:es?|ing|al):? (?:(?:in|on|at) )?{_ROUND_REGEX}"
_FILLER_REGEX = r"(?:the|all|in|on|at|until|from|and|units?|troops|forces?|groups?)\b"
_MARK_PATTERN = re.compile(f"{_WORD_REGEX}|{_ARRIVAL_REGEX}", re.IGNORECASE)
_LABEL_PATTERN = re.compile(
    rf"[\W_]*+(?:(?>{_WORD_REGEX}|{_ARRIVAL_REGEX}|{_ROUND_REGEX}|{_FILLER_REGEX})[\W_]*+)+", re.IGNORECASE
)
_ARRIVAL_PATTERN = re.compile(rf"{_ARRIVAL_REGEX}[^,;.()\[\]\n]{{0,60}}", re.IGNORECASE)
_ROUND_PATTERN = re.compile(_ROUND_REGEX, re.IGNORECASE)
_BRACKETS_PATTERN = re.compile(r' ?[(\[]([^()\[\]"]{1,200})[)\]]')
_SPOILER_PATTERN = re.compile("|".join(map(re.escape, SPOILER_DELIMITERS)))
_NOT_HIDDEN_PATTERN = re.compile(r"\b(?:not|no longer) (?:hidden|secret)\b(?=\W*$|\))", re.IGNORECASE)


def has_mark(text: str) -> bool:
    """Return whether `text` contains one of `MARK_WORDS` as a whole word, or an arrival such as `arrives round 3`."""
    return bool(_MARK_PATTERN.search(_NOT_HIDDEN_PATTERN.sub("", text)))


def is_mark(text: str) -> bool:
    """Return whether all of `text` is a mark. `Reserves (round 3)` is, and `hidden in the woods` is not."""
    return len(text) <= 100 and has_mark(text) and bool(_LABEL_PATTERN.fullmatch(text))


def is_not_hidden_mark(text: str) -> bool:
    return bool(_NOT_HIDDEN_PATTERN.fullmatch(text))


def has_misspelt_mark(text: str) -> bool:
    """Return whether a word of `text` is close to one of `MARK_WORDS` without being one, such as `hiden`."""
    words = set(re.findall(r"[^\W\d_]{4,}", text.lower())).difference(MARK_WORDS)
    return any(get_close_matches(word, MARK_WORDS, cutoff=0.82) for word in words)


def find_misspelt_mark(unit_input: UnitInput) -> str:
    """Return the name or the Special entry of `unit_input` that has a misspelt mark, or else "".

    An entry counts only if the rest of it is a mark too: `hiden until round 3` does, and `secretes acid` does not.
    """
    if has_misspelt_mark(name := unit_input.get("name", "")):
        return name
    specials = (
        unit_input.get("special", ""),
        *tokenize_stat_block(unit_input.get("stats", "")).values.get("special", ()),
    )
    for entry in (entry for special in specials for entry in split_entries(special)):
        if has_misspelt_mark(entry) and is_mark(
            " ".join("hidden" if has_misspelt_mark(word) else word for word in entry.split())
        ):
            return entry
    return ""


def has_spoiler(text: str) -> bool:
    return bool(_SPOILER_PATTERN.search(text))


def split_bracketed_marks(text: str) -> tuple[str, str]:
    """Return `text` without its marks in brackets, and those marks: `Orcs (hidden)` gives `Orcs` and `hidden`."""
    marks = [match[1] for match in _BRACKETS_PATTERN.finditer(text) if is_mark(match[1])]
    remainder = _BRACKETS_PATTERN.sub(lambda match: "" if match[1] in marks else match[0], text)
    return remainder.strip(), "; ".join(marks)


def strip_spoiler(text: str) -> str:
    """Return `text` without the spoiler delimiters that enclose all of it: `||Orcs||` gives `Orcs`."""
    match = re.fullmatch(r"\|\|([^|]*\w[^|]*)\|\|", text)
    return match[1].strip() if match else text


def find_bracketed_note(name: str) -> str:
    """Return the bracketed text in `name` that is no mark, number or part of a creature's name, or else ""."""
    name = split_bracketed_marks(name)[0]
    notes = re.findall(r"[(\[{]([^()\[\]{}]*)", name)
    return "" if bestiary.match_creature_names(name) else ", ".join(note for note in notes if not note.isdecimal())


def find_stat_block_marks(text: str) -> str:
    """Return the marks in the stat block `text`: in its name, under Special, in brackets, or as an arrival."""
    tokenized = tokenize_stat_block(text)
    specials = (entry for value in tokenized.values.get("special", ()) for entry in split_entries(value))
    name = tokenized.get_first_value("name") or tokenized.heading.strip().partition("\n")[0]
    is_table = re.search(r"(?m)^\|(?!\|)", text)  # There `||` is an empty cell.
    return join_marks(
        split_bracketed_marks(text)[1],
        *(match[0] for match in _ARRIVAL_PATTERN.finditer(text)),
        *filter(has_mark, (split_bracketed_marks(name)[0], *specials)),
        SPOILER_MARK if has_spoiler(text.replace("|", "") if is_table else text) else "",
    )


def apply_secrecy_marks(
    unit_input: UnitInput, stats_text: str = "", *, is_reserve: bool = False
) -> tuple[dict[str, str], list[Diagnostic]]:
    """Return a copy of `unit_input` with its marks converted to `hidden` or `arrives`, and the diagnostics.

    `stats_text` is the `stats` value as it was typed, and `is_reserve` is the present state of an edited unit.
    Raise UserError if an explicit value contradicts a mark.
    """
    unit_input = dict(unit_input)
    hidden = parse_boolean("hidden", unit_input["hidden"]) if unit_input.get("hidden") else None
    marks = join_marks(
        unit_input.pop(SECRECY_MARK_KEY, ""),
        split_bracketed_marks(stats_text)[1],
        SPOILER_MARK if strip_spoiler(stats_text) != stats_text else "",
        find_stat_block_marks(stats_text) if is_stat_block(stats_text) and hidden is not False else "",
        # The text of an exported row, which has a status, is literal.
        *(() if "status" in unit_input else _pop_marks(unit_input, include_words=hidden is not False)),
    )
    if not marks or "arrives" in unit_input:
        return unit_input, []
    if hidden is False or unit_input.get("status", "fighting").lower() not in ("fighting", "reserve"):
        raise UserError(f"{quote_input(marks)} marks it as secret, but the rest says it is not. Change one of them.")
    if arrival_round := _find_arrival_round(marks):
        message = f"{quote_input(marks)} as secret until it arrives in round {arrival_round}"
        return unit_input | {"arrives": str(arrival_round)}, [Diagnostic("read", message)]
    if hidden or is_reserve:
        return unit_input, []
    message = f"{quote_input(marks)} as hidden, until /gm reveal shows it"
    return unit_input | {"hidden": "yes"}, [Diagnostic("read", message)]


def reject_unclear_secrecy(unit_input: UnitInput) -> None:
    """Raise UserError if the `unit_input` of a public unit may have been meant to hide it, unless `hidden` is given.

    That is so if it has a misspelt mark, or a note in brackets in its name or side.
    """
    if unit_input.get("hidden"):
        return
    for column in ("name", "side"):
        if note := find_bracketed_note(unit_input.get(column, "")):
            raise UserError(
                f"Everyone would see {quote_input(note)} in that {column}. To hide the unit, write (hidden) instead. "
                f"To show it with that {column}, add hidden:False."
            )
    if text := find_misspelt_mark(unit_input):
        raise UserError(
            f"{quote_input(text)} is close to a mark that hides a unit, but is not one. "
            "Add hidden:True to hide the unit, or hidden:False to show it."
        )


def find_marked_creature(name: str) -> str | None:
    """Return the creature in a `name` such as `Hidden Goblins` or `Orc Ambushers`, or None if it has no such form."""
    words = name.split()[:12]
    for split_index in range(1, len(words)) if has_mark(name) else ():
        prefix, suffix = " ".join(words[:split_index]), " ".join(words[split_index:])
        for creature_name, remainder in ((prefix, suffix), (suffix, prefix)):
            if is_mark(remainder) and bestiary.match_creature_names(creature_name):
                return creature_name
    return None


def _pop_marks(unit_input: dict[str, str], *, include_words: bool) -> list[str]:
    """Return the marks in the name, side and `special` of `unit_input`, and remove those that are not part of a name.

    Without `include_words`, a mark word within other text is literal, as in `Secret Police`.
    """
    marks = []
    for column in ("name", "side", "special"):
        if text := unit_input.get(column):
            if include_words and (enclosed_text := strip_spoiler(text)) != text:
                text = enclosed_text
                marks.append(SPOILER_MARK)
            remainder, bracketed_marks = split_bracketed_marks(text)
            unit_input[column] = remainder or ("none" if column == "special" else text)
            marks.append(bracketed_marks)
    entries = split_entries(unit_input.get("special", ""))
    if mark_entries := list(filter(is_mark, entries)):
        entries = [entry for entry in entries if entry not in mark_entries]
        unit_input["special"] = "; ".join(entries) or "none"
    texts = (unit_input.get("name", ""), *entries) if include_words else ()
    return [*marks, *mark_entries, *(text for text in texts if has_mark(text) or has_spoiler(text))]


def _find_arrival_round(marks: str) -> int | None:
    """Return the round in the first of `marks` that is wholly a mark. `arrives round 3 or 4` has none."""
    rounds = (_ROUND_PATTERN.search(mark) for mark in marks.split("; ") if is_mark(mark))
    return next((int(match[1]) for match in rounds if match), None)


def split_entries(text: str) -> list[str]:
    """Split `text` at each comma or semicolon that is outside parentheses."""
    return [entry.strip() for entry in re.split(r"[;,] (?![^()]{0,80}\))", text) if entry.strip()]


def join_marks(*marks: str) -> str:
    """Return the distinct, non-empty `marks` as one value for `SECRECY_MARK_KEY`."""
    entries = (entry for mark in marks for entry in mark.split("; ") if entry)
    return "; ".join(dict.fromkeys(entries))[: limits.MAX_NOTE_LENGTH]
