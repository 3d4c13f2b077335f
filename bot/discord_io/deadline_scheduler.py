"""Deadline scheduling: a single timer, set for the earliest deadline in the database. Idle battles cost nothing."""

import asyncio
import logging
from collections.abc import Callable

from discord.utils import utcnow

from bot.discord_io.background_tasks import BackgroundTasks
from bot.services import deadlines
from bot.services.game_manager import GameManager
from bot.storage import battles, import_reviews, outbox
from bot.workers.concurrency_limiter import ConcurrencyLimiter
from rules.errors import UserError

log = logging.getLogger(__name__)
MAX_SLEEP_SECONDS = 3_600  # timers stop while a machine is suspended, so check the wall clock periodically
FAILURE_RETRY_SECONDS, DISCONNECTED_RETRY_SECONDS = 60, 5


def get_current_timestamp() -> float:
    """Return the Unix time rounded to whole seconds, the resolution of Discord's timestamps."""
    return round(utcnow().timestamp())


class DeadlineScheduler:
    """Processes each battle's deadline when it is due, provided that `is_connected()` is true."""

    def __init__(self, game_manager: GameManager, is_connected: Callable[[], bool]) -> None:
        self._game_manager, self._is_connected = game_manager, is_connected
        self._tasks = BackgroundTasks()
        self._timer: asyncio.Task[None] | None = None
        self._next_wake_time: float | None = None
        self._poll_lock = asyncio.Lock()
        self._processing_battle_ids: set[int] = set()
        # After downtime thousands may be due, and commands must not queue behind them all.
        self._processing_limiter = ConcurrencyLimiter(4, timeout_seconds=0.25)
        self._awaits_announcement = self._has_checked_restore = False

    @property
    def is_due(self) -> bool:
        return self._next_wake_time is not None and self._next_wake_time <= get_current_timestamp()

    def start(self) -> None:
        self.schedule_wake(get_current_timestamp())

    async def close(self) -> None:
        await self._tasks.close()

    def schedule_wake(self, wake_time: float) -> None:
        """Ensure that due deadlines are polled no later than the Unix time `wake_time`."""
        if self._next_wake_time is None or wake_time < self._next_wake_time or self.is_due:
            self._next_wake_time = min(wake_time, self._next_wake_time or wake_time)
            if self._timer:
                self._timer.cancel()
            self._poll_or_set_timer()

    def on_announcement_delivered(self) -> None:
        """Poll again if a due deadline may have been waiting for a report or a new deadline to be delivered."""
        if self._awaits_announcement or self._poll_lock.locked():
            self.schedule_wake(get_current_timestamp())

    def _poll_or_set_timer(self) -> None:
        self._timer = None
        if self._tasks.is_closed or self._next_wake_time is None:
            return
        if self.is_due:
            self._next_wake_time = None
            self._tasks.start_task(self._poll_deadlines())
        else:
            # Slightly early, because `get_current_timestamp` rounds to the nearest second.
            delay_seconds = self._next_wake_time - 0.25 - utcnow().timestamp()
            self._timer = self._tasks.start_timer(
                min(max(delay_seconds, 0.1), MAX_SLEEP_SECONDS), self._poll_or_set_timer
            )

    async def _poll_deadlines(self) -> None:
        """Start a task for each due battle, and schedule the next poll."""
        async with self._poll_lock:
            database, poll_time = self._game_manager.database, get_current_timestamp()
            try:
                if not self._has_checked_restore:
                    await deadlines.pause_timers_after_restore(self._game_manager)
                    self._has_checked_restore = True
                if expiry_time := await import_reviews.delete_expired_reviews(database, poll_time):
                    self.schedule_wake(expiry_time)
                if not self._is_connected():  # players cannot submit orders while the gateway is down
                    self.schedule_wake(poll_time + DISCONNECTED_RETRY_SECONDS)
                    return
                for battle_id, channel_id in await self._list_due_battles(poll_time):
                    self._processing_battle_ids.add(battle_id)
                    self._tasks.start_task(self._process_battle(battle_id, channel_id))
                if wake_time := await battles.get_earliest_wake_time(database, poll_time):
                    self.schedule_wake(wake_time)
            except Exception:
                log.exception("The deadline loop failed, and will try again")
                self.schedule_wake(get_current_timestamp() + FAILURE_RETRY_SECONDS)

    async def _list_due_battles(self, poll_time: float) -> list[tuple[int, int]]:
        """Return (battle id, channel id) for each battle that is due at `poll_time` and not already being processed.

        A battle is skipped until its last report and its deadline have been delivered to the players.
        """
        processing_ids = set(self._processing_battle_ids)  # copied first: one may finish during the reads
        due_battles = [
            row
            for row in await battles.list_due_battles(self._game_manager.database, poll_time)
            if row[0] not in processing_ids
        ]
        unannounced_ids = await outbox.get_unannounced_battle_ids(self._game_manager.database) if due_battles else set()
        ready_battles = [
            (battle_id, channel_id) for battle_id, channel_id in due_battles if battle_id not in unannounced_ids
        ]
        self._awaits_announcement = len(ready_battles) < len(due_battles)
        return ready_battles

    async def _process_battle(self, battle_id: int, channel_id: int) -> None:
        """Process one battle's deadline and schedule its next.

        Runs as its own task, so a failure or a slow round delays no other battle.
        """
        try:
            try:
                await _process_deadline_or_unschedule(
                    self._game_manager, battle_id, channel_id, self._processing_limiter
                )
            finally:
                self._processing_battle_ids.remove(battle_id)
            # If it became due again during processing, the poll skipped it.
            if wake_time := await battles.load_wake_time(self._game_manager.database, battle_id):
                self.schedule_wake(wake_time)
        except Exception:
            log.exception("Processing the deadline of battle %s failed, and will be retried", battle_id)
            self.schedule_wake(get_current_timestamp() + FAILURE_RETRY_SECONDS)


async def _process_deadline_or_unschedule(
    game_manager: GameManager, battle_id: int, channel_id: int, limiter: ConcurrencyLimiter
) -> None:
    """Process the deadline of `battle_id`, or stop scheduling the battle if its state cannot be loaded."""
    try:
        await deadlines.process_deadline(game_manager, channel_id, limiter)
    except UserError:
        log.warning("Battle %s cannot be read, so its deadline is unscheduled", battle_id)
        await battles.clear_wake_time(game_manager.database, battle_id)
