"""Fixtures and helpers for tests of commanded battles."""

import asyncio
import re

import pytest

from bot.services import commander_search
from bot.workers.pool import WorkerPools


@pytest.fixture
def few_trials(monkeypatch):
    monkeypatch.setattr(commander_search, "TRIAL_COUNT", 40)


@pytest.fixture
def searches(monkeypatch, few_trials):
    """Run search jobs in this process with few trials. The result records them, and its `gate` can hold them."""

    class Searches(list):
        gate = asyncio.Event()
        started = asyncio.Event()

        async def wait_for_count(self, count):
            while len(self) < count:
                self.started.clear()
                await asyncio.wait_for(self.started.wait(), 60)

    recorded = Searches()
    recorded.gate.set()

    async def run_inline(_, guild_id, is_background, function, *args):
        recorded.append((args[1], is_background))
        recorded.started.set()
        await recorded.gate.wait()
        return function(*args)

    monkeypatch.setattr(WorkerPools, "run_search_job", run_inline)
    return recorded


def parse_preview(response):
    """Return the commander's order text by unit name."""
    return dict(re.findall(r"^🤖 \*\*(.+?)\*\*: (.+)$", response.text, re.MULTILINE))


async def list_commander_orders(harness, round_number, by=None):
    """Return (unit name, order text) for each entry of the commander in `/battle orders`."""
    response = await harness.run_command("battle orders", round=round_number, by=by)
    return re.findall(r"The commander ordered \*\*(.+?)\*\*: (.+)$", response.text, re.MULTILINE)
