"""Detects an edit that would show a reserve to another side's players, and encodes its confirmation."""

from collections.abc import Collection

from bot.game.state import Game
from bot.message import compute_fingerprint
from rules.battle import Battle
from rules.errors import UserError
from rules.model.mentions import format_user_mention
from rules.model.unit import Unit


class UnconfirmedTransferError(UserError):
    """Aborts an edit that moves the secret units `unit_ids` to `side`, which has players. `token` can repeat it."""

    def __init__(self, unit_ids: list[str], side: str, token: str) -> None:
        super().__init__(
            f"That would show a secret unit to the players of {side}, so nothing was changed. "
            "Change its side alone first, and confirm that."
        )
        self.unit_ids, self.side, self.token = unit_ids, side, token


def reject_secret_transfer(game: Game, previous_battle: Battle, edited_units: Collection[Unit]) -> None:
    """Raise `UnconfirmedTransferError` if a reserve among `edited_units` has moved to a side that has players."""
    players = {unit.owner for unit in previous_battle.units if unit.owner} - {*map(format_user_mention, game.gm_ids)}
    player_sides = {side for player in players for side in previous_battle.get_owner_sides([player])}
    previous_units = [previous_battle.get_unit(unit.id) for unit in edited_units]
    if secret_units := [
        unit
        for previous, unit in zip(previous_units, edited_units, strict=True)
        if previous.is_reserve and unit.is_reserve and unit.side in player_sides - {previous.side}
    ]:
        side, edited_ids = secret_units[0].side, {unit.id for unit in edited_units}
        roster_mask = sum(1 << index for index, unit in enumerate(previous_battle.units) if unit.id in edited_ids)
        token = f"{roster_mask:x}.{_hash_transfer(previous_units, side)}"
        raise UnconfirmedTransferError([unit.id for unit in secret_units], side, token)


def decode_transfer(battle: Battle, token: str) -> tuple[list[Unit], str]:
    """Return the units and the destination side of `token`, or raise `UserError` if they have changed."""
    mask_text, transfer_hash = token.split(".")
    units = [unit for index, unit in enumerate(battle.units) if int(mask_text, 16) >> index & 1]
    for side in battle.sides:
        if _hash_transfer(units, side) == transfer_hash:
            return units, side
    raise UserError("The units have changed since that message, so nothing was moved. Use /unit edit again.")


def _hash_transfer(units: Collection[Unit], side: str) -> str:
    return compute_fingerprint(repr((sorted((unit.id, unit.side, unit.status) for unit in units), side)).encode())
