"""Load tests of the commander: how fast other channels are served while many searches are queued."""

import asyncio
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median
from time import perf_counter

from bot.examples import EXAMPLES
from bot.game.round_timer import RoundTimer
from bot.game.state import Game
from bot.services.armies import deploy_army
from bot.storage import battles
from bot.storage.migration_runner import migrate_database
from rules.battle import Battle
from tests.bench.timing import format_ms, print_table
from tests.support.fake_discord_server import GM_USER, FakeDiscordServer

ROLL_COUNT, DEADLINE_COUNT, SAMPLE_COUNT = 100, 1_000, 15
COMMANDED_IDS = range(1_000, 1_000 + DEADLINE_COUNT)
UNCOMMANDED_IDS = range(5_000, 5_000 + 2 * SAMPLE_COUNT + 1)
SPARE_COMMANDED_ID, UNCOMMANDED_DEADLINE_ID = 6_000, 7_000


def store_sieges(database_path, *, has_deadlines):
    """Store the sieges, each with its id as channel id and guild id. The uncommanded deadline is the last one due."""
    migrate_database(database_path)
    army = EXAMPLES["siege"].build_saved_army()
    battle = Battle("", field=army.battlefield)
    deploy_army(battle, army, None)
    with closing(sqlite3.connect(database_path)) as connection, connection:
        for number in (*COMMANDED_IDS, *UNCOMMANDED_IDS, SPARE_COMMANDED_ID, UNCOMMANDED_DEADLINE_ID):
            is_due = has_deadlines and number in (*COMMANDED_IDS, UNCOMMANDED_DEADLINE_ID)
            timer = RoundTimer(3_600, deadline=number) if is_due else RoundTimer()
            battle.seed = str(number)
            battle.commanded_sides = ("Horde",) if number in (*COMMANDED_IDS, SPARE_COMMANDED_ID) else ()
            game = Game(number, number, number, "Siege", [int(GM_USER["id"])], battle, timer)
            connection.execute(
                "INSERT INTO battles (id, guild_id, channel_id, started_by, wake_at) VALUES (?, ?, ?, ?, ?)",
                (number, number, number, number, timer.deadline),
            )
            connection.execute("INSERT INTO states VALUES (?, ?)", (number, battles.encode_game(game).decode()))


async def time_command(discord, command, channel_id):
    """Return the seconds until the response to `command`, or for a roll until its report."""
    first_index, started = len(discord.requests), perf_counter()
    interaction_id = await discord.dispatch_command(command, str(channel_id))
    method = "PATCH" if command == "roll round" else "POST"
    requests = await discord.wait_until(
        lambda: [
            request
            for request in discord.requests[first_index:]
            if request.method == method and f"secret{interaction_id}" in request.path
        ]
    )
    return requests[0].received_at - started


async def time_other_channels(discord, channel_ids):
    """Return the median seconds of `/battle status` and of `/roll round`, in battles with no commander."""
    samples = []
    for channel_id in channel_ids:
        samples.append([await time_command(discord, name, channel_id) for name in ("battle status", "roll round")])
        await asyncio.sleep(0.3)
    return [median(times) for times in zip(*samples, strict=True)]


async def measure_rolls(directory):
    """Return other channels' times alone and during `ROLL_COUNT` commanded rolls, and the seconds that those take."""
    store_sieges(directory / "shieldwall.db", has_deadlines=False)
    async with FakeDiscordServer().serve() as discord, discord.start_bot(directory):
        await discord.wait_until_connected()
        await time_command(discord, "roll round", UNCOMMANDED_IDS[-1])
        idle_times, started = await time_other_channels(discord, UNCOMMANDED_IDS[:SAMPLE_COUNT]), perf_counter()
        for channel_id in COMMANDED_IDS[:ROLL_COUNT]:
            await discord.dispatch_command("roll round", str(channel_id))
        busy_times = await time_other_channels(discord, UNCOMMANDED_IDS[SAMPLE_COUNT:-1])
        for count in range(len(UNCOMMANDED_IDS), len(UNCOMMANDED_IDS) + ROLL_COUNT):
            await discord.wait_until(lambda count=count: len(discord.find_messages_by_title("Round 1")) > count)
        assert not any("could not plan" in str(message) for message in discord.messages.values())
        return idle_times, busy_times, perf_counter() - started


async def measure_deadlines(directory):
    """Time an uncommanded deadline, other channels and a commanded roll, behind `DEADLINE_COUNT` deadlines."""
    store_sieges(directory / "shieldwall.db", has_deadlines=True)
    async with FakeDiscordServer().serve() as discord, discord.start_bot(directory):
        await discord.wait_until_connected()
        started = perf_counter()
        await discord.wait_until(lambda: discord.find_requests("POST", f"/channels/{UNCOMMANDED_DEADLINE_ID}/messages"))
        return (
            perf_counter() - started,
            await time_other_channels(discord, UNCOMMANDED_IDS[:SAMPLE_COUNT]),
            await time_command(discord, "roll round", SPARE_COMMANDED_ID),
        )


def benchmark_commander_load():
    with tempfile.TemporaryDirectory() as first_directory, tempfile.TemporaryDirectory() as second_directory:
        idle_times, roll_times, total_seconds = asyncio.run(measure_rolls(Path(first_directory)))
        deadline_seconds, backlog_times, commanded_seconds = asyncio.run(measure_deadlines(Path(second_directory)))
    print_table(
        ["With no commander", "Alone", f"{ROLL_COUNT} commanded rolls", f"{DEADLINE_COUNT:,} commanded deadlines"],
        [
            [name, *map(format_ms, times)]
            for name, *times in zip(
                ("`/battle status`", "`/roll round`"), idle_times, roll_times, backlog_times, strict=True
            )
        ],
    )
    print(
        f"The {ROLL_COUNT} rolls take {total_seconds:.0f} s. Behind the deadlines, one with no commander is reported "
        f"{deadline_seconds:.1f} s after login, and a commanded `/roll round` takes {commanded_seconds:.1f} s."
    )
