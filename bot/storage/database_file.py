"""File-level operations on the database: locking, format validation and atomic copying."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from glob import escape
from pathlib import Path

from filelock import FileLock, Timeout

from bot.settings import StartupError
from bot.storage.migrations import MIGRATIONS


@contextmanager
def lock_database(path: Path) -> Iterator[None]:
    """Hold an exclusive lock on `path`, because two processes would each roll a round at every deadline.

    Raise `StartupError` if the lock is unavailable. The OS releases it if the process is killed.
    """
    lock = FileLock(f"{path}.lock", blocking=False, thread_local=False, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise StartupError(f"Another Shieldwall is already running on {path}. Stop it first.") from None
    except OSError as error:
        raise StartupError(f"Cannot write beside {path}: {error}. Check SHIELDWALL_DATABASE.") from error
    try:
        yield
    finally:
        lock.release()


def validate_format(connection: sqlite3.Connection, path: Path) -> int:
    """Return the file's format version, or 0 if it is empty.

    Raise `StartupError` if it is newer or not Shieldwall's.
    """
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise StartupError(
            f"{path} was written by a newer Shieldwall (format {version}; this one reads up to {len(MIGRATIONS)}). "
            "It has not been touched. Upgrade Shieldwall, or restore an older backup."
        )
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    is_shieldwall_database = tables >= {"battles", "states", "armies"} if version else not tables
    if not is_shieldwall_database:
        raise StartupError(f"{path} is some other program's database. Set SHIELDWALL_DATABASE to a new file.")
    return version


def copy_database(source: sqlite3.Connection, target: Path) -> None:
    """Copy `source` to `target` atomically, through a temporary file that only its owner can read."""
    descriptor, temporary_path = tempfile.mkstemp(dir=target.parent, prefix=f"{target.name}.", suffix=".partial")
    os.close(descriptor)
    try:
        with closing(sqlite3.connect(temporary_path)) as destination:
            source.backup(destination)
            destination.execute("PRAGMA journal_mode = DELETE")  # a single file, without -wal and -shm files
        Path(temporary_path).replace(target)
    finally:
        Path(temporary_path).unlink(missing_ok=True)


def delete_partial_copies(target: Path) -> None:
    """Delete the temporary files and journals that an interrupted `copy_database` to `target` left behind."""
    for temporary_path in target.parent.glob(f"{escape(target.name)}.*.partial*"):
        temporary_path.unlink()
