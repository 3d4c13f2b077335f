"""Converts the dataclasses of `bot.message` to discord.py objects and keyword arguments."""

import io
from typing import Any

import discord
from discord import ui

from bot.message import UPLOAD_INPUT_NAME, Attachment, Message, Modal
from bot.render.formatting import replace_server_emoji, sanitize_title
from bot.render.pagination import get_utf16_length
from rules.model.mentions import is_role_mention, parse_mention_id

MAX_EMBED_DESCRIPTION_LENGTH = 4_096
IMAGE_FILENAME = "field.png"


class _BufferClosingFile(discord.File):
    def close(self) -> None:
        """Also close the buffer, which discord.py leaves open in a reference cycle until a full garbage collection."""
        super().close()
        self.fp.close()


def build_message_kwargs(message: Message, *, editing: bool = False) -> dict[str, Any]:
    """Return the keyword arguments that send `message` or, with `editing`, that edit an existing message into it."""
    files = _build_files(message)
    kwargs: dict[str, Any] = {
        "content": message.text or None,
        "embeds": [_build_embed(message)] if message.embed else [],
        "attachments" if editing else "files": files,
        "view": _build_view(message) if message.buttons or message.menus else None,
    }
    # An edit must pass the fields that it clears; a send must omit empty fields.
    kwargs = kwargs if editing else {key: value for key, value in kwargs.items() if value}
    return kwargs | {"allowed_mentions": _build_allowed_mentions(message.allowed_mentions)}


def build_text_edit_kwargs(message: Message) -> dict[str, Any]:
    """Return the keyword arguments for an edit to `message` that keeps the existing attachments and image."""
    kwargs = build_message_kwargs(message, editing=True) | {"embeds": [_build_embed(message, has_image=True)]}
    del kwargs["attachments"]
    return kwargs


def build_image_edit_kwargs(message: Message, png: bytes | None) -> dict[str, Any]:
    """Return the keyword arguments for an edit that sets the image to `png`, or removes it if `png` is None.

    The content is omitted, because it may have been annotated since it was sent.
    """
    files = _build_files(message)
    if png and message.image:
        files.append(_BufferClosingFile(io.BytesIO(png), IMAGE_FILENAME, description=message.image.alt_text))
    return {"embeds": [_build_embed(message, has_image=bool(png))] if message.embed else [], "attachments": files}


def _build_embed(message: Message, *, has_image: bool = False) -> discord.Embed:
    source = message.embed
    assert source is not None
    padded_text = source.text.replace("\n\n", "\n\u200b\n")  # some clients drop empty lines
    embed = discord.Embed(
        title=sanitize_title(source.title) or None,
        description=padded_text if get_utf16_length(padded_text) <= MAX_EMBED_DESCRIPTION_LENGTH else source.text,
        colour=source.colour,
    )
    legend = message.image.label_key if has_image and message.image else ""
    if footer := " · ".join(filter(None, (legend, source.footer))):
        embed.set_footer(text=replace_server_emoji(footer))
    if has_image:
        embed.set_image(url=f"attachment://{IMAGE_FILENAME}")
    elif message.attachment and message.attachment.name.endswith(".png"):
        embed.set_image(url=f"attachment://{message.attachment.name}")
    return embed


def _build_files(message: Message) -> list[discord.File]:
    return [_build_file(attachment) for attachment in (message.attachment, *message.extra_attachments) if attachment]


def _build_file(attachment: Attachment) -> discord.File:
    attachment = attachment.compress_if_oversized()
    return _BufferClosingFile(io.BytesIO(attachment.data), attachment.name)


def _build_view(message: Message) -> ui.View:
    view = ui.View(timeout=None)
    for menu in message.menus:
        options = [
            discord.SelectOption(
                label=replace_server_emoji(option.label),
                value=option.value,
                description=option.description and replace_server_emoji(option.description),
                default=option.is_selected,
            )
            for option in menu.options
        ]
        view.add_item(
            ui.Select(
                custom_id=str(menu.component_id),
                placeholder=replace_server_emoji(menu.placeholder),
                options=options,
                min_values=0 if menu.is_multiple else 1,
                max_values=len(options) if menu.is_multiple else 1,
            )
        )
    for button in message.buttons:
        view.add_item(
            ui.Button(
                label=replace_server_emoji(button.label),
                custom_id=str(button.component_id),
                style=discord.ButtonStyle[button.style],
            )
        )
    # discord.py does not retain a stopped view. `component_router` routes by `custom_id`, which survives a restart.
    view.stop()
    return view


def build_modal(modal: Modal) -> ui.Modal:
    discord_modal = ui.Modal(title=replace_server_emoji(modal.title), custom_id=str(modal.component_id))
    for text_input in modal.inputs:
        component: ui.TextInput[ui.Modal] = ui.TextInput(
            custom_id=text_input.name,
            style=discord.TextStyle.paragraph if text_input.is_multiline else discord.TextStyle.short,
            placeholder=text_input.placeholder,
            default=text_input.default or None,
            required=text_input.required,
            max_length=text_input.max_length,
        )
        discord_modal.add_item(ui.Label(text=replace_server_emoji(text_input.label), component=component))
    if modal.upload_label:
        upload: ui.FileUpload[ui.Modal] = ui.FileUpload(custom_id=UPLOAD_INPUT_NAME, required=False, max_values=1)
        discord_modal.add_item(ui.Label(text=modal.upload_label, component=upload))
    discord_modal.stop()
    return discord_modal


def _build_allowed_mentions(mentions: tuple[str, ...]) -> discord.AllowedMentions:
    roles = [discord.Object(parse_mention_id(mention)) for mention in mentions if is_role_mention(mention)]
    users = [discord.Object(parse_mention_id(mention)) for mention in mentions if not is_role_mention(mention)]
    return discord.AllowedMentions(everyone=False, users=users or False, roles=roles or False, replied_user=False)
