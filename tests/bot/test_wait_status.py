"""Checks that the displayed wait status is accurate after random commands, using only user-visible output."""

import re
from random import Random

import pytest

from tests.support.bot_harness import get_button_labels, get_components

SECONDS_PER_HOUR, SECONDS_PER_DAY = 3_600, 86_400
SIDES_BY_UNIT = {"Guards": "Town", "Elves": "Town", "Brutes": "Horde", "Orcs": "Horde"}


class RandomCommandDriver:
    """Issues random commands. Many are expected to be rejected."""

    def __init__(self, harness, seed):
        self.harness, self.random = harness, Random(seed)
        self.skip_ping_check = False
        self.players = [harness.player1, harness.player2, harness.player3]

    async def start_battle(self):
        await self.harness.start_battle({"morale": "off"}, deadline=self.random.choice(["off", "24h", "24h", "2h"]))
        for (name, side), owner in zip(
            SIDES_BY_UNIT.items(), [self.harness.player1, None, self.harness.player2, None], strict=True
        ):
            await self.harness.add_unit(name, side, 30, ac="2", hp=9_000, **({"owner": owner} if owner else {}))

    async def run_random_action(self):
        """Run one random action, and assert that newly pending players were pinged if a roll is scheduled."""
        harness, choose = self.harness, self.random.choice
        unit, player = choose(list(SIDES_BY_UNIT)), choose(self.players)
        edits = [
            {"owner": player},
            {"no_owner": True},
            {"hidden": True},
            {"arrives": await harness.get_round() + choose([1, 3])},
        ]
        settings = [
            {"every": choose(["off", "2h", "24h"])},
            {"at": "20:00", "zone": "Europe/London"},
            {"extend": "3h"},
            {"pause": choose([True, False])},
            {"when_ready": choose(["roll", "ask"])},
        ]
        actions = [
            (4, lambda: harness.run_command("unit edit", unit=unit, **choose(edits))),
            (4, lambda: harness.run_command("gm deadline", **choose(settings))),
            (4, lambda: self.run_history_command("gm undo", fresh_dice=choose([False, False, True]))),
            (2, lambda: self.run_history_command("gm redo")),
            (2, lambda: harness.run_command("roll round")),
            (1, lambda: harness.run_command("gm reveal", unit=unit)),
            (1, lambda: harness.run_command("gm morale", unit=unit, action=choose(["rout", "rally"]))),
            (3, lambda: self.give_order(unit, action=choose(["attack", "hold"]))),
            (2, lambda: self.give_order(unit, note="psst")),
            (2, self.reply_to_latest_note),
            (2, lambda: self.order_from_panel(player)),
            (3, lambda: self.press_if_present("Keep orders", player)),
            (1, lambda: harness.restart_bot(downtime_seconds=choose([0, SECONDS_PER_DAY]))),
            (
                3,
                lambda: harness.env.advance_time(
                    choose([60, 200, SECONDS_PER_HOUR, SECONDS_PER_DAY, 3 * SECONDS_PER_DAY])
                ),
            ),
        ]
        weights, choices = zip(*actions, strict=True)
        previously_pending, self.skip_ping_check, _ = parse_pending_mentions(harness), False, harness.pop_pings()
        await self.random.choices(choices, weights)[0]()
        if parse_roll_time(harness) and not self.skip_ping_check:
            assert parse_pending_mentions(harness) - previously_pending <= {
                f"<@{user_id}>" for user_id in harness.pop_pings()
            }, "awaited, and never told"

    async def run_history_command(self, command, **options):
        """Run an undo or redo `command`, which may restore a state in which players were already pinged."""
        self.skip_ping_check = not options.get("fresh_dice")
        await self.harness.run_command(command, **options)

    async def give_order(self, unit, **options):
        owner = (await self.harness.get_column("owner")).get(unit)
        await self.harness.run_command("order", unit=unit, by=self.find_player(owner), **options)

    async def reply_to_latest_note(self):
        status = (await self.harness.run_command("gm status")).message
        if "Notes" in get_button_labels(status):
            inbox = (await self.harness.click_button(status, "Notes")).message
            latest_label = next(component for component in get_components(inbox) if "options" in component)["options"][
                0
            ]["label"]
            await self.harness.submit_modal(await self.harness.select_option(inbox, "Reply", latest_label), "Hm.")

    def find_player(self, mention):
        return next((player for player in self.players if player.mention == mention), None)

    async def press_if_present(self, label, player):
        return (
            await self.harness.click_button(self.harness.board, label, player)
            if label in get_button_labels(self.harness.board)
            else None
        )

    async def press_and_confirm(self, label, player):
        response = await self.harness.click_button(self.harness.board, label, player)
        if "Not confirmed yet" in response:
            await self.harness.click_button(response.message, "Done", player)

    async def confirm_pending_replies(self):
        for player in self.players:
            if "a note's writer" in self.harness.board.content:
                await self.press_and_confirm("Keep orders", player)

    async def order_from_panel(self, player):
        panel, self.skip_ping_check = await self.press_if_present("Orders", player), True
        if "Done" in get_button_labels(panel.message):
            await self.harness.select_option(panel.message, "Action", "Hold", player)


def parse_pending_mentions(harness):
    return set(re.findall(r"<@\d+>", "".join(re.findall("Waiting for <.*", harness.board.content))))


def parse_roll_time(harness):
    """Return the automatic roll timestamp shown on the board, or None if there is none."""
    match = re.search(r"⏳ .*?<t:(\d+):f>", harness.board.content)
    return match and int(match[1])


async def assert_rolls_at_displayed_time(harness):
    initial_round, roll_time = await harness.get_round(), parse_roll_time(harness)
    await harness.env.advance_time(roll_time - harness.env.now().timestamp() - 1 if roll_time else 40 * SECONDS_PER_DAY)
    assert await harness.get_round() == initial_round, "it rolled sooner than the board said"
    if roll_time:
        await harness.env.advance_time(1)
        assert await harness.get_round() == initial_round + 1, "it did not roll when the board said"


async def follow_board_prompt(driver):
    """Perform one action that the board, or else `/gm status`, asks for. Return False if neither asks for any."""
    harness = driver.harness
    board_text = harness.board.content
    actions = [("Keep orders", driver.find_player(mention)) for mention in sorted(parse_pending_mentions(harness))]
    for prompt, label in (
        ("read a note", "Read notes"),
        ("**Start the clock**", "Start the clock"),
        ("resumes it", "Resume the clock"),
    ):
        actions += [(label, harness.gm)] if prompt in board_text else []
    if actions or "a note's writer" in board_text:
        await (
            driver.press_and_confirm(*driver.random.choice(actions)) if actions else driver.confirm_pending_replies()
        )
        assert harness.board.content != board_text, f"doing as it said changed nothing:\n{board_text}"
    elif "Waiting for the GM to roll" in board_text:
        await harness.env.advance_time(5)  # wait out the roll debounce
        assert not (await harness.click_button(harness.board, "Roll round")).is_ephemeral
    elif "The round rolls at" in board_text:
        assert parse_roll_time(harness) <= harness.env.now().timestamp() + 900, (
            "only a moment's grace is left to wait for"
        )
        await assert_rolls_at_displayed_time(harness)
    else:
        assert "is next" not in board_text, f"it does not say what it waits for:\n{board_text}"
        return await follow_status_prompt(harness)
    return True


async def follow_status_prompt(harness):
    await harness.env.advance_time(5)
    status = await harness.run_command("gm status")
    if "roll on" in status:
        assert not (await harness.click_button(status.message, "Roll round")).is_ephemeral
    elif "`/gm reveal`" in status:
        await harness.run_command("gm reveal", unit=re.search(r"\*\*(\w+)\*\* \S+ · 🕯️", status.text)[1])
    elif "Waiting for two sides" in status:
        for side in ("Town", "Horde"):
            await harness.run_command("unit add", name=f"{side} Levy", side=side, count="30", ac="2", hp=9_000)
    else:
        assert "End battle" in get_button_labels(status.message) and "is decided" in await harness.run_command(
            "roll round"
        )
        return False
    return True


async def assert_following_prompts_rolls_round(driver):
    harness = driver.harness
    initial_round = await harness.get_round()
    for _ in range(12):
        if not await follow_board_prompt(driver) or await harness.get_round() == initial_round + 1:
            return
    pytest.fail(f"The round never came:\n{harness.board.content}")


@pytest.mark.parametrize("seed", range(24))
async def test_displayed_wait_status_is_accurate_after_random_commands(harness, seed):
    driver = RandomCommandDriver(harness, seed)
    await driver.start_battle()
    for _ in range(8):
        for _ in range(driver.random.randint(1, 8)):
            await driver.run_random_action()
        if driver.random.random() < 0.4:
            await assert_rolls_at_displayed_time(harness)
        else:
            await assert_following_prompts_rolls_round(driver)
