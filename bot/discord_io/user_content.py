"""Converts Discord's attachments and messages to the plain data that the import services take."""

from functools import partial
from typing import Any

import discord

from bot.discord_io.client import Interaction
from bot.services.uploads import Upload

_MEDIA_TYPE_PREFIXES = ("image/", "video/", "audio/")


def convert_attachment(attachment: discord.Attachment | None) -> Upload | None:
    return Upload(attachment.filename, attachment.size, attachment.read) if attachment else None


def get_modal_upload(interaction: Interaction, data: dict[str, Any]) -> Upload | None:
    """Return the file in the modal payload `data`, if any. discord.py resolves files only for a modal in memory."""
    for payload in data.get("resolved", {}).get("attachments", {}).values():
        download = partial(interaction.client.http.get_from_cdn, payload["url"])
        return Upload(payload["filename"], payload["size"], download)
    return None


def list_message_uploads(message: discord.Message) -> list[Upload]:
    """Return the files of `message` and of any message that it forwards, except images, video and audio."""
    return [
        Upload(attachment.filename, attachment.size, attachment.read)
        for source in _list_sources(message)
        for attachment in source.attachments
        if not (attachment.content_type or "").startswith(_MEDIA_TYPE_PREFIXES)
    ]


def get_message_text(message: discord.Message) -> str:
    """Return the text of `message`, with that of any message that it forwards and of a bot's embeds."""
    lines: list[str | None] = []
    for source in _list_sources(message):
        lines.append(source.content)
        for embed in source.embeds:
            if embed.type == "rich":  # any other type is the preview of a link
                lines += [embed.title, embed.description, *(f"{field.name}: {field.value}" for field in embed.fields)]
    return "\n".join(filter(None, lines))


def _list_sources(message: discord.Message) -> list[discord.Message | discord.MessageSnapshot]:
    return [message, *message.message_snapshots]
