"""Queries for saved armies. An army belongs to one user in one guild, and its row also keeps the previous version.

Sharing applies only to the contents at the time of sharing, so any change to the contents unshares the army.
"""

from typing import NamedTuple

from bot.game.saved_army import SavedArmy, SavedArmySummary, SavedArmyVersion
from bot.message import compute_fingerprint
from bot.storage import quota
from bot.storage.codecs import ARMY_CODEC
from bot.storage.database import Database, Transaction
from rules.errors import UserError
from rules.model import name_matching

_SCOPE_CONDITION = "user_id = ? AND guild_id = ?"
_ARMY_CONDITION = f"{_SCOPE_CONDITION} AND name = ?"
_SET_PREVIOUS_VERSION = "replaced_summary = summary, replaced_army = army"
_CLEAR_SHARING = "shared_by = NULL, shared_summary = NULL, shared_reserves = NULL"
_NOT_FOUND_MESSAGE = "That army has been deleted or is no longer shared. /army list shows what there is."


class VersionDiscardError(Exception):
    """Raised instead of a save that would discard `version`, the army that an earlier save replaced."""

    def __init__(self, version: SavedArmyVersion) -> None:
        super().__init__(f"the save would discard version {version.token}")
        self.version = version


class ArmyScope(NamedTuple):
    """The user and guild that a set of saved armies belongs to."""

    user_id: int
    guild_id: int


class _ArmyRow(NamedTuple):
    current: SavedArmyVersion
    previous: SavedArmyVersion | None
    is_deleted: bool


async def list_own_armies(database: Database, scope: ArmyScope) -> list[SavedArmySummary]:
    """List the armies in `scope`, excluding soft-deleted ones."""
    return await _query_summaries(database, "summary", f"{_SCOPE_CONDITION} AND deleted IS NULL", scope)


async def list_shared_armies(database: Database, scope: ArmyScope) -> list[SavedArmySummary]:
    """List the armies that other users share in the guild of `scope`."""
    return await _query_summaries(
        database, "shared_summary", "user_id != ? AND guild_id = ? AND shared_by IS NOT NULL", scope
    )


async def _query_summaries(
    database: Database, summary_column: str, condition: str, scope: ArmyScope
) -> list[SavedArmySummary]:
    rows = await database.fetch_all(
        f"SELECT user_id, name, {summary_column}, shared_by, shared_reserves FROM armies"
        f" WHERE {condition} ORDER BY name, user_id",
        *scope,
    )
    return [
        SavedArmySummary(owner_id, name, summary, shared_by, bool(includes_reserves))
        for owner_id, name, summary, shared_by, includes_reserves in rows
    ]


async def load_army(database: Database, scope: ArmyScope, name: str) -> tuple[SavedArmy, SavedArmyVersion]:
    """Return the army `name` in `scope` and its current version. Raise `UserError` if there is none."""
    for compressed_army, summary, shared_by in await database.fetch_all(
        f"SELECT army, summary, shared_by FROM armies WHERE {_ARMY_CONDITION} AND deleted IS NULL", *scope, name
    ):
        return ARMY_CODEC.decode_compressed(compressed_army), SavedArmyVersion(
            name, summary, _build_version_token(name, compressed_army), shared_by is not None
        )
    raise UserError(_NOT_FOUND_MESSAGE)


async def load_shared_army(database: Database, scope: ArmyScope, name: str) -> SavedArmy:
    """Return the shared army `name` in `scope`, without its reserves unless the owner shares those too."""
    for compressed_army, with_reserves in await database.fetch_all(
        f"SELECT army, shared_reserves FROM armies WHERE {_ARMY_CONDITION} AND shared_by IS NOT NULL", *scope, name
    ):
        army = ARMY_CODEC.decode_compressed(compressed_army)
        return army if with_reserves else army.copy_without_reserves()
    raise UserError(_NOT_FOUND_MESSAGE)


async def save_army(
    database: Database, scope: ArmyScope, name: str, summary: str, army: SavedArmy, discard_token: str | None = None
) -> tuple[SavedArmyVersion, SavedArmyVersion | None]:
    """Save `army` as `name`, and return the new version and the replaced one (None if the name is new).

    An existing army keeps its spelling of the name. Raise `VersionDiscardError` if the save would discard the only
    copy of a version, unless `discard_token` identifies that version.
    """
    compressed_army = ARMY_CODEC.encode_compressed(army)

    def upsert_army(transaction: Transaction) -> tuple[SavedArmyVersion, SavedArmyVersion | None]:
        row = _find_row(transaction, scope, _hash_name(name))
        replaced_version = row.current if row and not row.is_deleted else None
        quota.validate_army_quota(_count_user_armies(transaction, scope) - bool(replaced_version), len(compressed_army))
        stored_name = replaced_version.name if replaced_version else name
        if (
            row
            and row.previous
            and row.previous.token
            not in (discard_token, row.current.token, _build_version_token(name, compressed_army))
        ):
            raise VersionDiscardError(row.previous)
        if row:
            transaction.execute(
                f"UPDATE armies SET {_SET_PREVIOUS_VERSION}, {_CLEAR_SHARING}, deleted = NULL,"
                f" name = ?, summary = ?, army = ? WHERE {_ARMY_CONDITION}",
                (stored_name, summary, compressed_army, *scope, row.current.name),
            )
        else:
            transaction.execute(
                "INSERT INTO armies (user_id, guild_id, name, summary, army) VALUES (?, ?, ?, ?, ?)",
                (*scope, name, summary, compressed_army),
            )
        return SavedArmyVersion(
            stored_name, summary, _build_version_token(stored_name, compressed_army)
        ), replaced_version

    return await database.run_transaction(upsert_army)


async def find_previous_version(database: Database, scope: ArmyScope, name: str) -> SavedArmyVersion | None:
    """Return the version of army `name` that was last overwritten, or None if there is none."""
    row = await database.run_transaction(lambda transaction: _find_row(transaction, scope, _hash_name(name)))
    return row.previous if row else None


async def find_army_name(database: Database, scope: ArmyScope, version_token: str) -> str | None:
    """Return the name of the army that `version_token` belongs to, or None if it is no longer stored."""
    row = await database.run_transaction(lambda transaction: _find_row(transaction, scope, version_token))
    return row.current.name if row else None


async def restore_version(
    database: Database, scope: ArmyScope, version_token: str
) -> tuple[SavedArmyVersion, SavedArmyVersion | None]:
    """Make the version that `version_token` identifies current, undeleting the army if necessary.

    Return that version and the one it replaces, or None if it replaces none.
    """

    def restore_row(transaction: Transaction) -> tuple[SavedArmyVersion, SavedArmyVersion | None]:
        row = _find_row(transaction, scope, version_token)
        requested_version = next(
            (version for version in (row[:2] if row else ()) if version and version.token == version_token), None
        )
        if not (row and requested_version):
            raise UserError("That army is no longer kept, so nothing has changed. /army list shows what you have.")
        row_key = (*scope, requested_version.name)
        if row.is_deleted:
            quota.validate_army_quota(_count_user_armies(transaction, scope), 0)
            transaction.execute(f"UPDATE armies SET deleted = NULL WHERE {_ARMY_CONDITION}", row_key)
        if requested_version is row.current:
            return requested_version, None
        transaction.execute(
            f"UPDATE armies SET {_SET_PREVIOUS_VERSION}, {_CLEAR_SHARING},"
            f" summary = replaced_summary, army = replaced_army WHERE {_ARMY_CONDITION}",
            row_key,
        )
        return requested_version, None if row.is_deleted else row.current

    return await database.run_transaction(restore_row)


async def delete_army(database: Database, scope: ArmyScope, name: str) -> SavedArmyVersion:
    """Soft-delete army `name` and return its version. Each user's last `quota.MAX_DELETED_ARMIES` can be restored."""

    def soft_delete_row(transaction: Transaction) -> SavedArmyVersion:
        row = _find_row(transaction, scope, _hash_name(name))
        if not row or row.is_deleted:
            raise UserError(_NOT_FOUND_MESSAGE)
        latest_deleted_sql = (
            "SELECT deleted FROM armies WHERE user_id = ? AND deleted IS NOT NULL ORDER BY deleted DESC LIMIT"
        )
        transaction.execute(
            f"UPDATE armies SET {_CLEAR_SHARING}, deleted = 1 + coalesce(({latest_deleted_sql} 1), 0)"
            f" WHERE {_ARMY_CONDITION}",
            (scope.user_id, *scope, name),
        )
        transaction.execute(
            f"DELETE FROM armies WHERE user_id = ? AND deleted <= ({latest_deleted_sql} 1 OFFSET ?)",
            (scope.user_id, scope.user_id, quota.MAX_DELETED_ARMIES),
        )
        return row.current

    return await database.run_transaction(soft_delete_row)


async def get_army_name(database: Database, scope: ArmyScope, version_token: str) -> str:
    """Return the name of the army whose current version has `version_token`. Raise `UserError` if it has changed."""
    return await database.run_transaction(lambda transaction: _validate_token(transaction, scope, version_token))


async def share_army(
    database: Database, scope: ArmyScope, version_token: str, shared_by: str, summary: str, *, with_reserves: bool
) -> None:
    def update_row(transaction: Transaction) -> None:
        transaction.execute(
            f"UPDATE armies SET shared_by = ?, shared_summary = ?, shared_reserves = ? WHERE {_ARMY_CONDITION}",
            (shared_by, summary, with_reserves, *scope, _validate_token(transaction, scope, version_token)),
        )

    await database.run_transaction(update_row)


async def unshare_army(database: Database, scope: ArmyScope, name: str) -> None:
    await database.execute_write(f"UPDATE armies SET {_CLEAR_SHARING} WHERE {_ARMY_CONDITION}", *scope, name)


def _validate_token(transaction: Transaction, scope: ArmyScope, version_token: str) -> str:
    """Return the army's name if `version_token` matches its current version. Otherwise raise `UserError`."""
    row = _find_row(transaction, scope, version_token)
    if not row or row.is_deleted or row.current.token != version_token:
        raise UserError("That army has been saved over or deleted since, so nothing is shared. Use /army share again.")
    return row.current.name


def _find_row(transaction: Transaction, scope: ArmyScope, token: str) -> _ArmyRow | None:
    """Return the row whose name hash is a prefix of `token`, or None if there is none."""
    name_rows = transaction.execute(f"SELECT name FROM armies WHERE {_SCOPE_CONDITION}", scope).fetchall()
    name = next((name for (name,) in name_rows if token.startswith(_hash_name(name))), None)
    if name is None:
        return None
    [(summary, army, previous_summary, previous_army, shared_by, deleted)] = transaction.execute(
        "SELECT summary, army, replaced_summary, replaced_army, shared_by, deleted FROM armies"
        f" WHERE {_ARMY_CONDITION}",
        (*scope, name),
    )
    previous_version = (
        SavedArmyVersion(name, previous_summary, _build_version_token(name, previous_army)) if previous_army else None
    )
    return _ArmyRow(
        SavedArmyVersion(name, summary, _build_version_token(name, army), shared_by is not None),
        previous_version,
        deleted is not None,
    )


def _count_user_armies(transaction: Transaction, scope: ArmyScope) -> int:
    """Count the armies of `scope.user_id` in all guilds, excluding soft-deleted ones."""
    [(army_count,)] = transaction.execute(
        "SELECT count(*) FROM armies WHERE user_id = ? AND deleted IS NULL", scope[:1]
    )
    return int(army_count)


def _hash_name(name: str) -> str:
    return compute_fingerprint(name_matching.fold_name(name).encode())


def _build_version_token(name: str, compressed_army: bytes) -> str:
    """Return the hash of `name` followed by the hash of `compressed_army`."""
    return _hash_name(name) + compute_fingerprint(compressed_army)
