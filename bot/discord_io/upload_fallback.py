"""Sends a message without its file if Discord rejects only the upload."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

import discord

from bot.discord_io import message_conversion
from bot.message import Message

log = logging.getLogger(__name__)
UPLOAD_REJECTED_TEXT = "Discord would not take the file that belongs here. I may lack Attach Files."


async def send_with_upload_fallback[T](
    send: Callable[..., Awaitable[T]], message: Message, *, editing: bool = False
) -> T:
    """Call `send` with the kwargs for `message`. After HTTP 400, 403 or 413, retry without its attachment."""
    try:
        return await send(**message_conversion.build_message_kwargs(message, editing=editing))
    except discord.HTTPException as error:
        if not message.attachment or error.status not in (400, 403, 413):
            raise
        log.warning("Discord rejected a message with a file: HTTP %s, code %s", error.status, error.code)
    return await send(**message_conversion.build_message_kwargs(_remove_attachment(message), editing=editing))


def _remove_attachment(message: Message) -> Message:
    """Replace the attachments with a notice, in the footer if there is one, which duplicate detection ignores."""
    message = replace(message, attachment=None, extra_attachments=())
    if not message.embed:
        return replace(message, text=f"{message.text}\n-# {UPLOAD_REJECTED_TEXT}".strip())
    footer = " · ".join(filter(None, (message.embed.footer, UPLOAD_REJECTED_TEXT)))
    return replace(message, embed=replace(message.embed, footer=footer))
