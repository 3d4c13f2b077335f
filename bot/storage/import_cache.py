"""Keeps the parsed form of recent imports in memory, so that a press in a review does not parse its text again."""

from dataclasses import dataclass

from cachetools import TTLCache

lazy from rules.armies.army_file.results import ParsedArmy
lazy from rules.army_import import ImportResult
lazy from rules.scenario.reader import Scenario

MAX_CACHE_SIZE, MIN_ENTRY_SIZE = 2_000_000, 50_000  # in bytes of content
CACHE_TTL_SECONDS = 900


@dataclass(slots=True)
class CachedImport:
    content: str | bytes
    source: ParsedArmy | Scenario
    preview: tuple[object, ImportResult] | None = None  # the latest result, after the key of its inputs


def create_import_cache() -> TTLCache[int, CachedImport]:
    """Return an empty cache whose keys are review ids."""
    return TTLCache(MAX_CACHE_SIZE, CACHE_TTL_SECONDS, getsizeof=lambda entry: max(MIN_ENTRY_SIZE, len(entry.content)))
