"""Keeps the bot connected: after a recoverable failure, it starts a new client with exponential backoff.

discord.py only resumes a dropped session. Its other retries are disabled or interrupted, because they either treat a
socket that closes before HELLO as fatal, or repeat with no backoff and no limit on logins.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable

from bot.app import Shieldwall
from bot.cli import login_errors
from bot.settings import StartupError

log = logging.getLogger(__name__)
MAX_BACKOFF_FACTOR = 60
STABLE_SESSION_SECONDS = 600  # a client that runs this long resets the backoff
# 480 a day. Discord resets the token at 1,000.
MAX_LOGINS, LOGIN_WINDOW_SECONDS = 5, 900
MAX_DISCONNECTS, DISCONNECT_WINDOW_SECONDS = 5, 10  # per shard


class RateWindow:
    """A sliding window that allows `max_count` events in any `window_seconds`."""

    def __init__(self, max_count: int, window_seconds: float) -> None:
        self._event_times: deque[float] = deque(maxlen=max_count)
        self._window_seconds = window_seconds

    def record_event(self, now: float) -> None:
        self._event_times.append(now)

    def get_wait_seconds(self, now: float) -> float:
        """Return the time from `now` until another event is allowed."""
        is_full = len(self._event_times) == self._event_times.maxlen
        return max(0, self._event_times[0] + self._window_seconds - now) if is_full else 0


class ReconnectPolicy:
    """Decides when to abandon a client and when to start the next. Times are in monotonic seconds."""

    def __init__(self, initial_delay_seconds: float) -> None:
        self._initial_delay_seconds = initial_delay_seconds
        self._backoff_factor = 1
        self._logins = RateWindow(MAX_LOGINS, LOGIN_WINDOW_SECONDS)
        self._disconnects_by_shard: dict[int, RateWindow] = {}

    def record_login(self, now: float) -> None:
        self._logins.record_event(now)

    def record_disconnect(self, shard_id: int, now: float) -> bool:
        """Return whether discord.py may reconnect `shard_id` immediately, which can cost a login."""
        disconnects = self._disconnects_by_shard.setdefault(
            shard_id, RateWindow(MAX_DISCONNECTS, DISCONNECT_WINDOW_SECONDS)
        )
        disconnects.record_event(now)
        return not (disconnects.get_wait_seconds(now) or self._logins.get_wait_seconds(now))

    def record_failure(self, started_at: float, now: float) -> float:
        """Return the delay before replacing a client that ran from `started_at` until `now`."""
        if now - started_at >= STABLE_SESSION_SECONDS:
            self._backoff_factor = 1
        backoff_seconds = self._initial_delay_seconds * self._backoff_factor
        self._backoff_factor = min(2 * self._backoff_factor, MAX_BACKOFF_FACTOR)
        self._disconnects_by_shard.clear()
        return max(backoff_seconds, self._logins.get_wait_seconds(now))


async def supervise_bot(create_bot: Callable[[], Shieldwall], token: str, policy: ReconnectPolicy) -> None:
    """Run clients from `create_bot` in turn until cancelled. Raise `StartupError` if a retry cannot succeed."""
    while True:
        started_at, cause = time.monotonic(), "The connection to Discord's gateway was lost."
        try:
            await _run_client(create_bot(), token, policy)
        except login_errors.LOGIN_ERRORS as error:
            cause = login_errors.format_login_error(error)
            if not login_errors.is_recoverable_error(error):
                raise StartupError(cause) from None
        delay_seconds = policy.record_failure(started_at, time.monotonic())
        log.warning("%s Retrying in %.0f s", cause, delay_seconds)
        await asyncio.sleep(delay_seconds)


async def _run_client(bot: Shieldwall, token: str, policy: ReconnectPolicy) -> None:
    """Run `bot` until it fails or `policy` abandons it. Always close it, as an open database would hang the process."""
    is_finished = asyncio.Event()

    async def on_shard_disconnect(shard_id: int) -> None:
        if not policy.record_disconnect(shard_id, time.monotonic()):
            is_finished.set()

    bot.add_listener(on_shard_disconnect)
    bot.record_login = lambda: policy.record_login(time.monotonic())
    # A separate task, because discord.py swallows a cancellation that arrives while it reconnects.
    client_task = asyncio.create_task(bot.start(token, reconnect=False))
    client_task.add_done_callback(lambda _: is_finished.set())
    try:
        await is_finished.wait()
        if client_task.done():
            client_task.result()
    finally:
        client_task.cancel()
        await bot.close()
        await asyncio.gather(client_task, return_exceptions=True)
