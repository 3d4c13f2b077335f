"""Repeatedly kills a real bot process during a battle, and verifies the state that it leaves."""

import asyncio
import json
import multiprocessing
import re
import sqlite3
import time
from contextlib import closing, suppress
from itertools import count
from random import Random

import bot.services.battle
from bot.services import commander_search
from bot.storage import battles
from bot.storage.codecs import decompress_json
from rules.combat.round import fight_round
from rules.commander import command_side
from rules.errors import UserError
from tests.support.battle_factory import order_unit
from tests.support.bot_harness import open_harness

TRIAL_COUNT = 20
LAYOUT = "Camp, Tor (hill), Pines (woods)"
ARMY_CSV = b"""name,side,count,ac,hp,damage,hidden,place,traits,powers
A,Town,900,2,9000,1d6,,Camp,,
B,Horde,900,2,9000,1d6,,Tor,regenerates 1,
Spy 0,Town,1,2,4,1d6,yes,Camp,,
Wizard,Town,1,2,9000,1d4,,Camp,,fireball x9
"""


def run_battle(directory, is_commanded, round_count=None):
    asyncio.run(_play_rounds(directory, is_commanded, round_count))


async def _play_rounds(directory, is_commanded, round_count):
    """Play `round_count` rounds, or until killed if None, logging each report and edit as the simulated Discord
    receives it.
    """
    bot.services.battle.generate_seed = lambda: "soak"
    commander_search.TRIAL_COUNT = TRIAL_COUNT
    with (directory / "discord.txt").open("ab", buffering=0) as transcript:

        class RequestRecorder(list):
            def append(self, request):
                body = request.json if isinstance(request.json, dict) else {}
                titles = [embed.get("title", "") for embed in body.get("embeds") or []]
                # An edit that adds an image has no content, and is not a duplicate.
                if titles and re.match(r"Round \d+$", titles[0]) and (request.method == "POST" or "content" in body):
                    transcript.write(f"{json.dumps([body.get('content'), body['embeds']])}\n".encode())
                for spy_name in re.findall(r"'title': '. Changed (Spy \d+)", str(request.json)):
                    transcript.write(f"{spy_name}\n".encode())

        def restore_discord_state(env):
            """Recreate the last report, because the simulated Discord's state was lost with the previous process."""
            backend, start_counter_path = env.backend, directory / "start_count.txt"
            with start_counter_path.open("ab", buffering=0) as file:
                file.write(b".")
            backend.advance_clock(3_600 * start_counter_path.stat().st_size)
            [channel] = (candidate for candidate in backend.channels.values() if candidate.name == "field")
            for content, embeds in _read_reports(directory)[-1:]:
                backend.create_message(channel.id, backend.bot_user.id, content, embeds=embeds, broadcast=False)
            backend.http_requests = RequestRecorder()

        async with open_harness(directory / "battles.db", before_start=restore_discord_state) as harness:
            await harness.run_command("battle start", method="every-blow", field=LAYOUT)
            if not (await harness.load_game()).battle.units:
                await harness.run_command("army import", file=("army.csv", ARMY_CSV))
            if is_commanded and not (await harness.load_game()).battle.commanded_sides:
                await harness.run_command("gm commander", side="Horde")
            spy_number = int((await harness.load_game()).battle.units[2].name.split()[1])
            for step in count(1) if round_count is None else range(1, round_count + 1):
                if await harness.get_round() % 2:
                    await harness.run_command("order", unit="Wizard", power="fireball", target="B")
                await harness.run_command("roll round")
                await harness.run_command("unit edit", unit="Spy", name=f"Spy {spy_number + step}")


def run_crash_test(directory, kill_count, seed, *, is_commanded=False):
    """Kill and restart the bot `kill_count` times. Return the number of rounds fought and of duplicate reports."""
    random, context = Random(seed), multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "rules.dice.bulk_sampling"])
    for _ in range(kill_count):
        process = context.Process(target=run_battle, args=(directory, is_commanded))
        report_count = len(_read_reports(directory))
        process.start()
        if random.random() < 0.75:  # otherwise, on a busy machine, every kill would precede the first round
            while len(_read_reports(directory)) == report_count and process.is_alive():
                time.sleep(0.01)
        time.sleep(random.uniform(0, 0.5))
        assert process.is_alive()
        process.kill()
        process.join()
        _verify_database(directory)
    process = context.Process(target=run_battle, args=(directory, is_commanded, 2))
    process.start()
    process.join()
    assert process.exitcode == 0
    fought_count, posted_rounds = _verify_database(directory)
    assert list(dict.fromkeys(posted_rounds)) == list(range(1, fought_count + 1)), "every round is reported, in order"
    return fought_count, len(posted_rounds) - fought_count


def _read_reports(directory):
    """Return the (content, embeds) of each round report that the simulated Discord has received."""
    transcript_path = directory / "discord.txt"
    lines = transcript_path.read_text().split("\n")[:-1] if transcript_path.exists() else []
    return [json.loads(line) for line in lines if line.startswith("[")]


def _verify_database(directory):
    """Assert that the database is consistent with what was posted.

    Return the battle's round and the posted round numbers.
    """
    transcript_path = directory / "discord.txt"
    transcript = transcript_path.read_text() if transcript_path.exists() else ""
    posted_rounds = [int(embeds[0]["title"].split()[1]) for _, embeds in _read_reports(directory)]
    spy_numbers = [int(number) for number in re.findall(r"^Spy (\d+)", transcript, re.MULTILINE)]
    with closing(sqlite3.connect(directory / "battles.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        schema_version = database.execute("PRAGMA user_version").fetchone()[0]
        states = database.execute("SELECT game FROM states").fetchall() if schema_version else []
        battle = battles.decode_game(states[0][0]).battle if states else None
        if not battle or not battle.units:
            assert not posted_rounds
            return 0, posted_rounds
        assert [number for (number,) in database.execute("SELECT round FROM log ORDER BY number")] == list(
            range(1, battle.round + 1)
        )
        first_step = database.execute("SELECT game FROM steps WHERE kind = 'round' ORDER BY number LIMIT 1").fetchone()
    assert max(posted_rounds, default=0) <= battle.round and max(spy_numbers, default=0) <= int(
        battle.units[2].name.split()[1]
    )
    # Replay the same seed without interruption: a partly applied or repeated round would not match.
    replay = battles.decode_game(decompress_json(first_step[0])).battle if first_step else battle
    while replay.round < battle.round:
        if replay.round % 2:
            with suppress(UserError):  # raised once the power has no uses left
                order_unit(replay, "Wizard", target="B", power="fireball")
        for side in replay.commanded_sides:
            command_side(replay, side, TRIAL_COUNT)
        fight_round(replay)
    assert _get_unit_states(replay) == _get_unit_states(battle)
    assert battle.field and (battle.round < 2 or battle.find_unit("Wizard").power_use_counts), (
        "the battlefield and the powers are exercised"
    )
    return battle.round, posted_rounds


def _get_unit_states(battle):
    return [(unit.hp_histogram, unit.place, unit.power_use_counts) for unit in battle.units]
