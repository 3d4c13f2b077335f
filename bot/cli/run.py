"""`shieldwall run`: validates the environment and connects to Discord."""

import asyncio
import gc
import logging
import os
import re
import signal
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from aiohttp import TCPConnector

from bot.app import create_bot
from bot.cli import login_errors
from bot.cli.supervisor import ReconnectPolicy, supervise_bot
from bot.settings import Settings, StartupError
from bot.storage.database_file import lock_database
from bot.storage.migration_runner import migrate_database

MIN_SQLITE_VERSION = (3, 24)  # for upserts
# Per host, so the gateway never waits. Without a limit, a burst would exhaust the usual 1,024 file descriptors.
MAX_CONNECTIONS_PER_HOST = 200
# These can be mount points, but are still erased on restart.
_EPHEMERAL_MOUNTS = {Path(path) for path in ("/", "/app", "/tmp", "/dev", "/dev/shm", "/run", "/var/tmp")}


def run_bot() -> None:
    """Validate the token, SQLite and the database path, then run the bot until it is stopped."""
    settings = Settings()
    token = settings.discord_token.get_secret_value().strip().removeprefix("Bot ")
    if not token:
        raise StartupError(f"There is no Discord token.\n{login_errors.TOKEN_INSTRUCTIONS}")
    if not re.fullmatch(r"[!-~]+", token):  # it is sent in an HTTP header
        raise StartupError(
            f"DISCORD_TOKEN has a space or a character that no token has.\n{login_errors.TOKEN_INSTRUCTIONS}"
        )
    validate_sqlite()
    if not settings.shieldwall_database_lasts:
        validate_persistent_storage(settings.database_path, os.environ)
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(token))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    # `supervise_bot` reports this failure itself, without a traceback.
    logging.getLogger("discord.shard").addFilter(lambda record: record.funcName != "launch_shard")
    gc.freeze()  # otherwise each full collection blocks the event loop while it traverses library objects
    with suppress(KeyboardInterrupt):
        asyncio.run(serve_bot(settings, token))


async def serve_bot(settings: Settings, token: str) -> None:
    """Run the bot until SIGTERM or cancellation, holding the database lock also between connection attempts."""
    main_task = asyncio.current_task()
    assert main_task
    with suppress(NotImplementedError):  # Windows has no SIGTERM to handle
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, main_task.cancel)
    with lock_database(settings.database_path):
        migrate_database(settings.database_path)  # reports an unusable file before any login
        try:
            await supervise_bot(
                lambda: create_bot(settings, TCPConnector(limit=0, limit_per_host=MAX_CONNECTIONS_PER_HOST)),
                token,
                ReconnectPolicy(settings.shieldwall_retry_seconds),
            )
        except asyncio.CancelledError:
            logging.getLogger(__name__).info("Stopping")


def validate_sqlite() -> None:
    """Raise `StartupError` if the system's SQLite is too old or lacks JSON functions.

    Either would otherwise fail only at the first battle.
    """
    with closing(sqlite3.connect(":memory:")) as connection, suppress(sqlite3.OperationalError):
        if sqlite3.sqlite_version_info >= MIN_SQLITE_VERSION and connection.execute("SELECT json_valid('1')"):
            return
    raise StartupError(
        f"Shieldwall needs SQLite {'.'.join(map(str, MIN_SQLITE_VERSION))} or later, with its JSON functions. "
        f"This Python's SQLite {sqlite3.sqlite_version} will not do: install a newer Python or system."
    )


def validate_persistent_storage(database_path: Path, environment: Mapping[str, str]) -> None:
    """Raise `StartupError` if `environment` indicates a platform that would erase `database_path` on restart."""
    if any(
        name in environment
        for name in (
            "RAILWAY_ENVIRONMENT",
            "RAILWAY_ENVIRONMENT_NAME",
            "RAILWAY_PROJECT_ID",
            "RAILWAY_SERVICE_ID",
            "RAILWAY_VOLUME_MOUNT_PATH",
        )
    ):
        volume = environment.get("RAILWAY_VOLUME_MOUNT_PATH")
        if not volume or not database_path.is_relative_to(Path(volume).resolve()):
            advice = (
                f"Set SHIELDWALL_DATABASE={volume}/shieldwall.db"
                if volume
                else "Attach a volume, and put SHIELDWALL_DATABASE in it"
            )
            raise StartupError(
                f"Railway would wipe {database_path} at the next deploy, and every battle with it. {advice}."
            )
    elif "DYNO" in environment and not any(
        directory.is_mount() for directory in set(database_path.parents) - _EPHEMERAL_MOUNTS
    ):
        raise StartupError(
            f"This host would wipe {database_path} at the next restart, and every battle with it. Heroku has no "
            "persistent storage: use a host with a volume. On Dokku, mount a directory (dokku storage:mount) and put "
            "SHIELDWALL_DATABASE in it. If that directory is persistent, set SHIELDWALL_DATABASE_LASTS=true."
        )


class RedactingFormatter(logging.Formatter):
    """Removes the bot token and interaction tokens from log records.

    Network errors quote URLs, which contain interaction tokens.
    """

    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record).replace(self._token, "[token]")
        return re.sub(r"((?:webhooks|interactions)/\d+/)[\w.-]+", r"\1[token]", text)
