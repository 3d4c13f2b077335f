"""Time zone input, checked against every zone of the `tzdata` package."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

import pytest

from bot.game.time_zones import parse_time_zone, suggest_time_zones
from rules.errors import UserError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Istanbul", "Europe/Istanbul"),
        ("İstanbul", "Europe/Istanbul"),
        ("Asia/Istanbul", "Europe/Istanbul"),
        ("Buenos Aires", "America/Argentina/Buenos_Aires"),
        ("São Paulo", "America/Sao_Paulo"),
        ("St. John's", "America/St_Johns"),
        ("port au prince", "America/Port-au-Prince"),
        ("Oslo", "Europe/Oslo"),
        ("India", "Asia/Kolkata"),
        ("US/Eastern", "US/Eastern"),
        ("gmt", "GMT"),
        ("utc", "UTC"),
        ("CET", "CET"),
        ("UTC+2", "UTC+02:00"),
        ("gmt - 3:30", "UTC-03:30"),
        ("+0545", "UTC+05:45"),
        ("UTC\N{MINUS SIGN}5", "UTC-05:00"),
        ("UTC+0", "UTC"),
    ],
)
def test_zone_is_resolved_and_suggested(text, expected):
    assert parse_time_zone(text) == expected and expected in suggest_time_zones(text)[:25]


@pytest.mark.parametrize(("zone", "expected_time"), [("UTC+2", (18, 0)), ("GMT-3:30", (23, 30)), ("UTC+14", (6, 0))])
async def test_deadline_with_fixed_offset_has_the_everyday_sign(harness, zone, expected_time):
    await harness.start_stalemate()
    await harness.run_command("gm deadline", at="20:00", zone=zone)
    deadline = datetime.fromtimestamp((await harness.load_game()).clock.deadline, UTC)
    assert (deadline.hour, deadline.minute) == expected_time


def test_every_geographic_zone_resolves_to_its_own_offsets_by_full_name_and_city():
    def get_offsets(zone):
        return [datetime(2027, month, 1, tzinfo=UTC).astimezone(ZoneInfo(zone)).utcoffset() for month in (1, 7)]

    for zone in available_timezones():
        if "/" in zone and zone[0].isupper() and not zone.startswith("Etc/"):
            assert get_offsets(parse_time_zone(zone)) == get_offsets(zone), zone
        if zone.startswith(("Africa/", "America/", "Asia/", "Europe/", "Pacific/")):
            assert get_offsets(parse_time_zone(zone.split("/")[-1].replace("_", " "))) == get_offsets(zone), zone


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Eastern", "Canada/Eastern or US/Eastern"),
        ("Portugal", "Europe/Lisbon"),
        *(
            (text, "Name a city")
            for text in ("EST", "Etc/GMT+5", "UTC+15", "UTC-13", "UTC+2:10", "UTC2", "Mordor", "?", "Factory")
        ),
    ],
)
def test_ambiguous_or_misleading_zone_is_rejected(text, advice):
    with pytest.raises(UserError, match=advice):
        parse_time_zone(text)
