"""Load tests: many stored battles, many concurrent channels, and repeated crashes."""

import asyncio
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from time import perf_counter

from bot.game.state import Game
from bot.storage import battles
from bot.storage.migration_runner import migrate_database
from tests.bench.commander_load import benchmark_commander_load
from tests.bench.timing import format_ms, print_table
from tests.support.battle_factory import order_unit
from tests.support.bot_harness import open_harness
from tests.support.crash_injection import run_crash_test
from tests.support.fake_discord_server import GM_USER, GUILD_ID, FakeDiscordServer
from tests.support.image_fixtures import create_field_battle

STORED_BATTLE_COUNT, CHANNEL_COUNT = 10_000, 1_000
FIRST_CHANNEL_ID = 1_000
LAYOUT = "Camp, Tor (hill), Pines (woods)"
UNITS = [
    ("Veterans", "A", 200, "Camp", {"hp": 200}),
    ("Archers", "A", 200, "Camp", {"hp": 200}),
    ("Wizard", "A", 1, "Camp", {"hp": 200, "powers": "fireball"}),
    ("Orcs", "B", 200, "Tor", {"hp": 200}),
    ("Goblins", "B", 200, "Pines", {"hp": 200}),
]


def store_battles(database_path, battle_count):
    """Insert `battle_count` battles, each with its id as channel id, a battlefield and a fireball order."""
    migrate_database(database_path)
    battle = create_field_battle(LAYOUT, *UNITS, method="every-blow")
    order_unit(battle, "Wizard", target="Orcs", power="fireball")
    game = Game(0, int(GUILD_ID), 0, "Idle", [int(GM_USER["id"])], battle)
    with closing(sqlite3.connect(database_path)) as connection, connection:
        for number in range(1, battle_count + 1):
            game.id = game.channel_id = number
            battle.seed, battle.units[0].name = str(number), f"Guard {number}"  # makes every image unique
            # Every tenth battle has a deadline in the far future.
            wake_at = 4e9 if number % 10 == 0 else None
            connection.execute(
                "INSERT INTO battles (id, guild_id, channel_id, started_by, wake_at) VALUES (?, ?, ?, ?, ?)",
                (number, GUILD_ID, number, number, wake_at),
            )
            connection.execute("INSERT INTO states VALUES (?, ?)", (number, battles.encode_game(game).decode()))


def get_peak_memory_mb(pid):
    line = next(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) / 1000


def list_child_pids(pid):
    return [child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]


async def measure_idle_costs(database_path):
    """Return the median seconds for a restart and for one pass of the deadline scheduler."""
    async with open_harness(database_path) as harness:
        restart_times, scheduler_times = [], []
        for _ in range(7):
            started = perf_counter()
            await harness.restart_bot()
            restart_times.append(perf_counter() - started)
            started = perf_counter()
            await harness.bot.deadline_scheduler._poll_deadlines()
            scheduler_times.append(perf_counter() - started)
        return sorted(restart_times)[3], sorted(scheduler_times)[3]


async def measure_concurrent_rolls(directory):
    """Roll a round in `CHANNEL_COUNT` channels at once, against a bot subprocess over HTTP and WebSocket.

    Return the seconds until the last response, report and image, and the idle, peak and worker memory in MB.
    """
    async with FakeDiscordServer().serve() as discord, discord.start_bot(directory) as bot:
        await discord.wait_until_connected()
        await discord.run_command("battle rules")
        discord.requests.clear()
        idle_mb, started = get_peak_memory_mb(bot.process.pid), perf_counter()
        for channel_id in range(FIRST_CHANNEL_ID, FIRST_CHANNEL_ID + CHANNEL_COUNT):
            await discord.dispatch_command("roll round", str(channel_id))
        while (
            len([message for message in discord.messages.values() if "image" in str(message["embeds"])])
            < 2 * CHANNEL_COUNT
        ):
            await asyncio.sleep(0.5)  # until every report and board has its image
        response_times = [request.received_at for request in discord.requests if request.path.endswith("/callback")]
        report_times = [
            request.received_at
            for request in discord.requests
            if request.method == "PATCH" and "image" not in str(request.body)
        ]
        assert len(response_times) == len(discord.find_messages_by_title("Round 1")) == CHANNEL_COUNT
        assert all("fireball" in str(report).lower() for report in discord.find_messages_by_title("Round 1"))
        memory = (
            idle_mb,
            get_peak_memory_mb(bot.process.pid),
            sum(map(get_peak_memory_mb, list_child_pids(bot.process.pid))),
        )
        return [
            timestamp - started
            for timestamp in (max(response_times), max(report_times), discord.requests[-1].received_at)
        ], memory


def benchmark_load():
    with tempfile.TemporaryDirectory() as directory:
        empty_path, full_path = Path(directory, "empty.db"), Path(directory, "shieldwall.db")
        store_battles(full_path, STORED_BATTLE_COUNT)
        (empty_restart, empty_pass), (full_restart, full_pass) = (
            asyncio.run(measure_idle_costs(database_path)) for database_path in (empty_path, full_path)
        )
        (response_seconds, report_seconds, image_seconds), (idle_mb, peak_mb, workers_mb) = asyncio.run(
            measure_concurrent_rolls(Path(directory))
        )
    print_table(
        [f"With {STORED_BATTLE_COUNT:,} stored battles", "Measured", "Limit"],
        [
            [
                f"Slowest acknowledgement when {CHANNEL_COUNT:,} channels roll at once",
                format_ms(response_seconds),
                "3,000 ms",
            ],
            ["Rounds a second, saved and reported", f"{CHANNEL_COUNT / report_seconds:,.0f}", ""],
            [
                "The same, with the field drawn for the report and the board",
                f"{CHANNEL_COUNT / image_seconds:,.0f}",
                "",
            ],
            ["The bot's memory, before and at its peak", f"{idle_mb:.0f} and {peak_mb:.0f} MB", "150 MB"],
            ["Its workers' peak memory", f"{workers_mb:.0f} MB", ""],
            ["Restart", format_ms(full_restart), f"with none: {format_ms(empty_restart)}"],
            ["One pass of the deadline loop", format_ms(full_pass), f"with none: {format_ms(empty_pass)}"],
        ],
    )
    benchmark_commander_load()


def run_crash_soak():
    totals = []
    for seed in range(20):  # a fresh database for every twelve kills keeps the replay short
        with tempfile.TemporaryDirectory() as directory:
            totals.append(run_crash_test(Path(directory), kill_count=12, seed=seed, is_commanded=seed % 2 == 1))
    round_count, duplicate_count = map(sum, zip(*totals, strict=True))
    print(
        f"240 kills, half of them in commanded battles, {round_count:,} rounds: none lost, half applied or doubled. "
        f"{duplicate_count} reports were sent twice."
    )
