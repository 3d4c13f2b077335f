"""Tests of user-supplied names in titles, menus, embeds and autocomplete, where Discord renders text differently."""

import re

import pytest
from markdown_it import MarkdownIt

from bot.render.formatting import escape_markdown, sanitize_title
from tests.support.bot_harness import get_components

ORC_EMOJI = "<:orc_chief:123456789012345678>"


@pytest.mark.parametrize(
    ("name", "expected_title"),
    [
        ("#1 Helm's_Deep [redux]", "#1 Helm's_Deep [redux]"),
        ("**Big** `x` \\*", "∗∗Big∗∗ ˋxˋ ∖∗"),
        ("[a](https://x.example) <@1>", "[a](https:\u200b//x.example) <\u200b@1>"),
        (f"{ORC_EMOJI} _", f"{ORC_EMOJI} ˍ"),
    ],
)
def test_a_title_has_neither_escapes_nor_markup(name, expected_title):
    assert sanitize_title(escape_markdown(name)) == expected_title
    assert "<em>" not in MarkdownIt().renderInline(expected_title) and "<strong>" not in MarkdownIt().renderInline(
        expected_title
    )


async def test_custom_emoji_is_kept_in_text_and_shown_by_name_in_menus(harness):
    await harness.start_battle(name="Helm's_Deep")
    await harness.add_unit("Guards", "Town", 5, ac="5", hp=9, owner=harness.player1)
    for name in (f"{ORC_EMOJI} *Orcs", "Wolves"):
        await harness.add_unit(name, "Horde", 5, ac="5", hp=9)
    embed = harness.board.embeds[0]
    assert embed.title == "⚔️ Helm's_Deep" and f"**{ORC_EMOJI} \\*Orcs**" in embed.description
    panel = await harness.click_button(harness.board, "Orders", harness.player1)
    labels = [option["label"] for menu in get_components(panel.message) for option in menu.get("options", [])]
    assert ":orc_chief: *Orcs" in labels
    [choice] = await harness.gm.autocomplete(harness.channel, "unit show", "unit", "Orcs")
    assert (choice["name"], choice["value"]) == (":orc_chief: *Orcs", f"{ORC_EMOJI} *Orcs")


async def test_embeds_contain_no_mentions(harness):
    await harness.start_battle()
    modal = await harness.run_command("army import")
    rows = (
        f"name,side,count,owner\nVeterans,Town,20,{harness.player1.mention}\nBandits,Raiders,20,<@&{harness.guild.id}>"
    )
    responses = [await harness.submit_modal(modal, rows), await harness.roll_round()]
    responses += [await harness.run_command(command) for command in ("battle status", "battle log", "gm undo")]
    messages = [*harness.get_messages(), *(message for response in responses for message in response.messages)]
    descriptions = "\n".join(embed.description for message in messages for embed in message.embeds)
    assert "*a player*" in descriptions and not re.search("<@", descriptions)


async def test_autocomplete_suggests_new_text_before_existing_matches(harness):
    await harness.start_skirmish()
    await harness.run_command("army save", name="Northern Host")
    await harness.run_command("gm modifier", unit="Bandits", reason="high walls", ac=1)
    await harness.run_command("battle field", layout="Camp / Hilltop")
    assert await harness.get_suggestions("army save", "name", "North") == ["North", "Northern Host"]
    assert await harness.get_suggestions("gm modifier", "reason", "walls", unit="Bandits") == ["walls", "high walls"]
    assert await harness.get_suggestions("battle field", "goal", "Hill") == ["Hill", "Hilltop"]
    for command in ("unit add", "unit edit", "army import", "army load"):
        assert await harness.get_suggestions(command, "side", "Aid") == ["Aid", "Raiders"]
    assert await harness.get_suggestions("army delete", "name", "North") == ["Northern Host"]
