"""A user who has been on one side sees no other side's secrets until a GM confirms."""

from random import Random

import pytest

from tests.support.bot_harness import get_button_labels

SIDES = ("Town", "Horde", "Wild")


async def start_with_secrets(harness):
    await harness.start_battle({"morale": "off"})
    for side in SIDES:
        await harness.add_unit(f"{side} anchor", side, 5, ac="5")
        await harness.add_unit(f"{side} secret", side, 5, ac="5", hidden=True)


async def get_visible_sides(harness, member):
    """Return the sides whose hidden unit `member` can see, after checking that every read path agrees."""
    texts = [
        (await harness.run_command("battle status", by=member)).text,
        (await harness.export_csv(member)).decode(),
        " ".join(await harness.get_suggestions("unit show", "unit", by=member)),
    ]
    [sides] = {frozenset(side for side in SIDES if f"{side} secret" in text) for text in texts}
    return sides


def find_prompt(response):
    return next((message for message in response.messages if "**Confirm" in (message.content or "")), None)


async def confirm_access(harness, response):
    prompt = find_prompt(response)
    assert prompt.ephemeral
    return await harness.click_button(prompt, "Confirm")


def set_roles(harness, member, *roles):
    harness.env.backend.get_member(harness.guild.id, member.id).role_ids = [role.id for role in roles]


async def test_changing_sides_needs_confirmation(harness):
    await start_with_secrets(harness)
    player = harness.player1
    assert not find_prompt(await harness.add_unit("Kay", "Town", ac="2", owner=player))
    response = await harness.run_command("unit edit", unit="Kay", side="Horde")
    assert await get_visible_sides(harness, player) == set()
    assert "must confirm" in await harness.run_command("order", unit="Kay", action="hold", by=player)
    assert "must confirm" in await harness.click_button(harness.board, "Orders", player)
    await confirm_access(harness, response)
    assert await get_visible_sides(harness, player) == {"Horde"}
    assert "hold" in await harness.run_command("order", unit="Kay", action="hold", by=player)
    assert find_prompt(await harness.run_command("gm undo"))
    assert await get_visible_sides(harness, player) == set()
    assert "secrets" not in harness.get_public_text()


async def test_reverted_side_change_needs_no_confirmation_and_voids_the_button(harness):
    await start_with_secrets(harness)
    await harness.add_unit("Kay", "Town", ac="2", owner=harness.player1)
    response = await harness.run_command("unit edit", unit="Kay", side="Horde")
    assert not find_prompt(await harness.run_command("unit edit", unit="Kay", side="Town"))
    assert await get_visible_sides(harness, harness.player1) == {"Town"}
    await harness.run_command("unit edit", unit="Kay", side="Wild")
    assert "nothing was confirmed" in await confirm_access(harness, response)
    assert await get_visible_sides(harness, harness.player1) == set()


async def test_each_loan_of_an_enemy_unit_needs_confirmation(harness):
    await start_with_secrets(harness)
    player = harness.player1
    await harness.add_unit("Kay", "Town", ac="2", owner=player)
    for _ in range(2):
        await harness.run_command("unit edit", unit="Horde anchor", owner=player)
        await harness.restart_bot()
        assert await get_visible_sides(harness, player) == {"Town"}
        await confirm_access(harness, await harness.run_command("gm status"))
        assert await get_visible_sides(harness, player) == {"Town", "Horde"}
        await harness.run_command("unit edit", unit="Horde anchor", owner=harness.player2)


async def test_unconfirmed_owner_is_sent_no_direct_message_about_a_hidden_unit(harness):
    await start_with_secrets(harness)
    await harness.add_unit("Kay", "Town", ac="2", owner=harness.player1)
    await harness.run_command("gm deadline", every="1d")
    await harness.run_command("unit edit", unit="Horde secret", owner=harness.player1)
    await harness.run_command("order", unit="Horde secret", action="attack")
    assert harness.get_dms(harness.player1) == []


async def test_loaded_army_needs_confirmation(harness):
    await start_with_secrets(harness)
    player = harness.player1
    await harness.add_unit("Orcs", "Horde", 5, owner=player)
    await harness.run_command("army save", name="Both")
    await harness.run_command("unit edit", unit="Town anchor", owner=player)
    await harness.run_command("army save", name="Both")
    harness.channel = harness.guild.create_text_channel("second")
    response = await harness.run_command("battle start", army="Both")
    assert await get_visible_sides(harness, player) == set()
    await confirm_access(harness, response)
    assert await get_visible_sides(harness, player) == {"Town", "Horde"}


async def test_imported_unit_needs_confirmation(harness):
    await start_with_secrets(harness)
    player = harness.player1
    await harness.add_unit("Kay", "Town", ac="2", owner=player)
    form = await harness.run_command("army import")
    response = await harness.submit_modal(form, f"name,side,count,owner\nOrcs,Horde,5,{player.mention}")
    assert await get_visible_sides(harness, player) == {"Town"}
    await confirm_access(harness, response)
    assert await get_visible_sides(harness, player) == {"Town", "Horde"}


@pytest.mark.parametrize("keeps_first_role", [True, False])
async def test_role_gained_later_needs_confirmation(harness, keeps_first_role):
    await start_with_secrets(harness)
    player, (town, horde) = harness.player1, map(harness.guild.create_role, ("Defenders", "Raiders"))
    await harness.run_command("unit edit", unit="Town anchor", owner=town)
    await harness.run_command("unit edit", unit="Horde anchor", owner=horde)
    set_roles(harness, player, town)
    assert "Town secret" in await harness.get_suggestions("unit show", "unit", by=player)
    set_roles(harness, player, horde, *[town] * keeps_first_role)
    kept_sides = {"Town"} if keeps_first_role else set()
    assert await get_visible_sides(harness, player) == kept_sides
    [notification] = harness.get_dms(harness.gm)
    assert player.mention in notification
    await confirm_access(harness, await harness.run_command("gm status"))
    assert await get_visible_sides(harness, player) == kept_sides | {"Horde"}


async def test_one_confirmation_covers_the_members_of_a_role(harness):
    await start_with_secrets(harness)
    role, players = harness.guild.create_role("Party"), (harness.player1, harness.player2)
    await harness.add_unit("Kay", "Town", ac="2", owner=role)
    for player in players:
        set_roles(harness, player, role)
    assert await get_visible_sides(harness, players[0]) == {"Town"}
    response = await harness.run_command("unit edit", unit="Kay", side="Horde")
    assert get_button_labels(find_prompt(response)) == ["Confirm"]
    await confirm_access(harness, response)
    assert [await get_visible_sides(harness, player) for player in players] == [{"Horde"}] * 2


async def test_unconfirmed_owner_is_told_why_and_can_keep_orders(harness):
    await start_with_secrets(harness)
    player = harness.player1
    await harness.add_unit("Kay", "Town", ac="2", owner=player)
    await harness.run_command("unit edit", unit="Kay", side="Horde")
    await harness.run_command("order", unit="Kay", target="Wild anchor")
    assert f"Waiting for {player.mention}" in harness.board.content
    for label in ("Orders", "Keep orders"):
        response = await harness.click_button(harness.board, label, player)
        assert response.is_ephemeral and "must confirm" in response and "Wild anchor" not in response
    assert player.mention not in harness.board.content and "must confirm" not in harness.get_public_text()
    assert await get_visible_sides(harness, player) == set()


async def test_unconfirmed_owner_learns_nothing_of_a_hidden_unit(harness):
    await start_with_secrets(harness)
    await harness.add_unit("Kay", "Town", ac="2", owner=harness.player1)
    expected = (await harness.click_button(harness.board, "Keep orders", harness.player1)).text
    await harness.run_command("unit edit", unit="Horde secret", owner=harness.player1)
    assert (await harness.click_button(harness.board, "Keep orders", harness.player1)).text == expected


@pytest.mark.parametrize(
    ("query", "expected_sides"),
    [("Horde secret", {"Town", "Horde"}), ("Wild secret, Horde secret", set(SIDES)), ("Wild", {"Town", "Wild"})],
)
async def test_moving_secret_units_to_a_side_with_players_needs_confirmation(harness, query, expected_sides):
    await start_with_secrets(harness)
    await harness.run_command("unit edit", unit="Wild secret", arrives=3)
    await harness.add_unit("Kay", "Town", ac="2", owner=harness.player1)
    previous_battle = (await harness.load_game()).battle
    response = await harness.run_command("unit edit", unit=query, side="Town")
    assert (await harness.load_game()).battle == previous_battle and not harness.get_dms(harness.player1)
    assert await get_visible_sides(harness, harness.player1) == {"Town"}
    await confirm_access(harness, response)
    assert await get_visible_sides(harness, harness.player1) == expected_sides


async def test_secret_unit_is_not_moved_with_other_options_or_by_a_stale_prompt(harness):
    await start_with_secrets(harness)
    await harness.add_unit("Kay", "Town", ac="2", owner=harness.player1)
    assert "side alone" in await harness.run_command("unit edit", unit="Horde secret", side="Town", count="9")
    response = await harness.run_command("unit edit", unit="Horde secret", side="Town")
    await harness.run_command("unit remove", unit="Town anchor, Horde anchor")  # Wild secret takes its roster index
    assert "nothing was moved" in await confirm_access(harness, response)
    assert await get_visible_sides(harness, harness.player1) == {"Town"}
    assert "Changed" in await harness.run_command("unit edit", unit="Horde secret", side="Wild"), "Wild has no players"


async def test_renamed_side_keeps_its_players_through_undo(harness):
    await harness.start_stalemate()
    await harness.add_unit("Scouts", "Town", 5, ac="7", hidden=True)
    for command, options in (("unit edit", {"unit": "Guards", "side": "Crown"}), ("gm undo", {}), ("gm redo", {})):
        assert not find_prompt(await harness.run_command(command, **options))
        assert "Scouts" in await harness.run_command("battle status", by=harness.player1)


async def test_undone_join_of_hidden_units_is_reported_to_the_player(harness):
    await harness.start_stalemate()
    await harness.add_unit("Scouts", "Town", 5, ac="7", hidden=True, owner=harness.player1)
    await harness.add_unit("Kay", "Town", stats="Fighter 7", hidden=True, owner=harness.player1)
    await harness.run_command("unit join", hero="Kay", unit="Scouts", by=harness.player1)
    assert harness.player1.mention in await harness.run_command("gm undo")
    await harness.run_command("gm redo")
    undone, redone = harness.get_dms(harness.player1)
    assert "**Kay** stands alone" in undone and "**Kay** is with **Scouts**" in redone
    assert "Kay" not in harness.get_public_text()


@pytest.mark.parametrize("seed", range(6))
async def test_no_second_side_is_seen_before_a_confirmation(harness, seed):
    random, player = Random(seed), harness.player1
    await start_with_secrets(harness)
    roles, held_roles = [harness.guild.create_role(name) for name in ("Red", "Blue")], []
    for index, side in enumerate(SIDES):
        await harness.add_unit(f"Band {index}", side, 5, ac="5")
    allowed_sides, initial_step_count = None, (await harness.load_game()).undo_step_count
    for _ in range(30):
        unit, is_confirmed = f"Band {random.randrange(3)}", False
        match random.choice(["owner", "owner", "side", "role", "morale", "undo", "confirm"]):
            case "owner":
                owner = random.choice([player, player, harness.player2, *roles])
                await harness.run_command("unit edit", unit=unit, owner=owner)
            case "side":
                await harness.run_command("unit edit", unit=unit, side=random.choice(SIDES))
            case "role":
                held_roles = random.sample(roles, random.randrange(3))
                set_roles(harness, player, *held_roles)
            case "morale":
                await harness.run_command("gm morale", unit=unit, action=random.choice(["rout", "rally"]))
            case "undo" if (await harness.load_game()).undo_step_count > initial_step_count:
                await harness.run_command("gm undo")
                await harness.run_command(random.choice(["gm redo", "gm status"]))
                initial_step_count = (await harness.load_game()).undo_step_count
            case "confirm":
                response, is_confirmed = await harness.run_command("gm status"), True
                while prompt := find_prompt(response):
                    response = await harness.click_button(prompt, get_button_labels(prompt)[0])
        mentions = [player.mention, *(role.mention for role in held_roles)]
        units = (await harness.load_game()).battle.units
        active_sides = {unit.side for unit in units if unit.owner in mentions and unit.is_in_play}
        status = await harness.run_command("battle status", by=player)
        visible_sides = {side for side in SIDES if f"{side} secret" in status}
        assert visible_sides <= (active_sides or {unit.side for unit in units if unit.owner in mentions})
        if is_confirmed:
            assert visible_sides >= active_sides
            allowed_sides = visible_sides or allowed_sides
        elif allowed_sides is None:
            allowed_sides = visible_sides or None
        assert visible_sides <= (allowed_sides or set())
