"""Queries for messages that are pending delivery, and for channels that the bot cannot post in."""

from dataclasses import dataclass

from bot.message import Message, OutboxMessage
from bot.storage.codecs import OUTBOX_MESSAGE_CODEC, CorruptRecordError
from bot.storage.database import Database, Transaction

_DELETE_NOTICES_SQL = "DELETE FROM outbox WHERE battle_id = ? AND step < 0 AND letter IS NULL"
_IS_REPORT_SQL = (
    "EXISTS (SELECT 1 FROM steps WHERE steps.battle_id = outbox.battle_id AND number = step AND kind = 'round')"
)
CORRUPT_MESSAGE_FALLBACK = Message(
    "A message that belongs here was damaged on my disk. `/battle log` has what happened."
)


@dataclass(frozen=True, slots=True)
class PendingMessage:
    id: int
    battle_id: int
    step_number: int | None
    outbox_message: OutboxMessage
    enqueued_at: float
    is_report: bool  # a round report, or a ping that accompanies one
    deadline: float | None  # the new deadline that this message announces
    last_sent_message_id: int  # of the same battle

    def is_past_deadline_midpoint(self, now: float) -> bool:
        """Return whether, at `now`, more than half of the time from `enqueued_at` to `deadline` has elapsed."""
        return self.deadline is not None and 2 * now > self.enqueued_at + self.deadline

    def has_expired(self, now: float) -> bool:
        expires_at = self.outbox_message.message.expires_at
        return expires_at is not None and expires_at < now


def get_notice_step_number(step_number: int) -> int:
    """Return the key under which the undo and redo notices of `step_number` are stored.

    They share a key so that each notice can annotate the previous one.
    """
    return -step_number


def delete_sent_notices(transaction: Transaction, battle_id: int) -> None:
    """Delete the rows of the battle's delivered undo and redo notices."""
    transaction.execute(_DELETE_NOTICES_SQL, (battle_id,))


def enqueue_messages(
    transaction: Transaction,
    battle_id: int,
    step_number: int | None,
    messages: list[OutboxMessage],
    now: float,
    deadline: float | None,
) -> None:
    """Add `messages` to the outbox.

    A new `deadline` is stored on the last one, and is not enforced until that is delivered.
    """
    transaction.executemany(
        "INSERT INTO outbox (battle_id, step, letter, owed_at, deadline) VALUES (?, ?, ?, ?, ?)",
        [
            (
                battle_id,
                step_number,
                OUTBOX_MESSAGE_CODEC.encode(outbox_message).decode(),
                now,
                deadline if outbox_message is messages[-1] else None,
            )
            for outbox_message in messages
        ],
    )


async def list_pending_messages(database: Database, channel_id: int) -> list[PendingMessage]:
    rows = await database.fetch_all(
        f"SELECT outbox.id, battle_id, step, CAST(letter AS BLOB), owed_at, {_IS_REPORT_SQL}, deadline, last_sent"
        " FROM battles JOIN outbox INDEXED BY outbox_owed"
        " ON battle_id = battles.id WHERE channel_id = ? AND letter IS NOT NULL ORDER BY outbox.id",
        channel_id,
    )
    return [
        PendingMessage(
            row_id, battle_id, step_number, _decode_message(encoded_message), enqueued_at, bool(is_report), *rest
        )
        for row_id, battle_id, step_number, encoded_message, enqueued_at, is_report, *rest in rows
    ]


def _decode_message(encoded_message: bytes) -> OutboxMessage:
    """Decode `encoded_message`, or return a fallback if it is corrupt, so that it does not block later messages."""
    try:
        return OUTBOX_MESSAGE_CODEC.decode(encoded_message)
    except CorruptRecordError:
        return OutboxMessage(CORRUPT_MESSAGE_FALLBACK)


async def get_pending_message_ids(database: Database) -> set[int]:
    return {row_id for (row_id,) in await database.fetch_all("SELECT id FROM outbox WHERE letter IS NOT NULL")}


async def get_unannounced_battle_ids(database: Database) -> set[int]:
    """Return the ids of battles that have an undelivered round report or deadline announcement."""
    rows = await database.fetch_all(
        f"SELECT battle_id FROM outbox INDEXED BY outbox_owed "
        f"WHERE letter IS NOT NULL AND (deadline IS NOT NULL OR {_IS_REPORT_SQL})"
    )
    return {battle_id for (battle_id,) in rows}


def mark_delivered(transaction: Transaction, pending: PendingMessage, message_id: int | None) -> None:
    """Record that `pending` was sent as `message_id`, or dropped if that is None.

    The row of a sent message that belongs to an undo step is retained, so that an undo can annotate the message.
    """
    if (pending.outbox_message.annotates_step or 0) < 0:  # a notice is annotated only once
        transaction.execute(
            _DELETE_NOTICES_SQL + " AND step = ?", (pending.battle_id, pending.outbox_message.annotates_step)
        )
    if message_id:
        transaction.execute(
            "UPDATE battles SET last_sent = max(last_sent, ?) WHERE id = ?", (message_id, pending.battle_id)
        )
    if pending.step_number is None or message_id is None:
        transaction.execute("DELETE FROM outbox WHERE id = ?", (pending.id,))
    else:
        sql = "UPDATE outbox SET letter = NULL, message_id = ?, text = ? WHERE id = ? AND letter IS NOT NULL"
        transaction.execute(sql, (message_id, pending.outbox_message.message.text, pending.id))


async def get_sent_message_ids_after(database: Database, channel_id: int, message_id: int) -> set[int]:
    """Return the ids above `message_id` of messages in the channel that were sent for an undo step."""
    rows = await database.fetch_all(
        "SELECT message_id FROM battles JOIN outbox ON battle_id = battles.id WHERE channel_id = ? AND message_id > ?",
        channel_id,
        message_id,
    )
    return {sent_id for (sent_id,) in rows}


async def list_step_messages(database: Database, battle_id: int, step_number: int) -> list[tuple[int, str]]:
    """Return (message id, text) for each message that was sent for undo step `step_number`."""
    sql = "SELECT message_id, text FROM outbox WHERE battle_id = ? AND step = ? AND message_id IS NOT NULL"
    return await database.fetch_all(sql, battle_id, step_number)


async def has_step_messages(database: Database, battle_id: int, step_number: int) -> bool:
    """Return whether undo step `step_number` has any pending or sent message."""
    return bool(
        await database.fetch_all(
            "SELECT 1 FROM outbox WHERE battle_id = ? AND step = ? LIMIT 1", battle_id, step_number
        )
    )


async def list_pending_channels(database: Database) -> list[int]:
    """Return the ids of channels that have a pending message or a dirty board."""
    rows = await database.fetch_all(
        "SELECT DISTINCT channel_id FROM battles WHERE id IN"
        " (SELECT battle_id FROM outbox WHERE letter IS NOT NULL UNION SELECT battle_id FROM boards WHERE dirty)"
    )
    return [channel_id for (channel_id,) in rows]


async def get_blocked_channels(database: Database) -> dict[int, str]:
    """Map the id of each blocked channel to the reason."""
    return dict(await database.fetch_all("SELECT channel_id, reason FROM parked"))


async def block_channel(database: Database, channel_id: int, reason: str) -> None:
    await database.execute_write(
        "INSERT OR REPLACE INTO parked SELECT channel_id, guild_id, ? FROM battles WHERE channel_id = ? LIMIT 1",
        reason,
        channel_id,
    )


async def unblock_channel(database: Database, channel_id: int) -> None:
    await database.execute_write("DELETE FROM parked WHERE channel_id = ?", channel_id)
