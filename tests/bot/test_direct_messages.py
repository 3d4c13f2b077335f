"""Tests of direct messages: persistence, failure reports and the opt-out."""

import pytest

HOUR_SECONDS, DAY_SECONDS = 3_600, 86_400
FAILURE_TEXT = "did not get a direct message"


@pytest.fixture
async def harness(harness):
    """A timed battle in which player 1 has given an order, so that a GM's order sends them a direct message."""
    await harness.start_stalemate(deadline="1h")
    await harness.run_command("order", unit="Guards", target="Brutes", by=harness.player1)
    return harness


def fail_direct_messages(harness, member, status, code=0):
    path = f"/channels/{member.user.dm_channel.id}/messages"
    harness.env.inject_error("POST", path, status=status, code=code, times=None)


async def override_order(harness, action="hold"):
    return await harness.run_command("order", unit="Guards", action=action)


async def test_pending_message_survives_a_restart_and_is_sent_once(harness):
    fail_direct_messages(harness, harness.player1, 503)
    assert FAILURE_TEXT not in await override_order(harness)
    harness.env.backend.faults.clear()
    for _ in range(2):
        await harness.restart_bot()
    (text,) = harness.get_dms(harness.player1)
    assert "hold" in text and "/notifications" in text


async def test_pending_message_delays_no_round_report_or_other_recipient(harness):
    await harness.run_command("order", unit="Brutes", target="Guards", by=harness.player2)
    fail_direct_messages(harness, harness.player1, 503)
    await override_order(harness)
    await harness.run_command("order", unit="Brutes", action="hold")
    assert len(harness.get_dms(harness.player2)) == 1
    await harness.env.advance_time(2 * HOUR_SECONDS)
    assert len(harness.get_reports()) == await harness.get_round() >= 2
    assert harness.get_dms(harness.player1) == []


@pytest.mark.parametrize("code", [50007, 50278])
async def test_each_rejection_is_reported_to_the_gm_only_and_in_private(harness, code):
    public_text = harness.get_public_text()
    fail_direct_messages(harness, harness.player1, 403, code)
    for action in ("hold", "withdraw"):
        response = await override_order(harness, action)
        assert response.is_ephemeral and f"<@{harness.player1.id}> {FAILURE_TEXT}" in response
    (notice,) = harness.get_dms(harness.gm)
    assert FAILURE_TEXT in notice and harness.get_public_text() == public_text
    assert FAILURE_TEXT not in await harness.run_command("gm status")


async def test_message_that_fails_for_a_day_is_reported_at_the_next_gm_command(harness):
    fail_direct_messages(harness, harness.player1, 503)
    await override_order(harness)
    await harness.env.advance_time(DAY_SECONDS + HOUR_SECONDS)
    await harness.restart_bot()
    assert FAILURE_TEXT not in await harness.run_command("battle status", by=harness.player2)
    assert FAILURE_TEXT in await harness.run_command("gm status")


async def test_rejected_failure_notice_is_not_retried(harness):
    harness.env.inject_error("POST", "/users/@me/channels", status=403, code=50007, times=None)
    assert FAILURE_TEXT in await override_order(harness)
    await harness.env.advance_time(60)
    assert await harness.bot.game_manager.database.fetch_all("SELECT id FROM direct_outbox") == []


async def test_player_turns_direct_messages_off_and_on(harness):
    response = await harness.run_command("notifications", direct_messages=False, by=harness.player1)
    assert response.is_ephemeral and "**off**" in response
    await harness.restart_bot()
    assert "**off**" in await harness.run_command("notifications", by=harness.player1)
    assert "**on**" in await harness.run_command("notifications", by=harness.player2)
    assert "turned off" in await override_order(harness)
    await harness.run_command("notifications", direct_messages=True, by=harness.player1)
    assert FAILURE_TEXT not in await override_order(harness, "withdraw")
    (text,) = harness.get_dms(harness.player1)
    assert "withdraw" in text
