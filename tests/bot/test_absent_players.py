"""Players who miss consecutive deadlines are no longer awaited or pinged."""

import pytest

SECONDS_PER_HOUR = 3_600


async def miss_deadlines(harness, count):
    """Let `count` deadlines expire with player 1 ready and player 2 silent."""
    for _ in range(count):
        await harness.keep_orders(harness.player1)
        harness.pop_pings()
        await harness.env.advance_time(SECONDS_PER_HOUR)


async def get_absent_owners(harness):
    return (await harness.load_game()).absent_owners


async def test_absent_player_is_not_awaited_or_pinged_and_gm_is_told_once(harness):
    await harness.start_stalemate(deadline="1h")
    await harness.add_unit("Wolves", "Horde", 3, hidden=True, owner=harness.player2)
    await miss_deadlines(harness, 2)
    # The first ping is the reminder before the second deadline.
    assert harness.pop_pings() == [harness.player2.id, harness.player1.id, harness.gm.id]
    assert f"no order from {harness.player2.mention}" in harness.get_messages()[-1].content
    assert f"Not waiting for {harness.player2.mention}" in harness.board.content
    await harness.restart_bot()
    dm_count = len(harness.get_dms(harness.player2))
    await harness.keep_orders(harness.player1)
    await harness.env.advance_time(SECONDS_PER_HOUR)
    assert await harness.get_round() == 4
    await harness.run_command("gm undo")
    assert set(harness.pop_pings()) == {harness.player1.id} and len(harness.get_dms(harness.player2)) == dm_count


@pytest.mark.parametrize("method", ["command", "panel", "button"])
async def test_next_order_makes_absent_player_awaited_again(harness, method):
    await harness.start_stalemate(deadline="1h")
    await harness.add_unit("Ogres", "Horde", 3, hp=200, owner=harness.player2)
    await miss_deadlines(harness, 2)
    harness.pop_pings()
    if method == "command":
        await harness.run_command("order", unit="Brutes", action="hold", by=harness.player2)
    elif method == "panel":
        panel = await harness.click_button(harness.board, "Orders", harness.player2)
        await harness.select_option(panel.message, "Action", "Hold", harness.player2)
    else:
        await harness.keep_orders(harness.player2)
    assert not harness.pop_pings() and "Not waiting" not in harness.board.content
    await harness.keep_orders(harness.player1)
    assert await harness.get_round() == (3 if method == "button" else 2)  # only the button confirms every unit
    assert harness.player2.mention in (await harness.load_game()).pending_owners


async def test_only_consecutive_missed_deadlines_count(harness):
    await harness.start_stalemate(deadline="1h")
    await miss_deadlines(harness, 1)
    await harness.keep_orders()
    await miss_deadlines(harness, 1)
    assert await harness.get_round() == 3 and not await get_absent_owners(harness)


async def test_order_to_hidden_unit_does_not_end_absence(harness):
    await harness.start_stalemate(deadline="1h")
    await harness.add_unit("Wolves", "Horde", 3, hidden=True, owner=harness.player2)
    await miss_deadlines(harness, 2)
    board_text = harness.board.content
    await harness.run_command("order", unit="Wolves", action="hold", by=harness.player2)
    assert harness.board.content == board_text


async def test_idle_pause_makes_nobody_absent(harness):
    await harness.start_stalemate(deadline="1h")
    await harness.env.advance_time(5 * SECONDS_PER_HOUR)
    harness.pop_pings()
    await harness.keep_orders(harness.player1)
    assert await harness.get_round() == 2 and harness.pop_pings() == [harness.player2.id]


async def test_round_does_not_roll_early_when_every_owner_is_absent(harness):
    await harness.start_stalemate(deadline="1h")
    await harness.add_unit("Militia", "Town", 30, hp=200)
    await miss_deadlines(harness, 2)
    await harness.run_command("unit remove", unit="Guards")
    await harness.env.advance_time(SECONDS_PER_HOUR / 2)
    assert await harness.get_round() == 2 and "Everyone is ready" not in harness.board.content


async def test_undo_takes_back_a_missed_deadline_but_not_a_return(harness):
    await harness.start_stalemate(deadline="1h")
    await miss_deadlines(harness, 2)
    await harness.run_command("gm undo")
    assert not await get_absent_owners(harness)
    await harness.run_command("gm redo")
    assert await get_absent_owners(harness) == [harness.player2.mention]
    await harness.keep_orders(harness.player1)
    await harness.run_command("gm damage", unit="Guards", amount="1")
    await harness.keep_orders(harness.player2)
    for expected_round in (3, 2):
        await harness.run_command("gm undo")
        assert await harness.get_round() == expected_round and not await get_absent_owners(harness)
