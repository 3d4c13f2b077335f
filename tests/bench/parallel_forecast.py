"""Benchmarks a forecast with ten mixed units per side, on one core and on two. Run it on an idle machine."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench.timing import measure_seconds, print_table
from tests.support.bot_harness import open_harness
from tests.support.worst_case_battles import build_army_file

CREATURES = ["Gnolls", "Elves", "Archers", "Dwarves", "Orcs"] * 4
ARMY_FILE = build_army_file(
    [
        {"name": f"{creature} {index}", "stats": creature, "side": "AB"[index % 2], "count": 17 + index}
        for index, creature in enumerate(CREATURES)
    ]
)


async def count_bot_trials(directory):
    """Return the number of trials that `/gm odds` completes within its time limit."""
    async with open_harness(directory / "battles.db") as harness:
        await harness.start_battle()
        await harness.run_command("army import", file=ARMY_FILE)
        await harness.run_command("gm odds")  # to start the workers
        return int(
            re.search(r"([\d,]+) under attack-roll", (await harness.run_command("gm odds")).text)[1].replace(",", "")
        )


def measure_throughput(directory):
    """Return trials per second of a seeded CLI forecast, and the trial counts of time-limited CLI and bot forecasts."""
    (army_path := directory / ARMY_FILE[0]).write_bytes(ARMY_FILE[1])
    command = [sys.executable, "-c", "from bot.cli.main import app; app()", "odds", army_path, "--json"]
    seeded_seconds = measure_seconds(
        lambda: subprocess.run([*command, "--seed", "1"], check=True, capture_output=True), 1
    )
    trials_match = re.search(rb'"trials": (\d+)', subprocess.run(command, check=True, capture_output=True).stdout)
    return 9_604 / seeded_seconds, int(trials_match[1]), asyncio.run(count_bot_trials(directory))


def benchmark_parallel_forecast():
    available_cores, results = sorted(os.sched_getaffinity(0)), []
    for core_count in (1, 2):
        os.sched_setaffinity(0, available_cores[:core_count])
        with tempfile.TemporaryDirectory() as directory:
            results.append(measure_throughput(Path(directory)))
    os.sched_setaffinity(0, available_cores)
    names = "`shieldwall odds --seed`, battles a second", "`shieldwall odds`, battles fought", "`/gm odds`, likewise"
    print_table(
        ["Odds", "One core", "Two", "Ratio"],
        [
            (name, f"{one_core:,.0f}", f"{two_cores:,.0f}", f"{two_cores / one_core:.2f}x")
            for name, one_core, two_cores in zip(names, *results, strict=True)
        ],
    )
