"""The computer commander, which chooses a side's orders by simulating the battle."""

from rules.commander.decisions import command_side

__all__ = ["command_side"]
