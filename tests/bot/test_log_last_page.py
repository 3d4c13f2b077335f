"""The last page of /battle log: what the next round waits for, and the buttons for orders."""

from tests.support.bot_harness import get_button_labels


async def start_at_round(harness, round_count, **options):
    await harness.start_stalemate(**options)
    for _ in range(round_count):
        await harness.roll_round()


async def test_only_the_latest_round_has_the_deadline_and_orders(harness):
    await start_at_round(harness, 2, deadline="24h")
    deadline_markup = f"<t:{int((await harness.load_game()).clock.deadline)}:"
    page = await harness.run_command("battle log", round=1, by=harness.player1)
    assert deadline_markup not in page and "Orders" not in get_button_labels(page.message)

    page = await harness.click_button(page.message, "Round 2 ▶", harness.player1)
    assert deadline_markup in page and "Round 3" in page and "your orders" in page
    assert "Orders for round 3" in await harness.click_button(page.message, "Orders", harness.player1)


async def test_ready_player_is_not_asked_again_but_sees_the_deadline(harness):
    await start_at_round(harness, 1, deadline="24h")
    page = await harness.run_command("battle log", round=1, by=harness.player1)
    await harness.click_button(page.message, "Keep orders", harness.player1)
    game = await harness.load_game()
    assert game.pending_owners == [harness.player2.mention]

    page = await harness.run_command("battle log", round=1, by=harness.player1)
    assert "your orders" not in page and f"<t:{int(game.clock.deadline)}:" in page
    assert {"Orders", "Keep orders"} & set(get_button_labels(page.message)) == {"Orders"}


async def test_hidden_enemy_does_not_change_the_last_page(harness):
    await start_at_round(harness, 1)
    expected = (await harness.run_command("battle log", round=1, by=harness.player1)).text
    await harness.add_unit("Wolves", "Horde", 5, hidden=True, owner=harness.player3)
    assert (await harness.run_command("battle log", round=1, by=harness.player1)).text == expected
    assert "No deadline" in expected


async def test_ended_battle_asks_for_no_orders(harness):
    await start_at_round(harness, 1)
    await harness.click_button((await harness.run_command("battle end")).message, "End the battle")
    page = await harness.run_command("battle log", round=1, by=harness.player1)
    assert "Round 2" not in page and "Orders" not in get_button_labels(page.message)
