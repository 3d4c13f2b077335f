"""Tests of HTTP 403 responses that are not about permissions, rejected uploads, and mentions on the board."""

import pytest

from bot.discord_io.upload_fallback import UPLOAD_REJECTED_TEXT

SEND_ROUTE, RESPONSE_ROUTE = ("POST", "/channels/*/messages"), ("PATCH", "/webhooks/*")


@pytest.mark.parametrize("code", [0, 40333])
async def test_unknown_403_is_retried_without_blaming_permissions_or_stopping_the_timer(harness, code):
    await harness.start_stalemate(deadline="24h")
    deadline = (await harness.load_game()).clock.deadline
    harness.env.inject_error(*SEND_ROUTE, status=403, code=code, times=None)
    await harness.run_command("gm damage", unit="Guards", amount="123")
    assert "I lack" not in await harness.run_command("gm status")
    assert (await harness.load_game()).clock.deadline == deadline
    harness.env.backend.faults.clear()
    await harness.env.advance_time(60)
    assert harness.get_public_text().count("123 damage") == 1


async def test_unknown_403_on_a_pin_is_not_blamed_on_permissions(harness):
    harness.env.inject_error("PUT", "/channels/*/pins/*", status=403, times=None)
    await harness.start_skirmish()
    assert "I lack" not in harness.get_public_text()


@pytest.mark.parametrize(("status", "code"), [(403, 50013), (403, 400001), (413, 40005)])
@pytest.mark.parametrize("is_response", [True, False], ids=["response", "channel post"])
async def test_report_is_sent_without_its_rejected_file(harness, status, code, is_response):
    await harness.start_stalemate(deadline="24h")
    if not is_response:
        harness.env.inject_error(*RESPONSE_ROUTE, status=404, code=10015, times=None)
    harness.env.inject_error(*(RESPONSE_ROUTE if is_response else SEND_ROUTE), status=status, code=code)
    await harness.gm.slash(harness.channel, "roll round", rounds=2)
    (report,) = harness.get_reports()
    assert not report.attachments and UPLOAD_REJECTED_TEXT in report.embeds[0].footer.text
    assert (await harness.load_game()).clock.deadline


async def test_private_response_is_sent_without_its_rejected_file(harness):
    await harness.start_stalemate()
    harness.env.inject_error("POST", "/interactions/*", status=403, code=400001)
    assert UPLOAD_REJECTED_TEXT in await harness.run_command("army export")


@pytest.mark.parametrize("is_reposted", [False, True])
async def test_board_mentions_are_resolved_by_an_edit_and_ping_nobody(harness, is_reposted):
    await harness.start_stalemate()
    if is_reposted:
        channel = harness.bot.get_partial_messageable(harness.channel.id)
        await channel.get_partial_message(harness.board.id).delete()
    await harness.add_unit("Ogres", "Horde", 2)
    *_, last_edit = (
        request.json
        for request in harness.env.http_requests
        if request.method == "PATCH" and request.path.endswith(f"/messages/{harness.board.id}")
    )
    expected_ids = {harness.gm.id, harness.player1.id, harness.player2.id}
    assert set(map(int, last_edit["allowed_mentions"]["users"])) == expected_ids
    assert harness.get_pings() == []
