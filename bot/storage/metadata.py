"""Key-value metadata about the bot itself."""

from bot.storage.database import Database

RESTORED_KEY = "restored"  # set when a backup is restored, and cleared once the bot has paused its round timers


async def get_value(database: Database, key: str) -> str | None:
    return next((value for (value,) in await database.fetch_all("SELECT value FROM meta WHERE key = ?", key)), None)


async def set_value(database: Database, key: str, value: str) -> None:
    await database.execute_write("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)
