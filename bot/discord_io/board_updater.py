"""Keeps each board message up to date, and reposts one that was deleted or cannot be edited."""

import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import aiohttp
import discord

from bot.discord_io import http_errors, message_conversion
from bot.discord_io.image_attacher import ImageAttacher
from bot.image_model import BattlefieldImage
from bot.services import game_masters
from bot.services.game_manager import GameManager
from bot.storage import boards
from bot.storage.boards import BoardRow
from bot.storage.codecs import CorruptRecordError
from rules.model.mentions import find_user_mentions

PIN_TIMEOUT_SECONDS = 3
type DatabaseWrite = Callable[[], Awaitable[None]]
type WriteRunner = Callable[[DatabaseWrite], Awaitable[None]]  # runs a write, and retains it for retry if it fails


async def update_board(
    game_manager: GameManager,
    channel: discord.PartialMessageable,
    board: BoardRow,
    image_attacher: ImageAttacher,
    run_write: WriteRunner,
) -> BattlefieldImage | None:
    """Edit or repost the message of `board`, update its pin, and save its state through `run_write`.

    Return the board's image if it is not rendered yet, in which case call this again once it is. Otherwise return None.
    """
    try:
        message, old_message_id = board.message, board.message_id
    except CorruptRecordError:  # the battle's next change renders the board again
        await boards.record_board_update(game_manager.database, board, finished=True)
        return None
    # A client may show a suppressed mention as a raw id. An edit notifies nobody, so only edits allow the mentions.
    message = replace(message, allowed_mentions=find_user_mentions(message.text))
    image = message.image
    digest = hashlib.sha256(repr(image).encode()).hexdigest() if image else None
    is_image_ready = image is None or image_attacher.is_cached(image)

    async def try_attach_image(message_id: int) -> bool:
        if not (image and is_image_ready):
            return False
        edit = partial(
            channel.get_partial_message(message_id).edit,
            **message_conversion.build_message_kwargs(message, editing=True),
        )
        return await image_attacher.attach_image(message, edit)

    # The old image stays while the new one is rendered, so that the board's layout does not shift.
    keeps_old_image = bool(board.image_digest) and (board.image_digest == digest or not is_image_ready)
    if old_message_id and not keeps_old_image and await try_attach_image(old_message_id):
        board = replace(board, image_digest=digest)
    elif old_message_id and await http_errors.try_edit_message(
        channel,
        old_message_id,
        **(
            message_conversion.build_text_edit_kwargs(message)
            if keeps_old_image
            else message_conversion.build_message_kwargs(message, editing=True)
        ),
    ):
        board = replace(board, image_digest=board.image_digest if keeps_old_image else None)
    else:
        sent_message = await channel.send(
            nonce=f"b{old_message_id or board.battle_id:x}",
            **message_conversion.build_message_kwargs(replace(message, allowed_mentions=())),
        )
        with suppress(discord.HTTPException, aiohttp.ClientError, OSError):  # the next update resolves them too
            await http_errors.try_edit_message(
                channel, sent_message.id, **message_conversion.build_message_kwargs(message, editing=True)
            )
        board = replace(
            board,
            message_id=sent_message.id,
            is_pinned=False,
            image_digest=digest if await try_attach_image(sent_message.id) else None,
        )
    is_finished = is_image_ready or board.image_digest == digest
    is_new_message = old_message_id != board.message_id
    if old_message_id and is_new_message:
        with suppress(discord.HTTPException):
            await channel.get_partial_message(old_message_id).delete()
    # An ended battle is unpinned, because pins per channel are limited. A rejected pin is tried once per message.
    needs_pin_update = (
        board.is_pinned if board.battle_ended else not board.is_pinned and (is_new_message or not board.pin_refused)
    )
    await run_write(
        partial(boards.record_board_update, game_manager.database, board, finished=is_finished and not needs_pin_update)
    )
    if needs_pin_update:
        board = await _update_pin(game_manager, channel, board)
        await run_write(partial(boards.record_board_update, game_manager.database, board, finished=is_finished))
    return None if is_finished else image


async def _update_pin(game_manager: GameManager, channel: discord.PartialMessageable, board: BoardRow) -> BoardRow:
    """Pin `board`, or unpin it if its battle has ended, and return its new state.

    Notify the GMs of the first rejected pin.
    """
    message = channel.get_partial_message(board.message_id or 0)
    try:
        with suppress(TimeoutError):  # the request waits out its rate limit without delaying other messages
            await http_errors.await_with_timeout(
                message.unpin() if board.battle_ended else message.pin(), PIN_TIMEOUT_SECONDS
            )
    except discord.HTTPException as error:
        reason = http_errors.get_pin_failure_reason(error)
        if board.battle_ended or board.pin_refused or not reason:
            return board
        await game_masters.notify_gms(
            game_manager, channel.id, f"I could not pin the board: {reason}. Everything else works."
        )
        return replace(board, pin_refused=True)
    return replace(board, is_pinned=not board.battle_ended)
