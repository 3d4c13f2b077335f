"""Queries for boards: the content that each should display, and a dirty flag until Discord displays it."""

from dataclasses import dataclass

from bot.message import Message
from bot.storage.codecs import BOARD_CODEC
from bot.storage.database import Database, Transaction


@dataclass(frozen=True, slots=True)
class BoardRow:
    battle_id: int
    encoded_message: bytes
    message_id: int | None
    is_pinned: bool
    battle_ended: bool
    image_digest: str | None  # of the image that is attached in Discord
    pin_refused: bool

    @property
    def message(self) -> Message:
        return BOARD_CODEC.decode(self.encoded_message)


def set_board_message(transaction: Transaction, battle_id: int, message: Message) -> bool:
    """Store `message` as the board's content.

    If it differs from the stored one, mark the board dirty and return True.
    """
    cursor = transaction.execute(
        "INSERT INTO boards (battle_id, message) VALUES (?, CAST(? AS TEXT)) ON CONFLICT (battle_id) DO UPDATE"
        " SET message = excluded.message, dirty = 1 WHERE message != excluded.message",
        (battle_id, BOARD_CODEC.encode(message)),
    )
    return bool(cursor.rowcount)


async def list_dirty_boards(database: Database, channel_id: int) -> list[BoardRow]:
    rows = await database.fetch_all(
        "SELECT id, CAST(message AS BLOB), message_id, pinned, ended, picture, pin_refused"
        " FROM battles JOIN boards ON battle_id = id WHERE channel_id = ? AND dirty ORDER BY id",
        channel_id,
    )
    return [
        BoardRow(battle_id, encoded_message, message_id, bool(pinned), bool(ended), image_digest, bool(pin_refused))
        for battle_id, encoded_message, message_id, pinned, ended, image_digest, pin_refused in rows
    ]


async def record_board_update(database: Database, board: BoardRow, *, finished: bool) -> None:
    """Store the Discord state of `board`.

    It stays dirty if not `finished`, or if its content has changed since it was read.
    """
    await database.execute_write(
        "UPDATE boards SET dirty = ? OR message != CAST(? AS TEXT), message_id = ?, pinned = ?, picture = ?,"
        " pin_refused = ? WHERE battle_id = ?",
        not finished,
        board.encoded_message,
        board.message_id,
        board.is_pinned,
        board.image_digest,
        board.pin_refused,
        board.battle_id,
    )
