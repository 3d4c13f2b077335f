"""Tests that players in a thread are told how to reopen it once it is archived."""

import pytest

from bot.render.wait_status import ARCHIVED_THREAD_HINT
from tests.support.bot_harness import get_text


@pytest.mark.parametrize("is_in_thread", [True, False])
async def test_board_ping_and_direct_message_explain_reopening_only_in_a_thread(harness, is_in_thread):
    if is_in_thread:
        harness.channel = harness.create_thread()
    await harness.start_stalemate(deadline="1h")
    await harness.env.advance_time(3_601)
    ping = next(message for message in reversed(harness.get_messages()) if "Your orders for" in message.content)
    await harness.run_command("order", unit="Guards", target="Brutes", by=harness.player1)
    await harness.run_command("order", unit="Guards", action="hold")
    for text in (get_text(harness.board), ping.content, *harness.get_dms(harness.player1)):
        assert (ARCHIVED_THREAD_HINT in text) == is_in_thread
