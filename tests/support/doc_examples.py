"""Runs the manual's examples: the code blocks tagged `play`."""

import re

from tests.support.bot_harness import Response, get_text


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


async def run_script(harness, script):
    """Run each line of `script`.

    A line that starts with "→ " asserts that its text is in the previous action's output.
    """
    players = {"One": harness.player1, "Two": harness.player2, "Three": harness.player3, "Four": harness.player4}
    output = ""
    for line in script.splitlines():
        if line.startswith("→ "):
            assert line[2:] in re.sub(r"[*\\]", "", output), output
            continue
        if line.startswith(("/battle start", "(in another")) and harness.get_messages():
            harness.channel = harness.guild.create_text_channel("another")
        text_by_message_id = {message.id: get_text(message) for message in harness.get_messages()}
        responses = await _run_line(harness, players, line)
        changed_texts = [
            get_text(message)
            for message in harness.get_messages()
            if text_by_message_id.get(message.id) != get_text(message)
        ]
        output = "\n".join([*(response.text for response in responses), *changed_texts])
        if "/roll" in line:
            output += await harness.get_details()


async def _run_line(harness, players, line):
    """Perform the action in `line`, and return the responses to it."""
    if command := re.fullmatch(r"(?:(\w+): )?/([a-z]+(?: [a-z]+(?![a-z0-9_]*:))?)(.*)", line):
        options = _parse_options(harness, players, command[2], command[3])
        return [Response(await players.get(command[1], harness.gm).slash(harness.channel, command[2], **options))]
    if click := re.fullmatch(r"(\w+) presses (.*)", line):
        members = players.values() if click[1] == "Everyone" else [(players | {"GM": harness.gm})[click[1]]]
        return [await harness.click_button(harness.board, click[2], player) for player in members]
    if wait := re.fullmatch(r"\((\d+) hours pass\)", line):
        await harness.env.advance_time(int(wait[1]) * 3_600)
    elif line == "(the bot restarts)":
        await harness.restart_bot()
    else:
        assert line == "(in another channel)"
    return []


def _parse_options(harness, players, command_name, options_text):
    command = next(
        candidate for candidate in harness.bot.tree.walk_commands() if candidate.qualified_name == command_name
    )
    option_types = {option.name: option.type.name for option in command.parameters}
    tokens = re.split(rf" ({'|'.join(option_types) or '$^'}):", options_text)
    assert not tokens[0].strip(), options_text
    members = players | {"GM": harness.gm}
    converters = {"integer": int, "boolean": lambda text: text == "True", "mentionable": lambda text: members[text[1:]]}
    return {
        key: converters.get(option_types[key], str)(text) for key, text in zip(tokens[1::2], tokens[2::2], strict=True)
    }
