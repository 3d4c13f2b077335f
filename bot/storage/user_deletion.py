"""Deletes one user's data from all stored records, leaving other users' battles playable.

Records are traversed as untyped JSON, so that fields added later are covered too.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.game.state import Game
from bot.message import Message
from bot.storage import battles, boards, import_reviews
from bot.storage.codecs import CODECS, CorruptRecordError, JsonColumn, compress_json, decompress_json
from bot.storage.database import Transaction
from bot.storage.migration_runner import RECOMPUTE_SIZES_SQL, iter_column
from rules.model.mentions import format_user_mention

ANONYMOUS_NAME = "someone"


@dataclass(slots=True)
class DeletionSummary:
    battle_count: int = 0
    army_count: int = 0
    battles_without_gm_count: int = 0
    corrupt_record_count: int = 0


def delete_user_data(
    transaction: Transaction, user_id: int, render_board: Callable[[Game], Message]
) -> DeletionSummary:
    """Remove `user_id` from every table, and regenerate the board of each affected battle with `render_board`."""
    summary = DeletionSummary(
        army_count=transaction.execute("DELETE FROM armies WHERE user_id = ?", (user_id,)).rowcount
    )
    # Give each battle a unique placeholder creator. Otherwise all deleted users' battles would share one quota.
    transaction.execute("UPDATE battles SET started_by = -id WHERE started_by = ?", (user_id,))
    import_reviews.delete_reviews_naming_user(transaction, user_id)
    _delete_from_plain_columns(transaction, user_id)
    references_by_battle: dict[int | None, _UserReferences] = {}
    for codec in CODECS:  # games come first: they supply the player names and notes to remove from the rest
        for column in codec.columns:
            summary.corrupt_record_count += _delete_from_json_column(transaction, column, user_id, references_by_battle)
    for battle_id in filter(None, references_by_battle):
        summary.battle_count += 1
        [(state,)] = transaction.execute("SELECT game FROM states WHERE battle_id = ?", (battle_id,))
        with suppress(CorruptRecordError):
            game = battles.decode_game(state)
            battles.save_game(transaction, game)  # recomputes the wake time
            boards.set_board_message(transaction, battle_id, render_board(game))
            summary.battles_without_gm_count += not game.gm_ids and not game.is_ended
    transaction.execute(RECOMPUTE_SIZES_SQL)
    return summary


def _delete_from_plain_columns(transaction: Transaction, user_id: int) -> None:
    """Delete the rows of `user_id`, and replace its mentions in other non-JSON text columns with `ANONYMOUS_NAME`."""
    json_columns = {str(column) for codec in CODECS for column in codec.columns}
    columns = transaction.execute(
        "SELECT tables.name, columns.name, columns.type FROM sqlite_master AS tables,"
        " pragma_table_info(tables.name) AS columns WHERE tables.type = 'table'"
    ).fetchall()
    for table, column, column_type in columns:
        if column == "user_id":
            transaction.execute(f"DELETE FROM {table} WHERE user_id = ?", (user_id,))
        elif column_type == "TEXT" and f"{table}.{column}" not in json_columns:
            transaction.execute(
                f"UPDATE OR REPLACE {table} SET {column} = replace(replace({column}, :mention, :to), :id, :to)"
                f" WHERE instr({column}, :id)",
                {"mention": format_user_mention(user_id), "id": str(user_id), "to": ANONYMOUS_NAME},
            )


def _delete_from_json_column(
    transaction: Transaction, column: JsonColumn, user_id: int, references_by_battle: dict[int | None, _UserReferences]
) -> int:
    """Remove `user_id` from every record in `column`.

    Return the number of corrupt records, which may still contain it.
    """
    corrupt_count, battle_id_sql = 0, "NULL" if column.table == "armies" else "battle_id"
    for row_id, stored_value in iter_column(transaction, column):
        [(battle_id,)] = transaction.execute(f"SELECT {battle_id_sql} FROM {column.table} WHERE rowid = ?", (row_id,))
        try:
            old_json = decompress_json(stored_value) if column.compressed else stored_value
            if battle_id not in references_by_battle and str(user_id).encode() not in old_json:
                continue
            references = references_by_battle.setdefault(battle_id, _UserReferences(user_id))
            document = json.loads(old_json)
        except CorruptRecordError, ValueError:
            corrupt_count += 1
            continue
        if (scrubbed := references.scrub_value(document)) != document:
            new_json = json.dumps(scrubbed, ensure_ascii=False, separators=(",", ":"))
            transaction.execute(
                f"UPDATE {column.table} SET {column.name} = ? WHERE rowid = ?",
                (compress_json(new_json.encode()) if column.compressed else new_json, row_id),
            )
    return corrupt_count


class _UserReferences:
    """Removes one user's references from the records of one battle.

    It collects their player names and notes, because log entries and reports contain those without the user id.
    """

    def __init__(self, user_id: int) -> None:
        self._user_id, self._mention = user_id, format_user_mention(user_id)
        self._id_pattern = re.compile(rf"(?:\\?<@!?)?{user_id}>?")
        self._name_patterns: dict[str, re.Pattern[str]] = {}
        self._notes: set[tuple[str, str]] = set()

    def scrub_value(self, value: Any) -> Any:
        """Return a copy of the JSON `value` without references to the user."""
        if isinstance(value, dict):
            return self._scrub_object(value)
        if isinstance(value, list):
            return [self.scrub_value(item) for item in value if not self._belongs_to_user(item)]
        return self._scrub_text(value) if isinstance(value, str) else value

    def _belongs_to_user(self, item: Any) -> bool:
        """Return whether list element `item` is the user's id, mention or note.

        Remember each note, to match a log event that has no `author_mention`.
        """
        if not isinstance(item, dict):
            return item in (self._user_id, self._mention)
        if item.get("author_mention") == self._mention:
            self._notes.add((item["unit"]["id"], item["note" if item.get("kind") == "note" else "text"]))
            return True
        return item.get("kind") == "note" and (item["unit"]["id"], item["note"]) in self._notes

    def _scrub_object(self, fields: dict[str, Any]) -> dict[str, Any]:
        if fields.get("owner") == self._mention:
            if name := fields.get("player"):
                # Match the name as it is rendered in a unit's line: in italics, with optional escapes.
                name_regex = "".join(rf"\\?{re.escape(char)}\u200b?" for char in name)
                self._name_patterns[name] = re.compile(rf" · \*\u2068?{name_regex}\u2069?\*")
            fields = fields | dict.fromkeys(fields.keys() & {"owner", "player"})
        if isinstance(last_roll := fields.get("last_roll"), list) and self._user_id in last_roll:
            fields = fields | {"last_roll": None}
        if isinstance(notified_reserves := fields.get("notified_reserves"), dict):
            fields = fields | {
                "notified_reserves": {
                    unit_id: notified_owner
                    for unit_id, notified_owner in notified_reserves.items()
                    if notified_owner != self._mention
                }
            }
        return {self._scrub_text(key): self.scrub_value(value) for key, value in fields.items() if key != self._mention}

    def _scrub_text(self, text: str) -> str:
        for pattern in self._name_patterns.values():
            text = pattern.sub("", text)
        return self._id_pattern.sub(ANONYMOUS_NAME, text)
