"""Manages a battle's GMs. Every change is announced, because a GM sees all secrets, and none is an undo step."""

from contextlib import suppress

from bot.message import Message
from bot.render.wait_status import render_gm_notification
from bot.services.game_manager import BattleNotFoundError, GameManager, UnitOfWork
from bot.services.request_context import RequestContext
from bot.storage.codecs import CorruptRecordError
from rules.errors import UserError
from rules.model.mentions import format_user_mention

MAX_GMS = 10


async def add_gm(request: RequestContext, user_id: int, *, is_bot: bool) -> Message:
    async with request.edit_game(allow_ended=True) as work:
        if is_bot:
            raise UserError("A bot cannot be a GM.")
        if len(work.game.gm_ids) >= MAX_GMS:
            raise UserError(f"A battle has {MAX_GMS} GMs at most. Remove one first.")
        _appoint_gm(work, user_id, "is now a GM of this battle, and sees its secrets")
    return Message(f"{format_user_mention(user_id)} is now a GM.")


async def remove_gm(request: RequestContext, user_id: int) -> Message:
    async with request.edit_game(allow_ended=True) as work:
        gm_ids = work.game.gm_ids
        if user_id not in gm_ids:
            raise UserError("They are not a GM of this battle.")
        if len(gm_ids) == 1:
            raise UserError("A battle needs a GM. Add another with /gm add first.")
        gm_ids.remove(user_id)
        work.enqueue_messages(Message(f"🎖️ {format_user_mention(user_id)} is no longer a GM of this battle."))
    return Message(f"{format_user_mention(user_id)} is no longer a GM.")


async def take_over_battle(request: RequestContext) -> Message:
    """Add the caller as a GM. Requires the Manage Server permission."""
    async with request.edit_game(require_gm=False, allow_ended=True) as work:
        if not request.can_manage_guild:
            raise UserError("Taking over a battle needs the Manage Server permission. Its GM can add you with /gm add.")
        _appoint_gm(work, request.user_id, "has taken over as a GM of this battle, and sees its secrets")
    return Message("You are now a GM here. The other GMs stay until you `/gm remove` them.")


async def notify_gms(manager: GameManager, channel_id: int, text: str) -> None:
    """Ping the GMs with `text`, outside any command. Do nothing if the channel has no readable battle."""
    with suppress(BattleNotFoundError, CorruptRecordError):
        async with manager.edit_game(channel_id) as work:
            work.enqueue_messages(*render_gm_notification(work.build_public_view(), text))


def _appoint_gm(work: UnitOfWork, user_id: int, announcement: str) -> None:
    if user_id in work.game.gm_ids:
        raise UserError("That is already a GM of this battle.")
    work.game.gm_ids.append(user_id)
    work.enqueue_messages(Message(f"🎖️ {format_user_mention(user_id)} {announcement}."))
