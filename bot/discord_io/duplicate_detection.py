"""Searches a channel's history for outbox messages that may have been sent without being recorded as delivered."""

from datetime import UTC, datetime

import discord

from bot.discord_io import http_errors, message_conversion
from bot.storage import outbox
from bot.storage.database import Database
from bot.storage.outbox import PendingMessage

MAX_HISTORY_MESSAGES = 500
MAX_CLOCK_SKEW_SECONDS = 60  # how far the host's clock may be ahead of Discord's


async def find_sent_messages(
    database: Database, channel: discord.PartialMessageable, author_id: int, unconfirmed: list[PendingMessage]
) -> dict[int, int]:
    """Return outbox id -> Discord message id for each of `unconfirmed` that `author_id` posted in `channel`.

    Without the Read Message History permission, Discord lists no messages and the result is empty.
    """
    after_id = min(map(_compute_id_lower_bound, unconfirmed))
    try:
        history = channel.history(limit=MAX_HISTORY_MESSAGES, after=discord.Object(after_id), oldest_first=False)
        words_by_message_id = {
            posted.id: _extract_words(posted.content, posted.embeds)
            async for posted in history
            if posted.author.id == author_id
        }
    except discord.HTTPException as error:
        if http_errors.is_transient_error(error):
            raise
        return {}
    # Two outbox messages may have the same text, and one posted message must not match both.
    unclaimed_ids = sorted(
        words_by_message_id.keys() - await outbox.get_sent_message_ids_after(database, channel.id, after_id)
    )
    sent_ids = {}
    for pending in unconfirmed:
        message = pending.outbox_message.message
        words = _extract_words(message.text, message_conversion.build_message_kwargs(message).get("embeds", []))
        if matching_id := next(
            (
                message_id
                for message_id in unclaimed_ids
                if message_id > _compute_id_lower_bound(pending) and words_by_message_id[message_id] == words
            ),
            None,
        ):
            unclaimed_ids.remove(matching_id)
            sent_ids[pending.id] = matching_id
    return sent_ids


def _compute_id_lower_bound(pending: PendingMessage) -> int:
    """Return a snowflake that is lower than any Discord message id that `pending` can have."""
    time_bound = max(
        0,
        discord.utils.time_snowflake(datetime.fromtimestamp(max(0, pending.enqueued_at - MAX_CLOCK_SKEW_SECONDS), UTC)),
    )
    lower_bound = max(time_bound, pending.last_sent_message_id)
    deferred_response = pending.outbox_message.deferred_response
    return min(lower_bound, deferred_response.message_id - 1) if deferred_response else lower_bound


def _extract_words(text: str, embeds: list[discord.Embed]) -> list[str]:
    """Split `text` and `embeds` into words.

    Messages are compared by their words, because Discord trims whitespace and does not store the nonce.
    """
    return " ".join([text, *(f"{embed.title or ''} {embed.description or ''}" for embed in embeds)]).split()
