"""/roll"""

from discord import app_commands
from discord.app_commands import Range
from discord.ext.commands import GroupCog

from bot.cogs import options
from bot.discord_io.client import Interaction
from bot.discord_io.interaction_responder import run_and_respond
from bot.services import reference
from bot.services.rounds import roll_clash, roll_rounds
from rules.model import limits


class RollCommands(GroupCog, name="roll", description="Roll a round, a clash or plain dice"):
    @app_commands.command(name="round", description="GM: resolve the next round")
    @app_commands.describe(rounds="Fight up to this many at once, stopping when it is decided")
    async def roll_rounds(self, interaction: Interaction, rounds: Range[int, 1, limits.MAX_ROUNDS] = 1) -> None:
        await run_and_respond(interaction, roll_rounds, rounds)

    @app_commands.command(name="clash", description="GM: settle a fight between two units outright, with one roll each")
    @app_commands.describe(
        unit="One unit", target="Its enemy", spare="The first unit cannot lose, and only takes the other's damage"
    )
    @app_commands.autocomplete(unit=options.suggest_fighting_units, target=options.suggest_gm_enemies)
    async def roll_clash(self, interaction: Interaction, unit: str, target: str, spare: bool = False) -> None:
        await run_and_respond(interaction, roll_clash, unit, target, spare=spare)

    @app_commands.command(name="dice", description="Roll any dice")
    @app_commands.describe(dice="Like 3d6+1", secret="Show the result only to you")
    async def roll_dice(self, interaction: Interaction, dice: str, secret: bool = False) -> None:
        await run_and_respond(interaction, reference.roll_dice, dice, secret=secret)
