"""The slash commands, one cog per command group. Each handler declares its options and calls one service operation."""

from discord.ext.commands import Cog

from bot.cogs.army import ArmyCommands
from bot.cogs.battle import BattleCommands
from bot.cogs.general import GeneralCommands
from bot.cogs.gm import GmCommands
from bot.cogs.roll import RollCommands
from bot.cogs.unit import UnitCommands

COGS: tuple[type[Cog], ...] = (BattleCommands, UnitCommands, RollCommands, GmCommands, ArmyCommands, GeneralCommands)
