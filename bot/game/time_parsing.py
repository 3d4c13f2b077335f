"""Parses durations and times of day from user input."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from bot.game.time_zones import load_time_zone, parse_time_zone
from rules.errors import UserError, quote_input

SECONDS_PER_DAY = 86_400
MAX_DURATION_SECONDS = 30 * SECONDS_PER_DAY
_OFF_VALUES = ("off", "none", "no", "0")
_SECONDS_PER_UNIT = {"w": 7 * SECONDS_PER_DAY, "d": SECONDS_PER_DAY, "h": 3_600, "m": 60}
_DURATION_PATTERN = re.compile(
    r"(\d{1,6}(?:[.,]\d{1,2})?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?)(?![a-z])[, ]*"
)
_24_HOUR_PATTERN = re.compile(r"([01]?[0-9]|2[0-3])[:.]([0-5][0-9])")
_12_HOUR_PATTERN = re.compile(r"(0?[1-9]|1[0-2])(?:[:.]([0-5][0-9]))? ?([ap])m")


@dataclass(frozen=True, slots=True)
class TimeOfDay:
    hour: int
    minute: int
    zone: str

    def __str__(self) -> str:
        return f"{self.hour:02}:{self.minute:02} {self.zone}"

    def compute_deadline(self, now: float, day_count: int) -> float:
        """Return the deadline timestamp of a round that opens at `now` and lasts `day_count` days.

        An occurrence of this time less than 12 hours after `now` does not count as the first day.
        """
        earliest = now + SECONDS_PER_DAY / 2
        day = datetime.fromtimestamp(earliest, load_time_zone(self.zone)).date()
        return self._to_timestamp(day + timedelta(day_count if self._to_timestamp(day) < earliest else day_count - 1))

    def _to_timestamp(self, day: date) -> float:
        """Return this time on `day`. A time skipped or repeated by a DST transition uses the offset from before it."""
        return datetime.combine(day, time(self.hour, self.minute), load_time_zone(self.zone)).timestamp()


def is_off_value(text: str) -> bool:
    return text.strip().lower() in _OFF_VALUES


def parse_duration(text: str) -> int | None:
    """Parse `text` such as "24h", "2d" or "1h30m" into seconds. Return None for "off"."""
    if is_off_value(text):
        return None
    normalized = text.strip().lower()
    if not normalized or _DURATION_PATTERN.sub("", normalized):
        raise UserError(f"I cannot read {quote_input(text)} as a length of time. Write it like 24h, 2d, 90m or off.")
    seconds = sum(
        float(amount.replace(",", ".")) * _SECONDS_PER_UNIT[unit[0]]
        for amount, unit in _DURATION_PATTERN.findall(normalized)
    )
    if not 60 <= seconds <= MAX_DURATION_SECONDS:
        raise UserError("A length of time must be from 1 minute to 30 days.")
    return round(seconds)


def parse_time_of_day(time_text: str | None, zone: str | None, previous: TimeOfDay | None) -> TimeOfDay | None:
    """Parse `time_text` and `zone`, taking an omitted one from `previous`. Return None for "off"."""
    if time_text and is_off_value(time_text):
        return None
    hour_and_minute = _parse_hour_and_minute(time_text) if time_text else previous and (previous.hour, previous.minute)
    zone = parse_time_zone(zone) if zone else previous.zone if previous else None
    if not hour_and_minute or not zone:
        raise UserError("A time of day needs both at and zone, like at:20:00 zone:Europe/London.")
    return TimeOfDay(*hour_and_minute, zone)


def _parse_hour_and_minute(text: str) -> tuple[int, int]:
    normalized = text.strip().lower()
    if match := _24_HOUR_PATTERN.fullmatch(normalized):
        return int(match[1]), int(match[2])
    if match := _12_HOUR_PATTERN.fullmatch(normalized):
        return int(match[1]) % 12 + 12 * (match[3] == "p"), int(match[2] or 0)
    raise UserError(f"I cannot read {quote_input(text)} as a time of day. Write it like 20:00, 8pm or off.")
