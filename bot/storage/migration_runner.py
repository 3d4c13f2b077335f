"""Migrates a database to the current format in a single transaction."""

import json
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from bot.settings import StartupError
from bot.storage import database_file
from bot.storage.codecs import CODECS, JsonCodec, JsonColumn, compress_json, decompress_json
from bot.storage.migrations import MIGRATIONS
from bot.storage.migrations.json_paths import Migration

log = logging.getLogger(__name__)

# The triggers that maintain these counters do not cover rewrites of log entries or pending messages.
RECOMPUTE_SIZES_SQL = """
UPDATE battles SET
    state_bytes = (SELECT total(length(CAST(game AS BLOB))) FROM states WHERE battle_id = battles.id),
    history_bytes = (SELECT total(length(game)) FROM steps WHERE battle_id = battles.id)
        + (SELECT total(length(entry)) FROM log WHERE battle_id = battles.id)
        + (SELECT total(length(letter)) FROM outbox WHERE battle_id = battles.id)
"""


def migrate_database(path: Path) -> None:
    """Create the database at `path`, or upgrade it to the current format. The caller must hold `lock_database`."""
    try:
        if not path.exists():
            path.touch(mode=0o600)  # owner-only, because it stores secret orders
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            version = database_file.validate_format(connection, path)
            connection.execute("PRAGMA journal_mode = WAL")
            if version < len(MIGRATIONS):
                _upgrade_database(connection, path, version)
    except (OSError, sqlite3.Error) as error:
        raise StartupError(f"Cannot open the database {path}: {error}. Check SHIELDWALL_DATABASE.") from error


def _upgrade_database(connection: sqlite3.Connection, path: Path, version: int) -> None:
    """Apply the migrations after `version`, first copying a non-empty database to `<path>.format-<version>`."""
    if not version:
        _apply_migrations(connection, MIGRATIONS)
        return
    backup_path = Path(f"{path}.format-{version}")
    try:
        database_file.delete_partial_copies(backup_path)
        database_file.copy_database(connection, backup_path)
        log.info("Upgrading %s to format %s. A copy of it as it was is kept as %s", path, len(MIGRATIONS), backup_path)
        _apply_migrations(connection, MIGRATIONS[version:])
    except (OSError, sqlite3.Error) as error:
        raise StartupError(
            f"Cannot upgrade the database {path}, so it is unchanged: {error}. "
            "An upgrade needs free disk space of a little over twice the file's size."
        ) from error
    log.info("The upgrade is done. Delete %s once you are content with it", backup_path)


def _apply_migrations(connection: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    """Run the SQL of all `migrations`, then their transforms.

    In this order, each record is already in its final column and is rewritten only once.
    """
    with connection:
        # A single script, because each `executescript` call commits the open transaction.
        connection.executescript("\n".join(["BEGIN IMMEDIATE;", *(migration.read_sql() for migration in migrations)]))
        for codec in CODECS:
            for column in codec.columns:
                _upgrade_column(connection, codec, column, migrations)
        connection.execute(RECOMPUTE_SIZES_SQL)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _upgrade_column(
    connection: sqlite3.Connection, codec: JsonCodec[Any], column: JsonColumn, migrations: Sequence[Migration]
) -> None:
    for row_id, stored_value in iter_column(connection, column):
        try:
            old_json = decompress_json(stored_value) if column.compressed else stored_value
            new_json = upgrade_record(codec, old_json, migrations)
        except MemoryError:
            raise
        except Exception as error:
            # A transform can raise anything on a corrupt record. Log only the type: the message may quote secrets.
            log.warning(
                "Row %s of %s cannot be upgraded (%s), and stays as it is", row_id, column, type(error).__name__
            )
            continue
        if new_json != old_json:
            connection.execute(
                f"UPDATE {column.table} SET {column.name} = ? WHERE rowid = ?",
                (compress_json(new_json) if column.compressed else new_json.decode(), row_id),
            )


def iter_column(connection: sqlite3.Connection, column: JsonColumn) -> Iterator[tuple[int, bytes]]:
    """Yield (row id, value) for each non-null value in `column`.

    Each row is a separate query, because an open cursor may revisit a row that has been updated.
    """
    next_row_sql = (
        f"SELECT rowid, CAST({column.name} AS BLOB) FROM {column.table}"
        f" WHERE rowid > ? AND {column.name} IS NOT NULL ORDER BY rowid LIMIT 1"
    )
    row_id = -1
    while row := connection.execute(next_row_sql, (row_id,)).fetchone():
        row_id, stored_value = row
        yield row_id, stored_value


def upgrade_record(codec: JsonCodec[Any], old_json: bytes, migrations: Sequence[Migration]) -> bytes:
    """Apply the transforms of `migrations` to `old_json`, and return it validated and encoded by `codec`."""
    document = json.loads(old_json)
    for migration in migrations:
        migration.transform_record(codec.name, document)
    return codec.encode(codec.decode(json.dumps(document)))
