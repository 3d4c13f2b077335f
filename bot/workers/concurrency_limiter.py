"""Bounds memory use under bursts by queueing tasks instead of running them all concurrently."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class ConcurrencyLimiter:
    """A semaphore whose slots are released after `timeout_seconds`.

    A task that exceeds the timeout continues without a slot, so slow tasks cannot starve the others.
    """

    def __init__(self, slot_count: int, timeout_seconds: float) -> None:
        self._semaphore = asyncio.Semaphore(slot_count)
        self._timeout_seconds = timeout_seconds

    @asynccontextmanager
    async def acquire_slot(self) -> AsyncIterator[None]:
        await self._semaphore.acquire()
        holds_slot = True

        def release_slot() -> None:
            nonlocal holds_slot
            if holds_slot:
                holds_slot = False
                self._semaphore.release()

        timer = asyncio.get_running_loop().call_later(self._timeout_seconds, release_slot)
        try:
            yield
        finally:
            timer.cancel()
            release_slot()
