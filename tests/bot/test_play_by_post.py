"""Orders, readiness and the round timer."""

import re

import discord
import pytest

from tests.support.bot_harness import get_components, get_text

HOUR_SECONDS, DAY_SECONDS = 3_600, 86_400


async def test_the_round_rolls_when_everyone_is_ready(harness):
    await harness.start_stalemate(deadline="24h")
    assert f"Waiting for {harness.player1.mention} {harness.player2.mention}" in get_text(harness.board)
    receipt = await harness.run_command("order", unit="Guards", action="hold", by=harness.player1)
    assert receipt.is_ephemeral and "Orders for round 1" in receipt and "**Guards**: hold" in receipt
    assert f"Waiting for {harness.player2.mention}\n" in get_text(harness.board)
    await harness.click_button(harness.board, "Keep orders", harness.player2)
    assert "**Guards → Brutes** *(holding" in get_text(harness.get_reports()[0]) and await harness.get_round() == 1


async def test_gm_is_pinged_once_when_all_ready_without_deadline(harness):
    await harness.start_stalemate()
    for player in (harness.player1, harness.player2, harness.player2):
        await harness.click_button(harness.board, "Keep orders", player)
    assert harness.get_pings() == [harness.gm.id] and await harness.get_round() == 0
    assert not (await harness.click_button(harness.get_messages()[-1], "Roll round")).is_ephemeral


async def test_order_buttons_reject_member_without_units(harness):
    await harness.start_stalemate()
    for label in ("Orders", "Keep orders"):
        assert "You have no unit" in await harness.click_button(harness.board, label, harness.player4)


async def test_role_can_own_a_unit(harness):
    role = harness.guild.create_role("Defenders")
    member = harness.guild.add_member(harness.env.create_user("member"), roles=[role])
    await harness.start_stalemate(deadline="4h")
    await harness.run_command("unit edit", unit="Guards", owner=role)
    await harness.click_button(harness.board, "Keep orders", harness.player2)
    await harness.env.advance_time(3 * HOUR_SECONDS)
    assert harness.pop_pings() == [role.id] * 2, "on getting the unit, and as a reminder"
    assert "not yours" in await harness.run_command("order", unit="Guards", by=harness.player1)
    await harness.run_command("order", unit="Guards", action="hold", by=member)
    assert await harness.get_round() == 1


async def test_only_the_late_player_is_reminded_and_only_once(harness):
    await harness.start_stalemate(deadline="24h")
    await harness.add_unit("Elves", "Town", 5, owner=harness.player3)
    for name in ("Orcs", "Goblins", "Kobolds"):
        await harness.add_unit(name, "Horde", 50, owner=harness.player4)
    for player in (harness.player1, harness.player2, harness.player3):
        await harness.click_button(harness.board, "Keep orders", player)
    harness.pop_pings()
    await harness.env.advance_time(18 * HOUR_SECONDS - 10)
    assert harness.pop_pings() == []
    await harness.env.advance_time(HOUR_SECONDS)
    await harness.restart_bot()
    await harness.env.advance_time(5 * HOUR_SECONDS)
    assert harness.pop_pings() == [harness.player4.id]
    await harness.env.advance_time(10)
    report = get_text(harness.get_reports()[0])
    assert report.count("standing orders)") == 3 and f"standing orders ran for {harness.player4.mention}" in report


async def test_receipt_near_deadline_names_correct_round(harness):
    await harness.start_stalemate(deadline="1h")
    await harness.env.advance_time(HOUR_SECONDS - 1)
    assert "Orders for round 1" in await harness.run_command("order", unit="Guards", action="hold", by=harness.player1)
    await harness.env.advance_time(1)
    assert "**Guards → Brutes** *(holding" in get_text(harness.get_reports()[0])
    assert "Orders for round 2" in await harness.run_command("order", unit="Brutes", action="hold", by=harness.player2)


async def test_order_racing_deadline_applies_to_round_on_receipt(harness):
    await harness.start_stalemate(deadline="1h")
    harness.env.backend.advance_clock(HOUR_SECONDS)
    (receipt,) = await harness.run_concurrently(
        harness.player1.slash(harness.channel, "order", unit="Guards", action="hold")
    )
    assert await harness.get_round() == 1
    assert ("round 1" in receipt) == ("**Guards → Brutes** *(holding" in get_text(harness.get_reports()[0]))


@pytest.mark.parametrize("deadline_passed", [False, True])
async def test_concurrent_gm_and_timer_rolls_resolve_one_round(harness, deadline_passed):
    await harness.start_stalemate(deadline="1h")
    await harness.run_command("gm add", member=harness.player4)
    harness.env.backend.advance_clock(HOUR_SECONDS * deadline_passed)
    responses = await harness.run_concurrently(
        harness.gm.slash(harness.channel, "roll round"),
        harness.player4.slash(harness.channel, "roll round"),
        harness.gm.click(harness.board, label="Roll round"),
    )
    assert await harness.get_round() == len(harness.get_reports()) == 1
    rejections = [response for response in responses if response.is_ephemeral]
    assert len(rejections) >= 2 and all(re.search("just now|out of date", response.text) for response in rejections)
    assert "Not rolled" not in harness.get_public_text()


async def test_a_second_gm_must_wait_five_seconds(harness):
    await harness.start_stalemate()
    await harness.run_command("gm add", member=harness.player4)
    await harness.roll_round()
    assert "Another GM rolled round 1 just now" in await harness.run_command("roll round", by=harness.player4)
    await harness.env.advance_time(5)
    assert "Round 2" in await harness.run_command("roll round", by=harness.player4)


async def test_after_downtime_one_round_resolves(harness):
    await harness.start_stalemate(deadline="24h")
    await harness.restart_bot(downtime_seconds=3 * DAY_SECONDS + HOUR_SECONDS)
    assert await harness.get_round() == 1 and harness.pop_pings() == [harness.player1.id, harness.player2.id]
    assert (await harness.load_game()).clock.deadline == harness.env.now().timestamp() + DAY_SECONDS


async def test_timer_pauses_after_consecutive_idle_rounds(harness):
    await harness.start_stalemate(deadline="1h")
    for player in (harness.player1, harness.player2):
        await harness.click_button(harness.board, "Keep orders", player)
    await harness.env.advance_time(30 * DAY_SECONDS)
    assert await harness.get_round() == 3
    assert harness.get_pings()[-1] == harness.gm.id and "clock is paused" in get_text(harness.board)
    await harness.click_button(harness.board, "Keep orders", harness.player1)
    await harness.env.advance_time(HOUR_SECONDS)
    assert await harness.get_round() == 4


async def test_timer_runs_only_while_two_sides_are_in_play(harness):
    await harness.start_battle(deadline="90m")
    await harness.add_unit("Veterans", "Town", 200)
    await harness.run_command("gm deadline", pause=False)
    await harness.env.advance_time(DAY_SECONDS)
    await harness.add_unit("Kobold", "Horde")
    await harness.run_command("gm dice", unit="Veterans", d20=15)
    await harness.env.advance_time(89 * 60)
    assert await harness.get_round() == 0
    await harness.env.advance_time(DAY_SECONDS)
    assert await harness.get_round() == 1 and harness.get_pings() == [harness.gm.id]


async def test_deadline_can_be_paused_extended_and_disabled(harness):
    await harness.start_stalemate(deadline="10h")
    await harness.env.advance_time(4 * HOUR_SECONDS)
    await harness.run_command("gm deadline", pause=True)
    await harness.env.advance_time(5 * DAY_SECONDS)
    await harness.run_command("gm deadline", pause=False)
    await harness.run_command("gm deadline", extend="1h 30m")
    await harness.env.advance_time(7.4 * HOUR_SECONDS)
    assert await harness.get_round() == 0
    await harness.env.advance_time(0.1 * HOUR_SECONDS)
    assert await harness.get_round() == 1
    await harness.run_command("gm deadline", every="off")
    await harness.env.advance_time(5 * DAY_SECONDS)
    assert await harness.get_round() == 1
    assert "like 24h" in await harness.run_command("gm deadline", every="24")


async def test_when_ready_ask_leaves_the_roll_to_the_gm(harness):
    await harness.start_stalemate(deadline="10h")
    await harness.run_command("gm deadline", when_ready="ask")
    harness.pop_pings()
    for player in (harness.player1, harness.player2):
        await harness.click_button(harness.board, "Keep orders", player)
    assert await harness.get_round() == 0 and harness.pop_pings() == [harness.gm.id]


async def test_buttons_survive_restart_and_stale_button_is_replaced(harness):
    await harness.start_stalemate()
    first_report = (await harness.roll_round()).message
    await harness.restart_bot(downtime_seconds=3 * DAY_SECONDS)
    assert "Orders for round 2" in await harness.click_button(first_report, "Orders", harness.player1)
    second_report = (await harness.click_button(first_report, "Roll round")).message
    await harness.run_command("gm undo")
    for stale_report in (first_report, second_report):
        error_response = await harness.click_button(stale_report, "Roll round")
        assert error_response.is_ephemeral and "out of date" in error_response
    assert "Round 1: details" in await harness.click_button(first_report, "Details")
    assert "took that back" in await harness.click_button(second_report, "Details")
    assert "Round 2" in await harness.click_button(error_response.message, "Roll round")


async def test_button_from_earlier_battle_does_not_affect_current_battle(harness):
    await harness.start_stalemate()
    report = (await harness.roll_round()).message
    await harness.run_command("unit remove", unit="Brutes")
    await harness.run_command("battle end")
    await harness.start_stalemate()
    await harness.roll_round()
    assert "earlier battle" in await harness.click_button(report, "Roll round")
    assert "Round 1: details" in await harness.click_button(report, "Details")
    assert [button["label"] for button in get_components(harness.get_boards()[0])] == ["Details"]
    assert harness.channel.pinned_messages() == [harness.board]


async def test_the_log_has_rounds_and_rulings(harness):
    await harness.start_stalemate()
    assert "Nothing has happened" in await harness.run_command("battle log")
    await harness.roll_round(Guards=11)
    await harness.run_command("gm damage", unit="Guards", amount="123")
    await harness.roll_round()
    response = await harness.run_command("battle log", round=1, by=harness.player1)
    assert "🎲 11" in response and "123 damage" in response
    assert "no round 7" in await harness.run_command("battle log", round=7)
    log = (await (await harness.run_command("battle log", file=True, by=harness.player1)).read_attachment()).decode()
    assert re.findall("^## (.*)", log, re.MULTILINE) == ["Round 1", "After round 1", "Round 2"]


async def test_a_round_does_not_stall_when_the_gm_removes_the_last_late_player(harness):
    await harness.start_stalemate()
    await harness.run_command("gm deadline", when_ready="roll")
    await harness.click_button(harness.board, "Keep orders", harness.player1)
    await harness.run_command("unit edit", unit="Brutes", no_owner=True)
    await harness.env.advance_time(DAY_SECONDS)
    assert await harness.get_round() == 1


async def test_the_gm_is_warned_of_a_role_that_cannot_be_pinged(harness):
    overwrite = discord.PermissionOverwrite(mention_everyone=False)
    harness.channel = harness.guild.create_text_channel("plain", overwrites={harness.guild.me: overwrite})
    await harness.start_battle()
    assert "will not notify" in await harness.add_unit("Orcs", "Horde", owner=harness.guild.create_role("Quiet"))
    assert "will not notify" not in await harness.add_unit(
        "Elves", "Wood", owner=harness.guild.create_role("Loud", mentionable=True)
    )


async def test_period_not_divisible_by_four_sends_reminder_and_rolls(harness):
    await harness.start_stalemate(deadline="1.5m")
    await harness.env.advance_time(90)
    assert await harness.get_round() == 1 and harness.pop_pings() == [harness.player1.id, harness.player2.id] * 2


async def test_setting_a_deadline_when_all_are_ready_rolls_unless_a_round_was_just_undone(harness):
    await harness.start_stalemate()
    for player in (harness.player1, harness.player2):
        await harness.click_button(harness.board, "Keep orders", player)
    assert "The round rolls at" in await harness.run_command("gm deadline", every="24h")
    await harness.env.advance_time(120)
    assert await harness.get_round() == 1
    await harness.run_command("gm undo")
    assert "paused" in await harness.run_command("gm deadline", every="48h")
    assert await harness.get_round() == 0
