"""Benchmarks every command, button and autocomplete through simcord."""

import asyncio
import gc
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from unittest.mock import patch

import aiosqlite
import discord

from bot.discord_io import interaction_responder
from tests.bench.case_timing import REPEAT_COUNT, time_case
from tests.bench.command_cases import build_cases, set_up_battle
from tests.bench.commander_commands import benchmark_commander_commands
from tests.bench.flow_cases import build_flow_cases
from tests.bench.timing import format_ms, print_table
from tests.support.bot_harness import open_harness


async def build_baseline_case(harness, database):
    """Register a command that only commits once and replies, and return its case."""
    await database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE calls (id);")

    @harness.bot.tree.command(description="One commit")
    async def commit(interaction: discord.Interaction):
        await database.execute("INSERT INTO calls VALUES (?)", (interaction.id,))
        await database.commit()
        await interaction.response.send_message("Done.", ephemeral=True)

    await harness.bot.tree.sync()
    return None, lambda _: harness.gm.slash(harness.channel, "commit"), None


async def time_all_cases(unit_count, round_count, repeat_count=REPEAT_COUNT):
    with tempfile.TemporaryDirectory() as directory:
        async with (
            open_harness(Path(directory) / "bench.db") as harness,
            aiosqlite.connect(Path(directory) / "bare.db") as database,
        ):
            baseline_case = await build_baseline_case(harness, database)
            await set_up_battle(harness, unit_count)
            for _ in range(round_count):
                await harness.run_command("roll round")
            times, cases = {}, build_cases(harness) | await build_flow_cases(harness, unit_count)

            async def time_with_baseline(case):
                return [await time_case(harness, *timed_case, repeat_count) for timed_case in (case, baseline_case)]

            with patch(
                "bot.discord_io.interaction_responder.render_error", side_effect=interaction_responder.render_error
            ) as error_spy:
                for name, case in cases.items():
                    error_spy.reset_mock()
                    times[name] = await time_with_baseline(case)
                    assert error_spy.called == ("refused" in name), (name, error_spy.call_args)
                with patch.object(harness.bot.game_manager.workers, "run_system_job", return_value=None):
                    chart_case = cases["/battle end, with its chart"]
                    times["/battle end, its chart aside"] = await time_with_baseline(chart_case)
            return times


async def benchmark_during_forecast():
    """Time forecasts, and a command in another channel with and without a 100-unit forecast running."""
    with tempfile.TemporaryDirectory() as directory:
        async with open_harness(Path(directory) / "bench.db") as harness:
            large_channel = harness.channel
            await harness.start_battle()
            await harness.run_command(
                "army import",
                file=("a.txt", "".join(f"{'AB'[index % 2]}:\n20 Orcs {index}\n" for index in range(100)).encode()),
            )
            harness.channel = harness.create_thread()
            await harness.start_skirmish()

            async def measure_response_time():
                with harness.disable_settling():
                    started, result = perf_counter(), await harness.gm.slash(harness.channel, "battle status")
                while not result.acknowledged:
                    await asyncio.sleep(0.0002)
                return perf_counter() - started

            gc.freeze()  # as `shieldwall run` does
            idle_times = [await measure_response_time() for _ in range(300)]
            forecast_times = []
            for channel, command, options in (
                (harness.channel, "gm odds", {}),
                (harness.channel, "gm odds", {}),
                (harness.channel, "gm balance", {"unit": "Bandits"}),
                (large_channel, "gm odds", {}),
                (large_channel, "gm balance", {"unit": "Orcs 1"}),
            ):
                started = perf_counter()
                await harness.run_command(command, channel=channel, **options)
                forecast_times.append(perf_counter() - started)
            with harness.disable_settling():
                odds = await harness.gm.slash(large_channel, "gm odds")
            busy_times = []
            while not (odds.response and odds.response.embeds):
                busy_times.append(await measure_response_time())
                await asyncio.sleep(0.005)
            await harness.env.settle()
    print_table(
        ["Forecast", "2 units", "100 units"],
        [
            ["`/gm odds`, the first, which starts a worker", format_ms(forecast_times[0]), ""],
            ["`/gm odds`", format_ms(forecast_times[1]), format_ms(forecast_times[3])],
            ["`/gm balance`", format_ms(forecast_times[2]), format_ms(forecast_times[4])],
        ],
    )
    print(
        f"Another channel's `/battle status` takes {format_ms(median(idle_times))} alone, "
        f"and {format_ms(median(busy_times))} while odds run for 100 units (slowest {format_ms(max(busy_times))})."
    )


def benchmark_commands():
    runs = [asyncio.run(time_all_cases(*size)) for size in ((20, 1), (100, 1), (20, 100))]
    response_seconds, idle_seconds = (
        median(baseline_times[index] for run in runs for _, baseline_times in run.values()) for index in (0, 1)
    )
    print(f"The bare command answers in {format_ms(response_seconds)}, and is done in {format_ms(idle_seconds)}.\n")

    def format_cell(run, name, index):
        command_times, baseline_times = run[name]
        return f"{format_ms(command_times[index])} ({command_times[index] / baseline_times[index]:.1f}x)"

    print_table(
        ["Command", "Answer, 20 units", "Done, 20 units", "Done, 100 units", "Done, 20 units, round 100"],
        [
            [name, format_cell(runs[0], name, 0), *(format_cell(run, name, 1) for run in runs)]
            for name in sorted(runs[0])
        ],
    )
    asyncio.run(benchmark_during_forecast())
    benchmark_commander_commands()
