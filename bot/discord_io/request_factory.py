"""Builds the service layer's `RequestContext` from a Discord interaction."""

import discord

from bot.discord_io.client import Interaction
from bot.message import ComponentId
from bot.services.request_context import RequestContext, Responder
from rules.model.mentions import format_role_mention, format_user_mention

REQUIRED_PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    pin_messages=True,
)


def build_request_context(
    interaction: Interaction, responder: Responder, component_id: ComponentId | None = None
) -> RequestContext:
    user = interaction.user
    roles = user.roles if isinstance(user, discord.Member) else ()
    in_thread = isinstance(interaction.channel, discord.Thread)
    missing_permissions = REQUIRED_PERMISSIONS & ~interaction.app_permissions
    missing_permissions.update(**{"send_messages" if in_thread else "send_messages_in_threads": False})
    return RequestContext(
        games=interaction.client.game_manager,
        responder=responder,
        user_id=user.id,
        display_name=user.display_name,
        owners=frozenset([format_user_mention(user.id), *(format_role_mention(role.id) for role in roles)]),
        channel_id=interaction.channel_id or 0,
        guild_id=interaction.guild_id,
        is_in_thread=in_thread,
        can_manage_guild=interaction.permissions.manage_guild,
        missing_permissions=tuple(
            _format_permission_name(flag) for flag, is_missing in missing_permissions if is_missing
        )
        if missing_permissions.value
        else (),
        component_id=component_id,
        command_ids=interaction.client.command_ids,
    )


def _format_permission_name(flag: str) -> str:
    """Return the name that Discord's client shows for the discord.py permission `flag`."""
    return "View Channel" if flag == "read_messages" else flag.replace("_", " ").title().replace(" In ", " in ")
