"""Schedules delivery retries with unlimited attempts and increasing backoff, spaced out across channels."""

import asyncio
from collections import Counter
from collections.abc import Callable

from bot.discord_io.background_tasks import BackgroundTasks

# Delays between attempts. The last one repeats.
FAILURE_BACKOFF_SECONDS = (10, 30, 60, 300, 900)
BLOCKED_BACKOFF_SECONDS = (60, 300, 900, 3_600)
# Minimum gap between any two retries. Discord bans a host for 10,000 rejections in ten minutes; this allows 2,400.
RETRY_SPACING_SECONDS = 0.25


class RetryScheduler:
    """Calls `retry` with a channel id (a user id for direct messages) when that recipient's retry is due."""

    def __init__(self, tasks: BackgroundTasks, retry: Callable[[int], object]) -> None:
        self._tasks = tasks
        self._retry = retry
        self._timers: dict[int, asyncio.Task[None]] = {}
        self._backoff_counts: Counter[int] = Counter()  # a retry triggered by a command does not count
        self._queue: dict[int, None] = {}  # in order of arrival
        self._is_throttled = False

    def get_backoff_count(self, channel_id: int) -> int:
        """Return how many backoff delays have elapsed for `channel_id` since its last success."""
        return self._backoff_counts[channel_id]

    def schedule_retry(self, channel_id: int, backoff_seconds: tuple[int, ...]) -> None:
        """Retry `channel_id` after the next delay in `backoff_seconds`."""
        delay_seconds = backoff_seconds[min(self._backoff_counts[channel_id], len(backoff_seconds) - 1)]
        self._timers[channel_id] = self._tasks.start_timer(delay_seconds, lambda: self._on_backoff_elapsed(channel_id))

    def enqueue_retry(self, channel_id: int) -> None:
        """Retry `channel_id` as soon as `RETRY_SPACING_SECONDS` allows."""
        self._queue[channel_id] = None
        if not self._is_throttled:
            self._run_next_retry()

    def cancel_retry(self, channel_id: int) -> None:
        """Cancel any scheduled or queued retry of `channel_id`."""
        self._queue.pop(channel_id, None)
        if timer := self._timers.pop(channel_id, None):
            timer.cancel()

    def reset_backoff(self, channel_id: int) -> None:
        del self._backoff_counts[channel_id]

    def _on_backoff_elapsed(self, channel_id: int) -> None:
        self._backoff_counts[channel_id] += 1
        self.enqueue_retry(channel_id)

    def _run_next_retry(self) -> None:
        self._is_throttled = bool(self._queue) and not self._tasks.is_closed
        if self._is_throttled:
            channel_id = next(iter(self._queue))
            del self._queue[channel_id]
            self._tasks.start_timer(RETRY_SPACING_SECONDS, self._run_next_retry)
            self._retry(channel_id)
