"""Tests of Discord's size limits, with the largest battles and adversarial names. simcord rejects oversized
messages.
"""

import csv
import io
import re

import pytest
from markdown_it import MarkdownIt

from bot.render.formatting import format_bold
from bot.render.pagination import get_utf16_length
from tests.support.bot_harness import get_button_labels, get_components, get_text, open_harness

ADVERSARIAL_NAMES = [
    "@everyone @here",
    "<@1> <@&2> <#3>",
    "`` ``` `x",
    "||spoil|| ~~no~~",
    "[a](https://x.example)",
    "**_ __*\\",
    "# > - <t:1:R>",
    "🐉👨‍👩‍👧",
    "جيش الشمال",
    "discord.gg/x",
]


async def test_the_synced_commands_are_within_discords_limits(harness):
    (synced_commands,) = (request.json for request in harness.env.http_requests if request.method == "PUT")

    def validate_and_measure(node, depth=0):
        children, choices = node.get("options", []), node.get("choices", [])
        assert re.fullmatch(r"[a-z0-9_-]{1,32}", node["name"]) and 1 <= len(node["description"]) <= 100
        assert "…" not in node["description"], f"{node['name']} is cut short or has no description"
        assert len(children) <= 25 and len(choices) <= 25 and depth <= 2 and not (choices and node.get("autocomplete"))
        assert all(len(choice["name"]) <= 100 for choice in choices)
        required = [child.get("required", False) for child in children]
        assert required == sorted(required, reverse=True)
        own_length = len(node["name"] + node["description"]) + sum(
            len(f"{choice['name']}{choice['value']}") for choice in choices
        )
        return own_length + sum(validate_and_measure(child, depth + 1) for child in children)

    *slash_commands, context_menu = sorted(synced_commands, key=lambda command: command["type"])
    assert len(slash_commands) == 9 and all(validate_and_measure(command) <= 8_000 for command in slash_commands)
    assert (context_menu["type"], context_menu["name"]) == (3, "Import into battle")


@pytest.mark.parametrize("name", ADVERSARIAL_NAMES)
def test_markup_in_a_name_is_escaped(name):
    tokens = MarkdownIt("gfm-like").parseInline(f"{format_bold('a ' + name + ' z')} and")[0].children
    assert {token.type for token in tokens} == {"text", "strong_open", "strong_close"}
    assert re.sub("[\u200b\u2068\u2069]", "", "".join(token.content for token in tokens)) == f"a {name} z and"
    assert not re.search(r"(?<!\\)(<[@#t]|\|\||://)|@everyone|@here", format_bold(name))


async def test_adversarial_names_mention_nobody(harness):
    await harness.start_battle(name="@everyone\n\u202e**")
    for index, name in enumerate(ADVERSARIAL_NAMES):
        await harness.add_unit(name, ADVERSARIAL_NAMES[index % 8], 5, ac="5", hp=30, hidden=False)
    await harness.run_command("gm modifier", unit=ADVERSARIAL_NAMES[0], reason="<@1>", attack=1)
    await harness.roll_round()
    await harness.run_command("unit show", unit="@everyone else")
    assert (
        harness.get_pings() == []
        and "\u202e" not in harness.get_public_text()
        and "@everyone" not in harness.get_public_text()
    )
    assert "\u2068جيش الشمال\u2069" in get_text(harness.board)


@pytest.mark.parametrize("filler", ["*", "🐉"])
async def test_largest_battle_omits_no_unit(tmp_path, deterministic_seeds, filler):
    async with open_harness(tmp_path / "battles.db") as harness:
        names = [f"U{number:03}{filler * 36}" for number in range(100)]
        rows = [
            [name, f"S{index % 8}{filler * 38}", 1_000_000, 5, 10_000, "20 x claw 100d1000", harness.player1.mention]
            for index, name in enumerate(names)
        ]
        file = io.StringIO()
        csv.writer(file).writerows([["name", "side", "count", "ac", "hp", "damage", "owner"], *rows])
        await harness.start_battle({"excess": "kept"})
        import_response = await harness.run_command("army import", file=("army.csv", file.getvalue().encode()))
        if "Review the import" in import_response:
            add_label = get_button_labels(import_response.message)[0]
            import_response = await harness.click_button(import_response.message, add_label)
        assert "100 units at most" in await harness.run_command("unit add", name="Orcs", side="S0")

        def has_all_units(text):
            return set(re.findall(r"U(\d{3})", text)) == {f"{number:03}" for number in range(100)}

        assert has_all_units((await import_response.read_attachment()).decode())
        response, text = await harness.click_button(harness.board, "All units", harness.player2), ""
        while any(button["label"] == "More ▶" for button in get_components(response.message)):
            text, response = (
                text + response.text,
                await harness.click_button(response.message, "More ▶", harness.player2),
            )
        assert has_all_units(text + response.text)

        access_prompt = (await harness.run_command("gm status")).messages[-1]  # the player is on all eight sides
        await harness.click_button(access_prompt, "Confirm")
        panel = (await harness.click_button(harness.board, "Orders", harness.player1)).message
        for _ in range(4):
            await harness.select_option(panel, "Which unit", "More units…", harness.player1)
        for _ in range(3):
            await harness.select_option(panel, "Target", "More targets…", harness.player1)
        await harness.select_option(panel, "Target", names[99], harness.player1)
        await harness.click_button(panel, "Done", harness.player1)

        await harness.roll_round()
        assert "".join(map(get_text, harness.get_reports())).count("→") == 100
        assert (await harness.get_details()).count("→") == 100
        assert has_all_units((await (await harness.run_command("battle log", file=True)).read_attachment()).decode())
        await harness.run_command("gm undo")
        assert {"Void" in report.content for report in harness.get_reports()} == {True}
        await harness.click_button((await harness.run_command("battle end")).message, "End the battle")
        assert has_all_units(
            "".join(get_text(post) for post in harness.get_messages() if "after action" in get_text(post))
        )
        for message in harness.channel.history():
            assert get_utf16_length(message.content) <= 2_000
            assert all(
                get_utf16_length(embed.description) <= 4_096 and get_utf16_length(embed.title or "") <= 256
                for embed in message.embeds
            )
