"""Process pools for CPU-bound jobs, which keep the event loop responsive."""

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from bot.workers.process import CPU_LIMIT_SECONDS, WorkerProcess
from rules.errors import UserError

MAX_QUEUED_JOBS_PER_USER = 3
MAX_LONG_JOB_PROCESSES = 4  # each process holds its memory until the bot exits


class WorkerPools:
    """Four independent pools: long jobs, priority jobs that block play, the commander's searches, and images.

    A round would otherwise wait seconds for a forecast, and a report's chart would wait for every queued image.
    """

    def __init__(self, cpu_limit_seconds: float = CPU_LIMIT_SECONDS) -> None:
        self._long_pool = _FairPool(min(os.process_cpu_count() or 1, MAX_LONG_JOB_PROCESSES), cpu_limit_seconds)
        self._priority_pool, self._image_pool = _FairPool(2, cpu_limit_seconds), _FairPool(1, cpu_limit_seconds)
        self._search_pool = _FairPool(max(2, len(self._long_pool.processes)), cpu_limit_seconds)
        self._background_search_slots = asyncio.Semaphore(len(self._search_pool.processes) - 1)
        self._background_search_locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._user_locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._queued_job_counts: Counter[int] = Counter()

    @asynccontextmanager
    async def acquire_processes(
        self, guild_id: int | None, user_id: int, max_processes: int = MAX_LONG_JOB_PROCESSES
    ) -> AsyncIterator[list[WorkerProcess]]:
        """Reserve one long-job process, plus idle ones up to `max_processes`.

        Scheduling is round-robin across guilds, and across users within a guild.
        """
        if self._queued_job_counts[user_id] >= MAX_QUEUED_JOBS_PER_USER:
            raise UserError(
                f"You already have {MAX_QUEUED_JOBS_PER_USER} long jobs waiting. Try again when one has answered."
            )
        self._queued_job_counts[user_id] += 1
        try:
            async with (
                self._user_locks.setdefault(user_id, asyncio.Lock()),
                self._long_pool.acquire_processes(guild_id, max_processes) as processes,
            ):
                yield processes
        finally:
            self._queued_job_counts -= Counter([user_id])

    async def run_long_job[**P, T](
        self, guild_id: int | None, user_id: int, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        async with self.acquire_processes(guild_id, user_id, 1) as (process,):
            return await process.run_job(function, *args, **kwargs)

    async def run_priority_job[**P, T](
        self, user_id: int | None, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `function` in the priority pool.

        A user holds at most one of its two processes, so cannot block others.
        """
        async with self._priority_pool.acquire_processes(user_id) as (process,):
            return await process.run_job(function, *args, **kwargs)

    async def run_system_job[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run the bot's own `function` in the priority pool, where all such jobs are scheduled as one user."""
        return await self.run_priority_job(None, function, *args, **kwargs)

    async def run_search_job[**P, T](
        self, guild_id: int, is_background: bool, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `function` in the search pool, round-robin across guilds.

        Background jobs queue separately and leave one process free, so a user's job never waits behind all of them.
        """
        async with AsyncExitStack() as stack:
            if is_background:
                await stack.enter_async_context(self._background_search_locks.setdefault(guild_id, asyncio.Lock()))
                await stack.enter_async_context(self._background_search_slots)
            (process,) = await stack.enter_async_context(self._search_pool.acquire_processes(guild_id))
            return await process.run_job(function, *args, **kwargs)

    async def run_image_job[**P, T](self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        async with self._image_pool.acquire_processes(None) as (process,):
            return await process.run_job(function, *args, **kwargs)

    def close(self) -> None:
        """Kill running jobs and reject queued ones."""
        for pool in (self._long_pool, self._priority_pool, self._search_pool, self._image_pool):
            for process in pool.processes:
                process.close()


class _FairPool:
    """A process pool in which each key (a guild or user id) holds one reservation at a time, to prevent starvation."""

    def __init__(self, size: int, cpu_limit_seconds: float) -> None:
        self.processes = [WorkerProcess(cpu_limit_seconds) for _ in range(size)]
        self._busy_processes: set[WorkerProcess] = set()
        self._semaphore = asyncio.Semaphore(size)
        self._locks_by_key: WeakValueDictionary[int | None, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def acquire_processes(self, key: int | None, max_processes: int = 1) -> AsyncIterator[list[WorkerProcess]]:
        """Wait for one process on behalf of `key`, and also take idle ones up to `max_processes`."""
        async with self._locks_by_key.setdefault(key, asyncio.Lock()):
            acquired: list[WorkerProcess] = []
            try:
                while not acquired or (len(acquired) < max_processes and not self._semaphore.locked()):
                    await self._semaphore.acquire()
                    # Take the first idle process, so that the others never start under low load.
                    acquired.append(next(process for process in self.processes if process not in self._busy_processes))
                    self._busy_processes.add(acquired[-1])
                yield acquired
            finally:
                for process in acquired:
                    self._busy_processes.remove(process)
                    self._semaphore.release()
