"""Queries for battles and their current serialized state."""

from bot.game.state import Game
from bot.game.wait_status import get_next_wake_time
from bot.storage.codecs import GAME_CODEC
from bot.storage.database import Database, Transaction

_CHANNEL_BATTLES_SQL = "FROM battles JOIN states ON battle_id = id WHERE channel_id = ? AND json_valid(game)"


def encode_game(game: Game) -> bytes:
    return GAME_CODEC.encode(game)


def decode_game(state: bytes) -> Game:
    return GAME_CODEC.decode(state)


async def load_current_state(database: Database, channel_id: int) -> bytes | None:
    """Return the serialized state of the channel's open battle, or else of its latest, or None if it has no battle."""
    rows = await database.fetch_all(
        "SELECT CAST(game AS BLOB) FROM states"
        " WHERE battle_id = (SELECT id FROM battles WHERE channel_id = ? ORDER BY ended, id DESC LIMIT 1)",
        channel_id,
    )
    return rows[0][0] if rows else None


async def load_state(database: Database, channel_id: int, battle_id: int) -> bytes | None:
    """Return the serialized state of battle `battle_id`, or None if it is not in channel `channel_id`."""
    rows = await database.fetch_all(
        "SELECT CAST(game AS BLOB) FROM states JOIN battles ON id = battle_id WHERE id = ? AND channel_id = ?",
        battle_id,
        channel_id,
    )
    return rows[0][0] if rows else None


async def get_battle_ids_by_title(database: Database, channel_id: int) -> dict[str, int]:
    """Map the title of each battle in the channel to its id, newest first. A title is the name plus a unique number."""
    rows = await database.fetch_all(
        f"SELECT id, json_extract(game, '$.name') {_CHANNEL_BATTLES_SQL} ORDER BY id", channel_id
    )
    return dict(reversed([(f"{name} (no. {number})", battle_id) for number, (battle_id, name) in enumerate(rows, 1)]))


async def find_latest_battle_of_gm(database: Database, channel_id: int, user_id: int) -> int | None:
    """Return the id of the channel's open battle if `user_id` is its GM, else of the latest with that GM, else None."""
    rows = await database.fetch_all(
        f"SELECT id {_CHANNEL_BATTLES_SQL} AND ? IN (SELECT value FROM json_each(game, '$.gm_ids'))"
        " ORDER BY ended, id DESC LIMIT 1",
        channel_id,
        user_id,
    )
    return rows[0][0] if rows else None


async def get_max_battle_id(database: Database) -> int:
    return int((await database.fetch_all("SELECT coalesce(max(id), 0) FROM battles"))[0][0])


def insert_battle(transaction: Transaction, game: Game) -> None:
    # If the channel still has an open battle, its state is corrupt, and `game` replaces it.
    transaction.execute(
        "UPDATE battles SET ended = 1, wake_at = NULL WHERE channel_id = ? AND NOT ended", (game.channel_id,)
    )
    transaction.execute(
        "INSERT INTO battles (id, guild_id, channel_id, started_by) VALUES (?, ?, ?, ?)",
        (game.id, game.guild_id, game.channel_id, game.gm_ids[0]),
    )


def save_game(transaction: Transaction, game: Game) -> bytes:
    """Write the state of `game` and its next wake time, and return the serialized state."""
    state = encode_game(game)
    transaction.execute(
        "INSERT INTO states VALUES (?, CAST(? AS TEXT)) ON CONFLICT (battle_id) DO UPDATE SET game = excluded.game",
        (game.id, state),
    )
    transaction.execute(
        "UPDATE battles SET ended = ?, wake_at = ?, state_bytes = ? WHERE id = ?",
        (game.is_ended, get_next_wake_time(game), len(state), game.id),
    )
    return state


async def list_due_battles(database: Database, now: float) -> list[tuple[int, int]]:
    """Return (battle id, channel id) for each battle whose wake time is at or before `now`, earliest first."""
    return await database.fetch_all("SELECT id, channel_id FROM battles WHERE wake_at <= ? ORDER BY wake_at", now)


async def list_auto_roll_channels(database: Database) -> list[int]:
    """Return the channel ids of open battles that are set to roll rounds without the GM, including paused ones."""
    rows = await database.fetch_all(
        "SELECT channel_id FROM battles JOIN states ON battle_id = id WHERE NOT ended AND json_valid(game)"
        " AND (json_extract(game, '$.clock.period_seconds') OR json_extract(game, '$.clock.when_ready') = 'roll')"
    )
    return [channel_id for (channel_id,) in rows]


async def get_earliest_wake_time(database: Database, after: float) -> float | None:
    """Return the earliest wake time of any battle that is later than `after`, or None if there is none."""
    rows = await database.fetch_all("SELECT min(wake_at) FROM battles WHERE wake_at > ?", after)
    wake_time: float | None = rows[0][0]
    return wake_time


async def load_wake_time(database: Database, battle_id: int) -> float | None:
    """Return the time at which the timer of battle `battle_id` is next processed, or None if none is scheduled."""
    rows = await database.fetch_all("SELECT wake_at FROM battles WHERE id = ?", battle_id)
    return rows[0][0] if rows else None


async def clear_wake_time(database: Database, battle_id: int) -> None:
    await database.execute_write("UPDATE battles SET wake_at = NULL WHERE id = ?", battle_id)
