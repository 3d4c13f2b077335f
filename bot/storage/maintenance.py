"""Maintenance operations: backup, restore, and deletion of a guild's or a user's data."""

import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from glob import escape
from itertools import count
from pathlib import Path

from bot.game.state import Game
from bot.message import Message
from bot.settings import StartupError
from bot.storage.database_file import copy_database, lock_database, validate_format
from bot.storage.metadata import RESTORED_KEY
from bot.storage.migrations import MIGRATIONS
from bot.storage.user_deletion import DeletionSummary, delete_user_data


@contextmanager
def _open_existing_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield a connection to `path`. Raise `StartupError` if the file is missing or an operation on it fails."""
    if not path.is_file():
        raise StartupError(f"There is no database at {path}. Check the path, or SHIELDWALL_DATABASE.")
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            yield connection
    except (OSError, sqlite3.Error) as error:
        raise StartupError(f"That did not work, and {path} is unchanged: {error}.") from error


@contextmanager
def _lock_for_maintenance(database_path: Path) -> Iterator[None]:
    """Hold the database lock, with a lock file that the bot's OS user can still open afterwards."""
    with lock_database(database_path):
        _chown_to_database_owner(Path(f"{database_path}.lock"), database_path)
        yield


def _chown_to_database_owner(created_path: Path, database_path: Path) -> None:
    """When running as root, give `created_path` to the owner of `database_path`, or else of its directory.

    Maintenance runs as root under systemd's DynamicUser, which has no login.
    """
    if sys.platform == "win32" or os.geteuid():
        return
    owners = (path.stat() for path in (database_path, database_path.parent) if path.exists())
    if owner := next((stat for stat in owners if stat.st_uid), None):
        os.chown(created_path, owner.st_uid, owner.st_gid)


def back_up_database(database_path: Path, target: Path) -> None:
    """Copy the database to `target`, which must be absent, empty or an earlier backup."""
    with _open_existing_database(database_path) as source:
        if not validate_format(source, database_path):
            raise StartupError(f"{database_path} is empty, so there is nothing to back up. Check SHIELDWALL_DATABASE.")
        if (
            target.exists()
            and target.stat().st_size
            and (target.samefile(database_path) or not _is_shieldwall_database(target))
        ):
            raise StartupError(f"{target} is not an earlier backup, so I will not write over it.")
        copy_database(source, target)


def _is_shieldwall_database(path: Path) -> bool:
    try:
        with _open_existing_database(path) as connection:
            return bool(validate_format(connection, path))
    except StartupError:
        return False


def restore_database(database_path: Path, backup_path: Path) -> Path | None:
    """Replace the database with a copy of `backup_path`.

    Return the old file's new path, or None if there was no file.
    """
    with _lock_for_maintenance(database_path), _open_existing_database(backup_path) as source:
        if not validate_format(source, backup_path) or source.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise StartupError(f"{backup_path} is not a sound Shieldwall backup.")
        if database_path.exists() and database_path.samefile(backup_path):
            raise StartupError(f"{backup_path} is the database itself.")
        # Copy first, so that a full disk leaves the existing database in place.
        copy_database(source, staging_path := Path(f"{database_path}.restored"))
        with closing(sqlite3.connect(staging_path)) as connection, connection:
            connection.execute("INSERT OR REPLACE INTO meta VALUES (?, 'yes')", (RESTORED_KEY,))
            # The boards in Discord show a later state than the backup.
            connection.execute(
                "UPDATE boards SET dirty = 1 WHERE battle_id IN (SELECT id FROM battles WHERE NOT ended)"
            )
        _chown_to_database_owner(staging_path, database_path)
        replaced_path = None
        if database_path.exists():
            replaced_path = next(
                path for number in count(1) if not (path := Path(f"{database_path}.replaced-{number}")).exists()
            )
            # Move the journal too, or SQLite would replay it over the restored file.
            for suffix in ("", "-wal", "-shm"):
                if Path(f"{database_path}{suffix}").exists():
                    Path(f"{database_path}{suffix}").rename(f"{replaced_path}{suffix}")
        staging_path.rename(database_path)
    return replaced_path


@contextmanager
def _run_secure_deletion(connection: sqlite3.Connection) -> Iterator[None]:
    """Run the `with` block in one transaction, then purge the deleted data from free pages and the journal."""
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
    with connection:
        yield
    try:
        connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
    except sqlite3.Error as error:
        raise StartupError(f"That is deleted, but traces may be left in the file: {error}. Run this again.") from error


def delete_guild(database_path: Path, guild_id: int) -> tuple[int, int]:
    """Delete all data of `guild_id`, and return the numbers of deleted battles and armies. The bot must be stopped."""
    with _open_existing_database(database_path) as connection, _lock_for_maintenance(database_path):
        validate_format(connection, database_path)
        with _run_secure_deletion(connection):
            battle_count, army_count, _ = (
                connection.execute(f"DELETE FROM {table} WHERE guild_id = ?", (guild_id,)).rowcount
                for table in ("battles", "armies", "parked")
            )
    return battle_count, army_count


def delete_user(database_path: Path, user_id: int, render_board: Callable[[Game], Message]) -> DeletionSummary:
    """Delete all data of `user_id`. The bot must be stopped, or a write in progress could restore the data."""
    with _open_existing_database(database_path) as connection, _lock_for_maintenance(database_path):
        if validate_format(connection, database_path) < len(MIGRATIONS):
            raise StartupError(
                f"{database_path} is in an earlier format, and is unchanged. If it is a copy, delete it. "
                "If it is the bot's database, start the bot once to upgrade it."
            )
        with _run_secure_deletion(connection):
            return delete_user_data(connection, user_id, render_board)


def list_database_copies(database_path: Path) -> list[Path]:
    """Return the copies that upgrades and restores have left next to `database_path`."""
    suffix_patterns = ("format-*", "replaced-*", "restored*")
    paths = (
        path
        for pattern in suffix_patterns
        for path in database_path.parent.glob(f"{escape(database_path.name)}.{pattern}")
    )
    return sorted(path for path in paths if path.suffix != ".lock")
