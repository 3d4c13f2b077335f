"""Benchmarks `/order` and the Orders panel, which dry-run the next round, with 100 units."""

import asyncio
import tempfile
from pathlib import Path

from tests.bench.case_timing import time_case
from tests.bench.command_cases import build_cases, set_up_battle
from tests.bench.timing import format_ms, print_table
from tests.support.bot_harness import open_harness

UNIT_COUNT = 100
CASE_NAMES = ("/order", "**Orders**", "a choice in a menu")
SCENARIOS = ("no field", "a field", "a field, 49 units marching")


async def time_scenario(scenario):
    """Return the median seconds until each of `CASE_NAMES` is answered."""
    with tempfile.TemporaryDirectory() as directory:
        async with open_harness(Path(directory) / "bench.db") as harness:
            await set_up_battle(harness, UNIT_COUNT)
            if scenario != "no field":
                await harness.run_command("battle field", layout="open")
            for index in range(0, UNIT_COUNT - 2, 2) if "marching" in scenario else ():
                await harness.run_command("order", by=harness.player1, unit=f"Unit {index}", target="Unit 1")
            cases = build_cases(harness)
            return [(await time_case(harness, *cases[name], repeat_count=9))[0] for name in CASE_NAMES]


def benchmark_orders():
    rows = [[scenario, *map(format_ms, asyncio.run(time_scenario(scenario)))] for scenario in SCENARIOS]
    print_table([f"{UNIT_COUNT} units", *CASE_NAMES], rows)
