"""Tests that secret information never reaches unauthorized users."""

import asyncio
import re
from random import Random

import discord
import pytest

from bot.services.game_manager import GameManager
from tests.support.bot_harness import get_components, get_text, open_harness

DAY_SECONDS = 86_400


def is_public_request(harness, request):
    return request.path.startswith(f"/channels/{harness.channel.id}")


async def collect_player_outputs(harness, player):
    """Return the outputs that `player` gets from commands, errors, autocomplete, buttons, menus and files."""
    outputs = []

    async def record_response(response):
        outputs.append((response.text, [get_components(message) for message in response.messages]))
        if response.message and response.message.attachments:
            outputs.append(await response.read_attachment())
        return response

    for command in (
        "battle status",
        "battle rules",
        "battle log",
        "battle orders",
        "army export",
        "gm status",
        "roll round",
    ):
        await record_response(await harness.run_command(command, by=player))
    await record_response(await harness.run_command("battle log", round=1, by=player))
    for name in ("Riders", "Ri", "Guards", "Brutes", "Nobody"):
        await record_response(await harness.run_command("unit show", unit=name, by=player))
        await record_response(await harness.run_command("unit join", hero="Brutes", unit=name, by=player))
    for name in ("Riders", "Ri"):
        await record_response(await harness.run_command("order", unit="Brutes", target=name, by=player))
        await record_response(await harness.run_command("order", unit=name, action="hold", by=player))
    for command, option in (
        ("unit show", "unit"),
        ("order", "unit"),
        ("order", "target"),
        ("unit join", "unit"),
        ("gm reveal", "unit"),
        ("unit add", "side"),
    ):
        outputs.append(await harness.get_suggestions(command, option, by=player))
    await record_response(await harness.click_button(harness.board, "Orders", player))
    for message in (harness.board, *harness.get_reports()):
        await record_response(await harness.click_button(message, "Details", player))
    return outputs


async def record_opponent_view(database_path, seed, *, with_secrets):
    """Play a battle and return everything that player 2 can observe.

    `with_secrets` adds only hidden units and secret actions.
    """
    shared_random, secret_random = Random(seed), Random(seed + 1000)
    async with open_harness(database_path) as harness:
        outputs = []

        async def run_secret_command(command, **options):
            if with_secrets:
                request_count = len(harness.env.http_requests)
                assert (await harness.run_command(command, **options)).is_ephemeral
                assert not [
                    request
                    for request in harness.env.http_requests[request_count:]
                    if is_public_request(harness, request)
                ]

        await harness.start_battle(
            fog=shared_random.choice(["off", "stats", "numbers"]),
            method=shared_random.choice(["attack-roll", "multiply", "margin", "every-blow"]),
            deadline="24h",
        )
        reserve_options = secret_random.choice([{"hidden": True}, {"arrives": 9}, {"arrives": 4}])
        await run_secret_command(
            "unit add", name="Rivals", side="Third Party", stats="Orc", hidden=True, owner=harness.player4
        )
        await harness.add_unit("Guards", "Town", 30, ac="4", hp=shared_random.choice([4, 40]), owner=harness.player1)
        await run_secret_command(
            "unit add",
            name="Riders",
            side="Town",
            stats="Heavy Horseman",
            count="20",
            owner=harness.player3,
            **reserve_options,
        )
        await harness.add_unit("Brutes", "Horde", 30, ac="4", hp=40, owner=harness.player2)
        await harness.add_unit("Ogres", "Horde", 5)
        await harness.run_command("gm deadline", pause=False)
        for _ in range(3):
            await run_secret_command("gm modifier", unit="Riders", reason="rested", attack=1, rounds=2)
            await run_secret_command("gm dice", unit="Riders", d20=3)
            await run_secret_command("gm undo")
            await run_secret_command("order", unit="Riders", action="hold", by=harness.player3)
            await run_secret_command("order", unit="Rivals", note="we wait for dusk", by=harness.player4)
            # The existence of a note is public. Its content is not.
            await harness.run_command(
                "order", unit="Guards", note="the postern is open" if with_secrets else "hi", by=harness.player1
            )
            outputs.append(await collect_player_outputs(harness, harness.player2))
            pending_action = secret_random.choice(["hold", "withdraw"]) if with_secrets else "attack"
            await harness.run_command("order", unit="Guards", action=pending_action, by=harness.player1)
            outputs.append(await collect_player_outputs(harness, harness.player2))
            await harness.run_command("order", unit="Guards", action="attack", by=harness.player1)
            await harness.env.advance_time(DAY_SECONDS)
        outputs.append(await collect_player_outputs(harness, harness.player2))
        outputs += [
            (request.method, request.json)
            for request in harness.env.http_requests
            if is_public_request(harness, request)
        ]
        # Ignore board nonces: Discord's ids also count ephemeral replies, whereas other nonces count only sent
        # messages.
        return re.sub(r"'nonce': 'b\w+'", "", repr(outputs))


@pytest.mark.parametrize("seed", range(6))
async def test_secrets_do_not_change_opponent_view(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("bot.services.battle.generate_seed", lambda: f"seed {seed}")
    baseline_view = await record_opponent_view(tmp_path / "plain.db", seed, with_secrets=False)
    assert "Round 1" in baseline_view
    assert (await record_opponent_view(tmp_path / "secret.db", seed, with_secrets=True)).split(
        "\\n"
    ) == baseline_view.split("\\n")


async def test_victory_message_does_not_leak_reserves(harness):
    await harness.start_skirmish()
    await harness.add_unit("Ogres", "Raiders", 3, arrives=3)
    await harness.run_command("gm morale", unit="Bandits", action="rout")
    assert "**Town** holds the field" in get_text(harness.board)
    assert "holds the field" not in await harness.run_command("gm status")
    await harness.roll_round()
    await harness.roll_round()
    assert "Ogres" not in harness.get_public_text()
    assert "**Ogres** arrive, 3 strong." in await harness.roll_round()


async def test_fog_stats_hides_stats_and_shows_counts(harness):
    await harness.start_battle()
    await harness.add_unit(
        "Guards", "Town", 30, ac="[23]", hp=77, attack=11, morale=11, saves="19", owner=harness.player1
    )
    await harness.add_unit("Beast", "Wild", ac="[29]", hp=987, attack=13, damage="fang 1d6", owner=harness.player2)
    await harness.run_command("gm modifier", unit="Beast", reason="warded", ac=1)
    await harness.roll_round(Guards=20, Beast=2)
    visible_text = (
        harness.get_public_text()
        + await harness.get_details(by=harness.player1)
        + (await harness.run_command("battle status", by=harness.player1)).text
    )
    visible_text += (await harness.export_csv(harness.player1)).decode() + (
        await (await harness.run_command("battle log", file=True, by=harness.player1)).read_attachment()
    ).decode()
    assert not re.search(r"987|927|\[29\]|\[30\]|13 attack|margin|warded|fang", visible_text)
    assert "Beast is wounded" in visible_text and "20 of 30 hit for 60" in visible_text and "[23]" in visible_text
    assert not re.search(r"\[23\]|77", await harness.get_details(by=harness.player3))


async def test_fog_numbers_hides_counts_hits_and_damage(harness):
    await harness.start_battle(fog="numbers")
    await harness.add_unit("Veterans", "Town", 777, owner=harness.player1)
    await harness.add_unit("Bandits", "Raiders", 888)
    await harness.roll_round(Veterans=17, Bandits=13)
    await harness.run_command("battle end")
    public_text = (
        harness.get_public_text()
        + await harness.get_details(by=harness.player2)
        + (await harness.export_csv(harness.player2)).decode()
    )
    assert not re.search(r"(?<![@\d])\d{3}\b|🎲", public_text) and "Heavy losses" in public_text
    owner_details = await harness.get_details(by=harness.player1)
    assert "777" in owner_details and not re.search("888|518|370", owner_details)


async def test_fog_off_shows_everything_but_orders_and_reserves(harness):
    await harness.start_stalemate(fog="off")
    await harness.add_unit("Ogres", "Town", 2, hidden=True)
    await harness.roll_round()
    await harness.run_command("order", unit="Guards", action="withdraw", by=harness.player1)
    status = await harness.run_command("battle status", by=harness.player2)
    assert "margin" in await harness.get_details(by=harness.player4) and status.text.count("200 hp") == 2
    assert "withdraw" not in status and "Ogres" not in status


async def test_disabling_fog_does_not_reveal_earlier_rounds(harness):
    await harness.start_stalemate()
    report = await harness.roll_round()
    await harness.run_command("battle rules", fog="off")
    assert "margin" not in await harness.get_details(report.message, harness.player4)


async def test_allies_share_orders_and_reserves_but_not_notes(harness):
    await harness.start_stalemate()
    await harness.add_unit("Ogres", "Town", 2, hidden=True, owner=harness.player3)
    await harness.run_command("order", unit="Guards", action="hold", note="I mean to change sides", by=harness.player1)
    ally_status = await harness.run_command("battle status", by=harness.player3)
    assert "Ordered: hold" in ally_status and "Ogres" in ally_status and "change sides" not in ally_status
    assert "not yours to order" in await harness.run_command(
        "order", unit="Guards", action="attack", by=harness.player3
    )
    await harness.roll_round()
    assert "change sides" in await harness.run_command("gm status") and "change sides" in await harness.get_details()
    assert "change sides" not in harness.get_public_text() + await harness.get_details(by=harness.player3)


async def test_a_hidden_unit_waits_until_ordered_to_attack_or_revealed(harness):
    await harness.start_stalemate()
    await harness.add_unit("Ogres", "Town", 2, hidden=True, owner=harness.player1)
    await harness.add_unit("Trolls", "Horde", 2, hidden=True)
    await harness.run_command("order", unit="Ogres", note="not yet", by=harness.player1)
    assert "Ogres" not in await harness.roll_round()
    await harness.run_command("order", unit="Ogres", target="Brutes", by=harness.player1)
    report = await harness.roll_round()
    assert "**Ogres** break cover" in report and "Ogres → Brutes" in report
    await harness.run_command("gm reveal", unit="Trolls")
    assert "**Trolls** break cover" in harness.get_public_text()


async def test_gm_damage_rejects_hidden_target_or_source(harness):
    await harness.start_stalemate()
    await harness.add_unit("Trolls", "Horde", 2, hidden=True)
    for options in ({"unit": "Trolls"}, {"unit": "Guards", "by": "Trolls"}):
        result = await harness.gm.slash(harness.channel, "gm damage", amount="500", **options)
        assert "Reveal it first" in result.response.content
    assert "Trolls" not in harness.get_public_text()


GM_ONLY_COMMANDS = {
    "battle end": {},
    "battle rules": {"fog": "off"},
    "unit add": {"name": "Orcs", "side": "Horde"},
    "unit edit": {"unit": "Guards", "hp": 9},
    "unit remove": {"unit": "Guards"},
    "unit split": {"unit": "Guards", "count": 2},
    "unit merge": {"unit": "Guards", "into": "Brutes"},
    "roll round": {},
    "roll clash": {"unit": "Guards", "target": "Brutes"},
    "army import": {},
    "army save": {"name": "Theirs"},
    "army load": {"name": "Theirs"},
}


async def test_every_gm_command_and_button_rejects_a_player(harness):
    await harness.start_stalemate()
    examples = {"unit": "Guards", "amount": "1", "reason": "x", "action": "rout", "member": harness.player1}
    commands = GM_ONLY_COMMANDS | {
        command.qualified_name: {option.name: examples[option.name] for option in command.parameters if option.required}
        for command in harness.bot.tree.get_command("gm").commands
    }
    before = await harness.load_game()
    for command, options in commands.items():
        response = await harness.run_command(command, by=harness.player1, **options)
        expected_reason = "Manage Server" if command == "gm takeover" else "Only this battle's GM"
        assert response.is_ephemeral and expected_reason in response, command
    assert "Only this battle's GM" in await harness.run_command("gm deadline", every="1m", by=harness.player1)
    assert "Only this battle's GM" in await harness.click_button(harness.board, "Roll round", harness.player1)
    assert await harness.get_suggestions("unit edit", "unit", by=harness.player1) == []
    assert await harness.load_game() == before


async def test_removed_gm_loses_access_to_secrets(harness):
    await harness.start_stalemate()
    await harness.add_unit("Ogres", "Town", 2, hidden=True)
    await harness.run_command("gm add", member=harness.player4)
    assert "Ogres" in await harness.run_command("gm status", by=harness.player4)
    confirmation = await harness.run_command("battle end", by=harness.player4)
    await harness.run_command("unit edit", unit="Ogres", count="3")
    await harness.run_command("gm remove", member=harness.player4)
    await harness.run_command("gm undo")
    assert "Only this battle's GM" in await harness.click_button(
        confirmation.message, "End the battle", harness.player4
    )
    assert "Ogres" not in await harness.run_command("battle status", by=harness.player4)
    assert harness.get_public_text().count(harness.player4.mention) == 2
    assert "needs a GM" in await harness.run_command("gm remove", member=harness.gm)


async def test_server_manager_takeover_is_announced(harness):
    await harness.start_skirmish()
    role = harness.guild.create_role("Managers", permissions=discord.Permissions(manage_guild=True))
    manager = harness.guild.add_member(harness.env.create_user("manager"), roles=[role])
    await harness.run_command("gm takeover", by=manager)
    assert f"{manager.mention} has taken over" in harness.get_public_text()
    assert not (await harness.run_command("roll round", by=manager)).is_ephemeral


async def test_deferred_responses_and_errors_stay_ephemeral(harness, monkeypatch):
    await harness.start_stalemate()
    await harness.add_unit("Ogres", "Town", 2, hidden=True)
    before, load_state = harness.get_public_text(), GameManager.load_current_state

    async def load_state_with_delay(self, channel_id):
        await asyncio.sleep(0.05)
        return await load_state(self, channel_id)

    monkeypatch.setattr("bot.discord_io.interaction_responder.DEFER_TIMEOUT_SECONDS", 0.01)
    monkeypatch.setattr(GameManager, "load_current_state", load_state_with_delay)
    for response in (
        await harness.run_command("gm status"),
        await harness.run_command("gm reveal", unit="Ogrez"),
        await harness.click_button(harness.board, "Orders"),
    ):
        assert response.is_ephemeral and "Ogres" in response
    callbacks = [request.json for request in harness.env.http_requests if request.path.endswith("/callback")]
    assert callbacks[-3:] == [{"type": 5, "data": {"flags": 64}}] * 3  # each was deferred as ephemeral
    assert harness.get_public_text() == before
    assert "Round 1 is rolled" in await harness.run_command("roll round")
    assert len(harness.get_reports()) == 1


async def test_note_is_not_an_order_is_logged_once_and_is_hidden_from_new_owner(harness):
    await harness.start_stalemate(deadline="1h")
    await harness.add_unit("Ogres", "Town", 2, hidden=True, owner=harness.player1)
    for unit in ("Guards", "Ogres"):
        await harness.run_command("order", unit=unit, note="psst", by=harness.player1)
    await harness.env.advance_time(DAY_SECONDS)
    assert get_text(harness.get_reports()[0]).count("standing orders)") == 2
    assert (await harness.run_command("gm status")).text.count("psst") == 2
    await harness.run_command("order", unit="Guards", note="again", by=harness.player1)
    await harness.run_command("unit edit", unit="Guards", owner=harness.player3)
    assert "again" not in await harness.run_command("unit show", unit="Guards", by=harness.player3)


async def test_multi_round_roll_stops_if_no_reserve_arrives_in_time(harness):
    await harness.start_battle()
    await harness.add_unit("Veterans", "Town", 900)
    await harness.add_unit("Kobold", "Horde")
    await harness.add_unit("Ogres", "Horde", 2, arrives=9)
    await harness.run_command("gm dice", unit="Veterans", d20=19)
    assert "Round 1\n" in await harness.run_command("roll round", rounds=5)
