"""Tests that databases from earlier releases open without data loss.

Never regenerate them: they represent users' files.
"""

import csv
import io
import json
import re
import shutil
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from bot.storage.migration_runner import migrate_database
from rules.armies.csv_export import unescape_cell
from tests.storage.generate_fixture import METHODS, SECRET_NOTE, collect_exports, open_campaign
from tests.support.bot_harness import get_text, open_harness

RELEASED_DIRECTORY = Path(__file__).parent / "released"
FORMAT_2_OUTPUT = json.loads((RELEASED_DIRECTORY / "format-2.json").read_bytes())  # recorded by release 0.2.0
DAY_SECONDS, GRACE_SECONDS = 86_400, 120


def assert_same_units(actual, expected, label=""):
    """Assert that CSV export `actual` equals `expected` in every column that `expected` has."""
    actual, expected = (
        list(csv.DictReader(io.StringIO(export.removeprefix("\ufeff")))) for export in (actual, expected)
    )
    actual, expected = ([unescape_row(row) for row in rows] for rows in (actual, expected))
    expected = [upgrade_format_1_row(row) if "area" in row else row for row in expected]
    assert expected and [{column: row.get(column) for column in expected[0]} for row in actual] == expected, label


def unescape_row(row):
    """Remove the escapes that stop spreadsheets from converting cells, since earlier releases wrote fewer of them."""
    return {column: unescape_cell(cell) for column, cell in row.items()} | {"hd": row["hd"].removesuffix(" HD")}


def upgrade_format_1_row(row):
    """Convert the area attack in `row` to a magic power, and its space-separated traits to comma-separated."""
    area, used = row.pop("area"), row.pop("area_used")
    terms = re.sub(r"(\d+) uses?$", r"x\1", area.replace(" catches", " magic catches"))
    return row | {
        "powers": area and f"area attack: {terms}",
        "used": used and f"area attack x{used}",
        "traits": row["traits"].replace(" ", ", "),
    }


def load_expected_exports(database_path):
    recorded = json.loads(database_path.with_suffix(".json").read_text(encoding="utf-8"))
    return {label: "".join(lines) for label, lines in recorded.items()}


async def download_log(harness, by=None):
    return (await (await harness.run_command("battle log", file=True, by=by)).read_attachment()).decode()


def parse_round_numbers(text):
    return sorted({int(number) for number in re.findall(r"Round (\d+)", text)})


@pytest.fixture(scope="session")
def get_upgraded_path(tmp_path_factory):
    """A function that returns the path of an upgraded copy of a released database, upgrading each only once."""

    @cache
    def upgrade_copy(released_path):
        migrate_database(path := shutil.copy(released_path, tmp_path_factory.mktemp("upgraded") / "battles.db"))
        return path

    return upgrade_copy


@pytest.fixture(params=sorted(RELEASED_DIRECTORY.glob("*-campaign.db")), ids=lambda path: path.stem)
def released_path(request):
    return request.param


@pytest.fixture
async def campaign(request, tmp_path, released_path, get_upgraded_path):
    """A harness on a copy of the released database, 30 seconds after that release stopped.

    Its pending chart takes a worker process to draw, so it is deleted unless the parameter is "with chart".
    """
    path = shutil.copy(get_upgraded_path(released_path), tmp_path / "battles.db")
    if getattr(request, "param", None) != "with chart":
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("DELETE FROM outbox WHERE json_array_length(letter, '$.message.chart')")
    async with open_campaign(path, elapsed_seconds=30) as harness:
        yield harness


async def test_exports_match_release_after_redo_and_undo(campaign, released_path):
    actual, expected = await collect_exports(campaign), load_expected_exports(released_path)
    assert list(actual) == list(expected)
    for label, export in expected.items():
        assert_same_units("".join(actual[label]), export, label)


async def test_released_export_imports_as_same_units(harness, released_path):
    for label, export in load_expected_exports(released_path).items():
        harness.channel = harness.create_thread()
        await harness.start_battle({"morale": "bx"})
        await harness.run_command("army import", file=("army.csv", export.encode()))
        assert_same_units((await harness.export_csv()).decode(), export, label)


@pytest.mark.parametrize("campaign", ["with chart"], indirect=True)
async def test_pending_messages_are_delivered_once(campaign):
    def list_attachment_suffixes(channel):
        return [
            Path(file.filename).suffix for message in campaign.get_messages(channel) for file in message.attachments
        ]

    await campaign.restart_bot()
    assert [parse_round_numbers(report.embeds[0].title) for report in campaign.get_reports()] == [[2]]
    assert list_attachment_suffixes(campaign.channels["attack-roll"]) == [".png"], "the chart of an ended battle"
    assert list_attachment_suffixes(campaign.channels["every-blow"]) == [".md"], "the log of several rounds"
    assert "Gate Guard" in get_text(campaign.board) and "Gate Guard" in await campaign.get_details(
        campaign.get_reports()[0]
    )
    assert not await campaign.bot.game_manager.database.fetch_all("SELECT 1 FROM outbox WHERE letter IS NOT NULL")


async def test_notes_and_hidden_units_stay_secret(campaign):
    assert SECRET_NOTE in await campaign.run_command("unit show", unit="Gate Guard")
    assert SECRET_NOTE not in await campaign.run_command("unit show", unit="Gate Guard", by=campaign.player2)
    assert set(await campaign.get_units()) - set(await campaign.get_units(campaign.player3)) == {"Riders", "Wolves"}
    assert not re.search(f"Riders|Wolves|{SECRET_NOTE}", campaign.get_public_text())


async def test_round_rolls_after_grace_period_with_stored_orders_and_dice(campaign):
    before = await campaign.get_column("hp_left")
    await campaign.env.advance_time(GRACE_SECONDS / 2)
    assert await campaign.get_round() == 2
    await campaign.env.advance_time(GRACE_SECONDS / 2)
    assert await campaign.get_round() == 3
    # Only the Giant's manual rolls (d20 20, damage 777) can cause this much damage.
    assert before["Gatehouse"] - (await campaign.get_column("hp_left"))["Gatehouse"] >= 777
    assert re.search(r"Gate Guard.*Dragon.*\b17\b", get_text(campaign.get_reports()[-1]))


async def test_migrated_note_belongs_to_unit_owner_and_accepts_reply(campaign):
    inbox = await campaign.click_button((await campaign.run_command("gm status")).message, "Notes")
    await campaign.submit_modal(
        await campaign.select_option(inbox.message, "Reply", "Gate Guard, round 3"), "It is barred."
    )
    assert SECRET_NOTE in campaign.get_dms(campaign.player1)[0]


async def test_stored_manual_morale_roll_is_used(campaign):
    await campaign.run_command("gm morale", unit="Archers", action="check")
    assert (await campaign.get_column("status"))["Archers"] == "routed", "a 12 against a score of 11"


async def test_stored_deadline_triggers_round(campaign):
    campaign.channel = campaign.channels["margin"]
    await campaign.env.advance_time(DAY_SECONDS - 60)
    assert await campaign.get_round() == 2
    await campaign.env.advance_time(60)
    assert await campaign.get_round() == 3


async def test_ended_battle_stays_ended_until_undo(campaign):
    campaign.channel = campaign.channels["attack-roll"]
    response = await campaign.run_command("roll round")
    assert response.is_ephemeral and "has ended" in response
    await campaign.run_command("gm undo")
    await campaign.roll_round()


@pytest.mark.parametrize("method", METHODS)
async def test_log_is_readable_and_battle_continues(campaign, method):
    campaign.channel = campaign.channels[method]
    if (await campaign.load_game()).is_ended:
        await campaign.run_command("gm undo")
    await campaign.roll_round()
    gm_log, enemy_log, spectator_log = [
        await download_log(campaign, member) for member in (campaign.gm, campaign.player2, campaign.player3)
    ]
    for log in (gm_log, enemy_log, spectator_log):
        assert parse_round_numbers(log) == list(range(1, await campaign.get_round() + 1))
        assert all(text in log for text in ("Rearguard", "Scouts", "Dragon"))
    assert (
        all(text in gm_log for text in (SECRET_NOTE, "123", "banner")) and SECRET_NOTE not in enemy_log + spectator_log
    )


async def test_saved_setup_keeps_house_rules_and_is_playable(campaign):
    campaign.channel = campaign.create_thread()
    await campaign.start_battle(army="Siege")
    game = await campaign.load_game()
    assert (game.battle.rules.morale, game.battle.rules.damage, game.clock.period_seconds) == (
        "bx",
        "rolled",
        DAY_SECONDS,
    )
    await campaign.roll_round()


async def test_format_1_database_opens_without_data_loss(tmp_path):
    async with open_harness(shutil.copy(RELEASED_DIRECTORY / "format-1.db", tmp_path / "battles.db")) as harness:
        assert "77" in harness.get_public_text(), "a notice that was pending is delivered"
        assert_same_units(
            (await harness.export_csv()).decode(), (RELEASED_DIRECTORY / "format-1.csv").read_text(encoding="utf-8")
        )
        assert SECRET_NOTE in await harness.run_command("gm status")
        assert parse_round_numbers(await download_log(harness)) == [1, 2, 3, 4]
        before = (await harness.load_game()).battle
        await harness.run_command("gm redo")
        assert (await harness.load_game()).battle != before
        await harness.roll_round()
        assert await harness.get_round() == 5
        for _ in range((await harness.load_game()).undo_step_count):
            await harness.run_command("gm undo")
        assert await harness.get_units() == {}
        await harness.run_command("army load", name="Siege")
        assert len(await harness.get_units()) == 8


@pytest.fixture
async def siege(tmp_path, get_upgraded_path):
    """A harness on `format-2.db`, in which release 0.2.0 left two battles of the siege example.

    The default channel awaits orders for round 3, with a deadline, a fireball order, a note, hidden Wolves, a step to
    redo and an undelivered report of round 2. In the channel "attack-roll", round 2 was rolled and undone.
    """
    path = shutil.copy(get_upgraded_path(RELEASED_DIRECTORY / "format-2.db"), tmp_path / "battles.db")
    async with open_campaign(path, elapsed_seconds=30) as harness:
        yield harness


async def assert_format_2_export(harness, label):
    assert_same_units((await harness.export_csv()).decode(), "".join(FORMAT_2_OUTPUT["exports"][label]), label)


async def hold_guards(harness):
    """Order the Guards to stay, as they did in release 0.2.0. Their default order now moves them to the Gate."""
    assert "hold" in await harness.run_command("order", unit="Guards", action="hold")


def post_format_2_message(harness, label):
    """Post a message as the bot, with the components that release 0.2.0 sent in the message `label`."""
    harness.env.backend.create_message(
        harness.channel.id, harness.bot.user.id, label, components=FORMAT_2_OUTPUT["components"][label]
    )
    return harness.get_messages()[-1]


async def test_format_2_keeps_state_pending_report_undo_steps_and_saved_armies(siege):
    assert [report.embeds[0].title for report in siege.get_reports()] == ["Round 2"]
    assert "fireball" in get_text(siege.get_reports()[0]) and siege.get_reports()[0].attachments
    assert parse_round_numbers(await download_log(siege)) == [1, 2]
    assert SECRET_NOTE in await siege.run_command("gm status")
    assert not re.search(f"Wolves|Riders|{SECRET_NOTE}", siege.get_public_text())
    await assert_format_2_export(siege, "stored")
    await siege.run_command("gm redo")
    await assert_format_2_export(siege, "redone")
    for _ in range(2):
        await siege.run_command("gm undo")
    await assert_format_2_export(siege, "at round 1")
    for army_name in ("Set-up", "Garrison"):
        siege.channel = siege.create_thread()
        await siege.start_battle(army=army_name)
        await assert_format_2_export(siege, army_name)


async def test_format_2_deadline_rolls_round_with_stored_orders(siege):
    await hold_guards(siege)
    await siege.env.advance_time(DAY_SECONDS - 60)
    assert await siege.get_round() == 2
    await siege.env.advance_time(60)
    assert re.search("Wizard → Gnolls.*fireball", get_text(siege.get_reports()[-1]))
    await assert_format_2_export(siege, "round 3")


async def test_format_2_undone_round_repeats_with_same_dice(siege):
    siege.channel = siege.channels["attack-roll"]
    await hold_guards(siege)
    report = await siege.roll_round()
    assert re.findall(r"🎲 (\d+)", report.text) == FORMAT_2_OUTPUT["undone_round_dice"].split()
    await assert_format_2_export(siege, "undone round")


async def test_format_2_buttons_and_menus_still_work(siege):
    report = post_format_2_message(siege, "round 1 report")
    assert "Round 1: details" in await siege.click_button(report, "Details")
    assert "out of date" in await siege.click_button(report, "Roll round")
    panel = post_format_2_message(siege, "order panel")
    assert "**Orcs**: hold" in await siege.select_option(panel, "Action", "Hold", siege.player2)
    assert "Ordered: hold" in await siege.run_command("unit show", unit="Orcs")
