"""Codecs for everything that is stored as JSON: each has a name, a type, and the columns that contain it.

These types and everything nested in them define the stored format. See `bot.storage.migrations` before changing one.
"""

import logging
import zlib
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Discriminator, TypeAdapter, ValidationError

from bot.game.saved_army import SavedArmy
from bot.game.state import Game, LogEntry
from bot.message import Message, OutboxMessage
from rules.errors import UserError
from rules.model.events import Event

log = logging.getLogger(__name__)


class CorruptRecordError(UserError):
    def __init__(self) -> None:
        super().__init__(
            "What I had saved for that is damaged, and I cannot read it. It is kept as it is, and whoever hosts me "
            "can restore a backup. If it is this channel's battle, /battle start opens a new one."
        )


@dataclass(frozen=True, slots=True)
class JsonColumn:
    table: str
    name: str
    compressed: bool = False

    def __str__(self) -> str:
        return f"{self.table}.{self.name}"


class JsonCodec[T]:
    def __init__(self, name: str, value_type: type[T], *columns: JsonColumn, omits_none: bool = False) -> None:
        self.name = name
        self.adapter = TypeAdapter(value_type)
        self.columns = columns
        self.omits_none = omits_none

    def encode(self, value: T) -> bytes:
        return self.adapter.dump_json(value, exclude_none=self.omits_none)

    def decode(self, encoded: str | bytes) -> T:
        """Parse `encoded`, or raise `CorruptRecordError`.

        Unknown fields are errors, because the next save would drop them.
        """
        try:
            return self.adapter.validate_json(encoded, extra="forbid")
        except ValidationError as error:
            # Log only the location: the error's message quotes the record, which may contain secrets.
            log.warning("A stored %s is unreadable at %s", self.name, error.errors()[0]["loc"])
            raise CorruptRecordError from None

    def encode_compressed(self, value: T) -> bytes:
        return compress_json(self.encode(value))

    def decode_compressed(self, compressed: bytes) -> T:
        return self.decode(decompress_json(compressed))


def compress_json(encoded: bytes) -> bytes:
    return zlib.compress(encoded, 1)


def decompress_json(compressed: bytes) -> bytes:
    try:
        return zlib.decompress(compressed)
    except zlib.error as error:
        log.warning("A stored record cannot be decompressed: %s", error)
        raise CorruptRecordError from None


@dataclass(slots=True)
class _DiscriminatedLogEntry(LogEntry):
    """Selects each event's class by its `kind`, which is ten times faster than trying every class.

    Separate from `LogEntry` so that CLI commands do not have to import pydantic.
    """

    events: list[Annotated[Event, Discriminator("kind")]]


GAME_CODEC = JsonCodec("game", Game, JsonColumn("states", "game"), JsonColumn("steps", "game", compressed=True))
LOG_ENTRY_CODEC: JsonCodec[LogEntry] = JsonCodec(
    "entry", _DiscriminatedLogEntry, JsonColumn("log", "entry", compressed=True), omits_none=True
)
STRENGTH_CODEC = JsonCodec("strength", dict[str, float], JsonColumn("log", "strength"))
OUTBOX_MESSAGE_CODEC = JsonCodec(
    "outgoing", OutboxMessage, JsonColumn("outbox", "letter"), JsonColumn("direct_outbox", "message")
)
BOARD_CODEC = JsonCodec("board", Message, JsonColumn("boards", "message"))
ARMY_CODEC = JsonCodec(
    "army",
    SavedArmy,
    JsonColumn("armies", "army", compressed=True),
    JsonColumn("armies", "replaced_army", compressed=True),
)

CODECS: tuple[JsonCodec[Any], ...] = (
    GAME_CODEC,
    LOG_ENTRY_CODEC,
    STRENGTH_CODEC,
    OUTBOX_MESSAGE_CODEC,
    BOARD_CODEC,
    ARMY_CODEC,
)
