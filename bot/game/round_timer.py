"""The round timer. All times are Unix timestamps supplied by the caller."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

from bot.game.time_parsing import SECONDS_PER_DAY, TimeOfDay
from rules.errors import UserError

PauseReason = Literal["setup", "gm", "undo", "idle"]
ReadyAction = Literal["roll", "ask"]

# Minimum time before a resumed timer expires, so that players can react: for a period, and for a time of day.
MIN_REMAINING_SECONDS, MIN_NOTICE_SECONDS = 60, 3_600


@dataclass(slots=True)
class RoundTimer:
    """The deadline settings and countdown state of a game."""

    period_seconds: int | None = None
    time_of_day: TimeOfDay | None = None  # requires `period_seconds` to be a whole number of days
    when_ready: ReadyAction | None = None  # None selects the default: see `ready_action`
    deadline: float | None = None  # None unless the timer is running
    remaining_seconds: float | None = None  # the time remaining when the timer stopped
    paused_deadline: float | None = None  # the deadline when the timer stopped
    pause_reason: PauseReason | None = None
    is_blocked: bool = False  # the bot cannot post in the channel, so it could not report a round
    reminder_sent: bool = False
    idle_round_count: int = 0

    @property
    def ready_action(self) -> ReadyAction:
        """The action when all players are ready: `when_ready`, or by default "roll" with a period and "ask" without."""
        return self.when_ready or ("roll" if self.period_seconds else "ask")

    @property
    def is_automatic(self) -> bool:
        """Whether a round can roll without a GM command."""
        return bool(self.period_seconds) or self.ready_action == "roll"

    @property
    def stop_reason(self) -> PauseReason | Literal["blocked"] | None:
        """The reason that an automatic timer is stopped, or None if it is not stopped or not automatic."""
        return (self.pause_reason or ("blocked" if self.is_blocked else None)) if self.is_automatic else None

    @property
    def reminder_time(self) -> float | None:
        """The time when a quarter of the period remains, or None if no reminder is pending."""
        return (
            self.deadline - self.period_seconds // 4
            if self.deadline and self.period_seconds and not self.reminder_sent
            else None
        )

    def update_countdown(self, now: float, *, is_contested: bool) -> None:
        """Run the countdown if there is a period, `is_contested` is true and nothing stops it; otherwise suspend it."""
        if not self.is_automatic:
            self.clear_pause()
        if self.period_seconds and is_contested and not self.stop_reason:
            self.deadline = self.deadline or self._compute_deadline(now)
            self.remaining_seconds = None
            self.paused_deadline = None
        elif self.deadline:
            self.remaining_seconds = max(MIN_REMAINING_SECONDS, self.deadline - now)
            self.paused_deadline = self.deadline
            self.deadline = None

    def _compute_deadline(self, now: float) -> float:
        """Return the deadline that results from starting or resuming the countdown at `now`."""
        assert self.period_seconds
        if not self.time_of_day:
            return now + (self.remaining_seconds or self.period_seconds)
        period_days = self.period_seconds // SECONDS_PER_DAY
        if not self.paused_deadline:
            return self.time_of_day.compute_deadline(now, period_days)
        notice_seconds = self.paused_deadline - now
        remaining_seconds = self.remaining_seconds or self.period_seconds
        if notice_seconds <= 0:  # it expired during the pause, so restore the days that remained
            return self.time_of_day.compute_deadline(now, min(period_days, ceil(remaining_seconds / SECONDS_PER_DAY)))
        is_short_pause = remaining_seconds - notice_seconds < MIN_NOTICE_SECONDS
        if is_short_pause or notice_seconds >= MIN_NOTICE_SECONDS:
            return max(self.paused_deadline, now + MIN_REMAINING_SECONDS)
        return self.time_of_day.compute_deadline(now, 1)

    def reset_countdown(self) -> None:
        """Clear the deadline and reminder, so that the next countdown lasts a full period."""
        self.deadline = self.remaining_seconds = self.paused_deadline = None
        self.reminder_sent = False

    def ensure_full_period(self, now: float) -> None:
        """Reset the countdown unless at least a full period remains at `now`.

        A timer paused by an undo is unchanged.
        """
        if not self.period_seconds or self.pause_reason == "undo":
            return
        full_period_deadline = (
            self.time_of_day.compute_deadline(now, self.period_seconds // SECONDS_PER_DAY)
            if self.time_of_day
            else now + self.period_seconds
        )
        current_deadline = self.deadline or (
            self.paused_deadline if self.time_of_day else now + (self.remaining_seconds or 0)
        )
        if full_period_deadline > (current_deadline or 0):
            self.reset_countdown()

    def reset_reminder(self, now: float) -> None:
        """Re-arm the reminder after the deadline is announced, unless `now` is already past the reminder time."""
        self.reminder_sent = bool(
            self.deadline and self.period_seconds and self.deadline - self.period_seconds // 4 <= now
        )

    def clear_pause(self) -> None:
        self.pause_reason, self.idle_round_count = None, 0

    def set_schedule(self, period_seconds: int | None, time_of_day: TimeOfDay | None) -> None:
        """Set the period and time of day, reset the countdown, and clear any pause other than "setup" or "undo"."""
        if time_of_day and (not period_seconds or period_seconds % SECONDS_PER_DAY):
            raise UserError("A time of day goes with whole days, like every:1d or every:3d. To drop it, add at:off.")
        self.period_seconds, self.time_of_day = period_seconds, time_of_day
        self.reset_countdown()
        if self.pause_reason not in ("setup", "undo"):
            self.clear_pause()

    def extend_deadline(self, seconds: int, now: float) -> None:
        """Add `seconds` to the deadline.

        A timer paused by an undo resumes, and `seconds` is added to the later of `now` and the undone round's deadline.
        """
        if not self.period_seconds:
            raise UserError("There is no deadline to extend. Set one first, such as every:24h.")
        if self.pause_reason == "undo":
            self.deadline = max(now, self.paused_deadline or now) + seconds
            self.clear_pause()
        elif self.deadline:
            self.deadline += seconds
        else:
            self.paused_deadline = self._compute_deadline(now) + seconds
            self.remaining_seconds = self.paused_deadline - now
