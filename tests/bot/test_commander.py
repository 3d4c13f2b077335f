"""`/gm commander`: its preview, its rounds and its secrets."""

import asyncio
import os
import signal

import pytest

from bot.services import commander_search
from bot.workers.pool import WorkerPools
from bot.workers.process import ResourceLimitError
from tests.support.bot_harness import Response, get_text
from tests.support.commander import list_commander_orders, parse_preview

pytestmark = pytest.mark.usefixtures("few_trials")
HORDE = {"Orcs", "Ogres", "Goblins", "Gnolls"}


async def start_siege(harness, **options):
    await harness.start_battle(army="siege", **options)
    return await harness.run_command("gm commander", side="horde")


async def start_commanded_stalemate(harness, **options):
    await harness.start_stalemate(**options)
    await harness.add_unit("Trolls", "Wild", 30, ac="2", hp=200)
    await harness.run_command("gm commander", side="Wild")


def start_due_deadlines(harness, seconds):
    harness.env.backend.advance_clock(seconds)
    harness.bot.deadline_scheduler.start()


async def wait_until(harness, predicate, channel=None):
    async with asyncio.timeout(60):
        while not predicate(await harness.load_game(channel)):  # noqa: ASYNC110 - a commit sets no event
            await asyncio.sleep(0.005)


async def test_preview_round_and_undone_round_agree(harness, searches):
    await start_siege(harness)
    for round_number in (1, 2, 3):
        preview = await harness.run_command("gm commander")
        assert preview.is_ephemeral and parse_preview(preview).keys() <= HORDE and parse_preview(preview)
        await harness.roll_round()
        battle = (await harness.load_game()).battle
        await harness.run_command("gm undo")
        assert parse_preview(await harness.run_command("gm commander")) == parse_preview(preview)
        await harness.roll_round()
        assert (await harness.load_game()).battle == battle
        assert await list_commander_orders(harness, round_number) == [*parse_preview(preview).items()] * 2


async def test_several_rounds_equal_single_rounds(harness, searches):
    await start_siege(harness)
    await harness.run_command("gm commander", side="Keep")
    await harness.run_command("roll round", rounds=3)
    battle, orders = (await harness.load_game()).battle, await list_commander_orders(harness, 3)
    await harness.run_command("gm undo")
    for _ in range(3):
        await harness.roll_round()
    assert battle.round == 3 and (await harness.load_game()).battle == battle
    assert orders and await list_commander_orders(harness, 3) == orders * 2


async def test_gm_orders_and_owned_units_are_left_alone(harness, searches):
    await start_siege(harness)
    await harness.run_command("unit edit", unit="Ogres", owner=harness.player1)
    await harness.run_command("order", unit="Orcs", action="hold")
    preview = await harness.run_command("gm commander")
    assert parse_preview(preview).keys() == {"Goblins", "Gnolls"} and "**Orcs** (GM's order): hold" in preview
    assert (await harness.run_command("gm status")).text.count("follow the commander") == 2
    assert "follow the commander" not in preview
    await harness.roll_round()
    battle = (await harness.load_game()).battle
    assert battle.find_unit("Orcs").place == battle.find_unit("Ogres").place == "Road"
    assert dict(await list_commander_orders(harness, 1, harness.player1)).keys() == {"Goblins", "Gnolls"}
    assert not await list_commander_orders(harness, 1, harness.player2)
    assert "Orcs" in parse_preview(await harness.run_command("gm commander"))


async def test_stop_undo_redo_and_restart(harness, searches):
    async def is_on_board():
        return "The commander plays **Horde**" in get_text(harness.board)

    await start_siege(harness)
    assert await is_on_board()
    await harness.run_command("gm commander", side="Horde", stop=True)
    assert not await is_on_board()
    searches.clear()
    await harness.run_command("roll round", rounds=2)
    assert not searches and not await list_commander_orders(harness, 1)
    for command, expected in (("gm undo", False), ("gm undo", True), ("gm undo", False), ("gm redo", True)):
        await harness.run_command(command)
        assert await is_on_board() == expected
    await harness.restart_bot()
    await harness.roll_round()
    assert dict(await list_commander_orders(harness, 1)).keys() == HORDE


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"side": "Elves"}, "no side called"), ({}, "has no side"), ({"side": "Town", "stop": True}, "does not have")],
)
async def test_invalid_request_changes_nothing(harness, options, expected):
    await harness.start_skirmish()
    game = await harness.load_game()
    response = await harness.run_command("gm commander", **options)
    assert expected in response and response.is_ephemeral
    assert "Only this battle's GM" in await harness.run_command("gm commander", side="Town", by=harness.player1)
    assert await harness.load_game() == game


async def test_commander_follows_a_renamed_side_and_forgets_a_removed_one(harness, searches):
    await harness.start_skirmish()
    await harness.run_command("gm commander", side="Raiders")
    await harness.run_command("unit edit", unit="Bandits", side="Outlaws")
    assert "The commander plays **Outlaws**" in get_text(harness.board)
    await harness.run_command("unit remove", unit="Bandits")
    await harness.add_unit("Bandits", "Outlaws", 20)
    assert "commander" not in get_text(harness.board)


@pytest.mark.parametrize("round_count", [1, 2])
async def test_side_in_reserve_is_not_named_or_searched(harness, searches, round_count):
    await harness.start_stalemate()
    await harness.add_unit("Wolves", "Wild", 5, arrives=4)
    request_count = len(harness.env.http_requests)
    await harness.run_command("gm commander", side="Wild")
    assert not [request for request in harness.env.http_requests[request_count:] if "/channels/" in request.path]
    await harness.run_command("roll round", rounds=round_count)
    text = harness.get_public_text() + (await harness.run_command("battle status", by=harness.player1)).text
    assert "commander" not in text and "Wild" not in text and not searches
    await harness.run_command("roll round", rounds=4 - round_count)
    assert "The commander plays **Wild**" in get_text(harness.board)


async def test_last_hidden_unit_attacks_without_a_search(harness, searches):
    await harness.start_battle()
    await harness.add_unit("Veterans", "Town", 20)
    await harness.add_unit("Bandits", "Raiders", 20, hidden=True)
    await harness.run_command("gm commander", side="Raiders")
    assert "Raiders" not in harness.get_public_text()
    assert "Bandits" in await harness.roll_round() and not searches


async def test_deadline_searches_in_the_background_and_ready_up_does_not(harness, searches):
    await start_commanded_stalemate(harness, deadline="1h")
    searches.clear()
    await harness.keep_orders()
    await harness.env.advance_time(3_601)
    assert searches == [("Wild", False), ("Wild", True)] and len(harness.get_reports()) == 2
    assert await list_commander_orders(harness, 1) and await list_commander_orders(harness, 2)


@pytest.mark.parametrize(("unit", "search_count"), [("Guards", 1), ("Trolls", 2)])
async def test_order_during_the_search_counts(harness, searches, unit, search_count):
    """An enemy's order is secret, so only an order on the commanded side repeats the search."""
    await start_commanded_stalemate(harness)
    await harness.add_unit("Wolves", "Wild", 5)
    searches.clear()
    searches.gate.clear()
    with harness.disable_settling():
        roll = await harness.gm.slash(harness.channel, "roll round")
        await searches.wait_for_count(1)
        version = (await harness.load_game()).version
        await harness.gm.slash(harness.channel, "order", unit=unit, action="hold")
        await wait_until(harness, lambda game: game.version > version)
    searches.gate.set()
    await harness.env.settle()
    assert "Round 1" in Response(roll) and len(searches) == search_count
    assert (await harness.load_game()).battle.find_unit(unit).order.action == "hold"


async def test_waiting_searches_block_no_other_deadline(harness, searches):
    channels = [harness.create_thread() for _ in range(6)]
    for harness.channel in channels[1:]:
        await start_commanded_stalemate(harness, deadline="1h")
    harness.channel = channels[0]
    await harness.start_stalemate(deadline="2h")
    harness.bot.deadline_scheduler._processing_limiter._timeout_seconds = 3_600
    searches.clear()
    searches.gate.clear()
    start_due_deadlines(harness, 7_201)
    await searches.wait_for_count(5)
    await wait_until(harness, lambda game: game.battle.round)
    searches.gate.set()
    for channel in channels:
        await wait_until(harness, lambda game: game.battle.round, channel)


async def test_restart_during_a_search_loses_no_round(harness, searches):
    await start_commanded_stalemate(harness, deadline="1h")
    searches.clear()
    searches.gate.clear()
    start_due_deadlines(harness, 3_601)
    await searches.wait_for_count(1)
    await harness.bot.close()
    searches.gate.set()
    await harness.restart_bot()
    assert len(harness.get_reports()) == len(await list_commander_orders(harness, 1)) == 1


@pytest.mark.parametrize("round_count", [1, 3])
async def test_failed_search_gives_default_orders_and_tells_the_gm(harness, searches, monkeypatch, round_count):
    await start_siege(harness)
    attempts = []

    async def fail(*args):
        attempts.append(args)
        raise ResourceLimitError("15 seconds")

    monkeypatch.setattr(WorkerPools, "run_search_job", fail)
    await harness.run_command("roll round", rounds=round_count)
    assert len(attempts) == 1 and harness.pop_pings() == [harness.gm.id]
    assert "default orders ran" in get_text(harness.get_messages()[-1])
    assert "The search failed" in await harness.run_command("gm commander")
    units = (await harness.load_game()).battle.units
    await harness.run_command("gm undo")
    await harness.run_command("gm commander", stop=True)
    await harness.run_command("roll round", rounds=round_count)
    assert (await harness.load_game()).battle.units == units


def kill_own_process(*_):
    os.kill(os.getpid(), signal.SIGTERM)


@pytest.mark.logs_errors
async def test_killed_worker_loses_no_round(harness, monkeypatch):
    preview = await start_siege(harness)
    workers = harness.bot.game_manager.workers
    os.kill(await workers.run_search_job(harness.guild.id, False, os.getpid), signal.SIGTERM)
    await harness.roll_round()
    assert dict(await list_commander_orders(harness, 1)) == parse_preview(preview)
    assert "default orders" not in harness.get_public_text()
    monkeypatch.setattr(commander_search, "choose_plan", kill_own_process)
    await harness.roll_round()
    assert await harness.get_round() == 2 and "could not plan round 2" in harness.get_public_text()


async def test_user_search_does_not_queue_behind_background_searches(monkeypatch):
    started_jobs, release_event = [], asyncio.Event()

    async def run_job(_, function, name):
        started_jobs.append(name)
        if name == "deadline":
            await release_event.wait()

    monkeypatch.setattr("bot.workers.process.WorkerProcess.run_job", run_job)
    workers = WorkerPools()
    jobs = [asyncio.create_task(workers.run_search_job(guild_id, True, str, "deadline")) for guild_id in range(1_000)]
    await asyncio.sleep(0)
    await asyncio.wait_for(workers.run_search_job(999, False, str, "command"), 60)
    release_event.set()
    await asyncio.gather(*jobs)
    assert started_jobs.index("command") <= 3 and len(started_jobs) == 1_001


async def test_preview_says_how_to_hand_over_units_if_all_have_owners(harness):
    await harness.start_stalemate()
    assert "no_owner:True" in await harness.run_command("gm commander", side="Horde")
    await harness.run_command("unit edit", unit="Horde", no_owner=True)
    assert "no_owner:True" not in await harness.run_command("gm commander")
