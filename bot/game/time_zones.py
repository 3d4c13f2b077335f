"""Resolves user input to a fixed UTC offset, or to an IANA time zone from the tables of the `tzdata` package."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from rules.errors import UserError, quote_input
from rules.model import name_matching

# Names that do not mean what a user expects: EST and its kind ignore DST, and Etc/GMT+5 has an inverted sign.
_MISLEADING_ZONE_PATTERN = re.compile(r"[A-Z]ST|Etc/.*|Factory")
_OFFSET_PATTERN = re.compile(r"(?:UTC|GMT)?([+-])([0-9]{1,2})(?::?(00|30|45))?", re.IGNORECASE)
_MIN_OFFSET, _MAX_OFFSET = timedelta(hours=-12), timedelta(hours=14)


def load_time_zone(zone: str) -> tzinfo:
    """Return the `tzinfo` of `zone`, which is a result of `parse_time_zone`."""
    return _parse_fixed_offset(zone) or ZoneInfo(zone)


def parse_time_zone(text: str) -> str:
    """Return the zone that `text` names by offset, IANA name, city or country, or raise `UserError` with advice."""
    if fixed_zone := _parse_fixed_offset(text):
        return str(fixed_zone)
    index, key = _build_zone_index(), _build_key(text)
    matches = index.get(key, [])
    if len(matches) == 1:
        return matches[0]
    if matches:
        advice = f"Try {name_matching.format_list(matches, 'or')}."
    else:
        advice = "Name a city, like Europe/London or New York, give an offset, like UTC+2, or pick one from the list."
    raise UserError(f"I cannot tell which time zone {quote_input(text)} is. {advice}")


def suggest_time_zones(text: str) -> list[str]:
    """Return the zones with an IANA name, city or country that contains `text`, prefix matches first."""
    if fixed_zone := _parse_fixed_offset(text):
        return [str(fixed_zone)]
    index = _build_zone_index()
    keys = name_matching.list_completions(_build_key(text), index)
    return list(dict.fromkeys(zone for key in keys for zone in index[key]))


def _parse_fixed_offset(text: str) -> timezone | None:
    """Return the zone of an offset such as `UTC+2`, which is east of Greenwich, or None if `text` is not one."""
    if not (match := _OFFSET_PATTERN.fullmatch("".join(text.split()).replace("\N{MINUS SIGN}", "-"))):
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0)) * (-1 if match[1] == "-" else 1)
    return timezone(offset) if _MIN_OFFSET <= offset <= _MAX_OFFSET else None


def _build_key(name: str) -> str:
    """Return `name` without case, diacritics, spaces and punctuation. Signs of UTC offsets are kept."""
    return "".join(re.findall(r"[^\W_]|[+-](?=\d)", unicodedata.normalize("NFKD", name).casefold()))


def _read_table(filename: str, separator: str | None = "\t") -> Iterator[list[str]]:
    text = files("tzdata").joinpath(filename).read_text(encoding="utf-8")
    return (line.split(separator) for line in text.splitlines() if line and not line.startswith("#"))


@cache
def _build_zone_index() -> dict[str, list[str]]:
    """Map the key of each city, country and IANA name to its distinct zones. On a collision, that is the precedence."""
    country_names = {row[0]: row[1] for row in _read_table("zoneinfo/iso3166.tab")}
    zone_countries = {row[2]: country_names[row[0]] for row in _read_table("zoneinfo/zone.tab")}
    link_targets = {row[2]: row[1] for row in _read_table("zoneinfo/tzdata.zi", None) if row[0] == "L"}
    # Current names sort before obsolete ones, so that they represent their aliases.
    zones = sorted(
        (zone for [zone] in _read_table("zones") if not _MISLEADING_ZONE_PATTERN.fullmatch(zone)),
        key=lambda zone: (zone not in zone_countries, zone),
    )

    def group_by_key(named_zones: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for name, zone in named_zones:
            groups[_build_key(name)].setdefault(link_targets.get(zone, zone), zone)
        return {key: list(group.values()) for key, group in groups.items()}

    cities = group_by_key((zone.rpartition("/")[2], zone) for zone in zones if "/" in zone)
    countries = group_by_key((country, zone) for zone, country in zone_countries.items())
    # An alias with the city of a current name, such as Asia/Istanbul, resolves to that name.
    full_names = {
        _build_key(zone): same_city
        if len(same_city := cities.get(_build_key(zone.rpartition("/")[2]), [])) == 1
        else [zone]
        for zone in zones
    }
    return full_names | countries | cities
