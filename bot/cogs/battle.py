"""/battle"""

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext.commands import GroupCog

from bot.cogs import options
from bot.cogs.dynamic_options import OptionSpec, add_options
from bot.discord_io.client import Interaction
from bot.discord_io.interaction_responder import run_and_respond
from bot.discord_io.user_content import convert_attachment
from bot.services import battle, battle_end, battle_log, battlefield, orders
from rules.model import limits
from rules.model.house_rules import HOUSE_RULE_SPECS, FogMode, HouseRuleValue

_OPTION_TYPES = {bool: bool, str: str, int: Range[int, 0, limits.MAX_ROUNDS]}
_HOUSE_RULE_OPTIONS = [
    OptionSpec(name, _OPTION_TYPES[type(rule.default)], rule.description) for name, rule in HOUSE_RULE_SPECS.items()
]
_HOUSE_RULE_CHOICES = {
    name: [Choice(name=choice, value=choice) for choice in rule.choices]
    for name, rule in HOUSE_RULE_SPECS.items()
    if rule.choices
}


class BattleCommands(GroupCog, name="battle", description="Open, inspect and end this channel's battle"):
    @app_commands.command(name="start", description="Open a battle in this channel or thread, with you as its GM")
    @app_commands.describe(
        name="What to call it",
        method=HOUSE_RULE_SPECS["method"].description,
        fog=HOUSE_RULE_SPECS["fog"].description,
        deadline="For play-by-post: time for each round, like 24h, 2d or 90m",
        approach=HOUSE_RULE_SPECS["approach"].description,
        army="Start from a ready-made battle, such as siege, or from one of your saved armies",
        file="Start from a scenario file, such as one from /army export, or from an army file",
        field="Ground to fight over: open, pass, bridge, siege, or rows like Camp / Woods, Road / Gate",
        play="Play this side of the army yourself, against the bot",
    )
    @app_commands.choices(method=options.METHOD_CHOICES)
    @app_commands.autocomplete(
        army=options.suggest_armies_to_load, field=options.suggest_layouts, play=options.suggest_sides_to_play
    )
    async def start_battle(
        self,
        interaction: Interaction,
        name: str | None = None,
        method: str | None = None,
        fog: FogMode | None = None,
        deadline: str | None = None,
        approach: Range[int, 0, limits.MAX_ROUNDS] | None = None,
        army: str | None = None,
        file: discord.Attachment | None = None,
        field: str | None = None,
        play: str | None = None,
    ) -> None:
        await run_and_respond(
            interaction,
            battle.start_battle,
            name,
            deadline,
            army,
            convert_attachment(file),
            field,
            play,
            method=method,
            fog=fog,
            approach=approach,
        )

    @app_commands.command(name="status", description="The battle as you may see it, shown only to you")
    async def show_status(self, interaction: Interaction) -> None:
        await run_and_respond(interaction, battle.show_status)

    @app_commands.command(name="rules", description="Read the house rules, or as GM set them")
    @app_commands.choices(**_HOUSE_RULE_CHOICES | {"method": options.METHOD_CHOICES})
    @add_options(_HOUSE_RULE_OPTIONS)
    async def show_or_set_house_rules(self, interaction: Interaction, /, **settings: HouseRuleValue | None) -> None:
        await run_and_respond(interaction, battle.show_or_set_house_rules, **settings)

    @app_commands.command(name="field", description="See the field, or as GM lay one out: named places to move between")
    @app_commands.describe(
        layout="open, pass, bridge, siege; rows like Camp / Woods, Road, Ridge (hill) / Gate (narrow 6); or none",
        goal="The place whose holder wins, or none",
        by="The round at whose end the goal's holder wins",
    )
    @app_commands.autocomplete(layout=options.suggest_layouts, goal=options.suggest_goals)
    async def show_or_set_battlefield(
        self,
        interaction: Interaction,
        layout: str | None = None,
        goal: str | None = None,
        by: Range[int, 1, limits.MAX_ROUND_NUMBER] | None = None,
    ) -> None:
        await run_and_respond(interaction, battlefield.show_or_set_battlefield, layout, goal, by)

    @app_commands.command(name="log", description="Page through the rounds, from the last that you read")
    @app_commands.describe(
        round="The round to open at", battle="An earlier battle in this channel", file="The whole log as one file"
    )
    @app_commands.autocomplete(battle=options.suggest_battles)
    async def show_log(
        self,
        interaction: Interaction,
        round: Range[int, 0, limits.MAX_ROUND_NUMBER] | None = None,
        battle: str | None = None,
        file: bool = False,
    ) -> None:
        await (
            run_and_respond(interaction, battle_log.export_log, battle)
            if file
            else run_and_respond(interaction, battle_log.show_round_log, round, title=battle)
        )

    @app_commands.command(name="orders", description="Who ordered what and when, for your side")
    @app_commands.describe(round="The round to show; otherwise the last and the next")
    async def show_order_audit(
        self, interaction: Interaction, round: Range[int, 1, limits.MAX_ROUND_NUMBER] | None = None
    ) -> None:
        await run_and_respond(interaction, orders.show_order_audit, round)

    @app_commands.command(name="end", description="GM: end the battle and post the after-action report")
    @app_commands.describe(
        recover="Let each fallen figure save against death, to be found alive with 1 hp",
        pursue="Let the side that holds the field run down routed enemies",
    )
    async def end_battle(self, interaction: Interaction, recover: bool = False, pursue: bool = False) -> None:
        await run_and_respond(interaction, battle_end.end_battle, recovery=recover, pursuit=pursue)
