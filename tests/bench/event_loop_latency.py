"""A seeded search for valid input that blocks the event loop, run under a memory limit.

`SEEDS="7 8 dice"` selects the battles.
"""

import asyncio
import gc
import os
import resource
import tempfile
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, process_time

from bot.discord_io.interaction_responder import UNEXPECTED_ERROR_TEXT
from tests.bench.load import get_peak_memory_mb
from tests.bench.timing import format_ms, print_table
from tests.support.bot_harness import open_harness
from tests.support.worst_case_battles import KNOWN_WORST_CASES, build_army_file, generate_worst_case

MAX_MEMORY_MB, MAX_LATENCY_SECONDS = 1_000, 0.1
COMMANDS = [
    ("roll round", {}),
    ("roll round", {}),
    ("battle log", {}),
    ("Details", {}),
    ("battle status", {}),
    ("unit show", {"unit": "Host 1"}),
    ("unit edit", {"unit": "Host 1", "ac": "4"}),
    ("order", {"unit": "Host 0", "target": "Host 1"}),
    ("gm undo", {}),
    ("roll round", {"rounds": 100}),
    ("battle log", {"file": True}),
    ("army export", {}),
    ("army save", {"name": "Hosts"}),
]


class DiscardingList(list):
    """Replaces simcord's logs, so that their memory is not attributed to the bot."""

    def append(self, _):
        pass


class LatencyMonitor:
    """Measures gaps between event loop ticks, capped at this process's CPU time so that other load does not count."""

    def __init__(self):
        self.max_latency, self.latency_by_command = 0, {}

    async def sample_latency(self):
        while True:
            wall_start, cpu_start = perf_counter(), process_time()
            await asyncio.sleep(0.002)
            self.max_latency = max(self.max_latency, min(perf_counter() - wall_start, process_time() - cpu_start))

    @contextmanager
    def measure_command(self, command):
        self.max_latency = 0
        yield
        self.latency_by_command[command] = max(self.max_latency, self.latency_by_command.get(command, 0))


async def run_commands(harness, monitor, seed):
    """Run `COMMANDS` on the worst-case battle for `seed`, and return a description of each one rejected by a limit."""
    rules, layout, rows = generate_worst_case(seed)
    harness.channel, rejections, file = harness.guild.create_text_channel(f"field-{seed}"), [], build_army_file(rows)
    await harness.start_battle(rules)
    if layout:
        await harness.run_command("battle field", layout=layout)
    for command, options in [("army import", {"file": file}), *COMMANDS]:
        with monitor.measure_command(command):
            if command != "Details":
                response = await harness.run_command(command, **options)
            elif harness.get_reports():
                response = await harness.click_button(harness.board, command)
        assert UNEXPECTED_ERROR_TEXT not in response, (seed, command)
        if "limit" in response or "at most" in response or "Nothing was added" in response:
            rejections.append(f"{command}: {response.text[-150:]!r}")
            if command in ("army import", "roll round") and not await harness.get_round():
                break
    return rejections


async def _measure_seeds(database_path, seeds):
    monitor, rows = LatencyMonitor(), []
    async with open_harness(database_path) as harness:
        harness.env.backend.http_requests = harness.env.backend.transcript = DiscardingList()
        gc.freeze()  # as `shieldwall run` does
        sampling_task = asyncio.create_task(monitor.sample_latency())
        for seed in seeds:
            monitor.latency_by_command = {}
            rejections = await run_commands(harness, monitor, seed)
            command = max(monitor.latency_by_command, key=monitor.latency_by_command.get)
            size = len(await harness.bot.game_manager.load_current_state(harness.channel.id))
            rows.append(
                (monitor.latency_by_command[command], seed, command, f"{size / 1e6:.2f} MB", "; ".join(rejections))
            )
        sampling_task.cancel()
    return sorted(rows, reverse=True)


def benchmark_latency():
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MB * 1_000_000,) * 2)
    seeds = os.environ.get("SEEDS", "").split() or [*KNOWN_WORST_CASES, *map(str, range(20))]
    with tempfile.TemporaryDirectory() as directory:
        rows = asyncio.run(_measure_seeds(Path(directory) / "battles.db", seeds))
    print_table(
        ["Longest hold", "Seed", "Command", "The battle", "Refused"],
        [(format_ms(latency), *rest) for latency, *rest in rows[:5]],
    )
    slow_count = sum(latency > MAX_LATENCY_SECONDS for latency, *_ in rows)
    print(
        f"{slow_count} of {len(rows)} battles held the loop for over {format_ms(MAX_LATENCY_SECONDS)}. "
        f"Peak memory: {get_peak_memory_mb(os.getpid()):.0f} MB."
    )
