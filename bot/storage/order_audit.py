"""Queries for the order audit log: who gave each order, and when."""

from dataclasses import astuple

from bot.game.order_audit import OrderAuditEntry
from bot.storage.database import Database, Transaction

MAX_ENTRIES_PER_BATTLE = 10_000
# In the order of the fields of `OrderAuditEntry`.
_COLUMNS = ("round", "at", "user_id", "author", "how", "unit_id", "unit", "side", "words")


def add_audit_entries(transaction: Transaction, battle_id: int, entries: list[OrderAuditEntry]) -> None:
    """Append `entries`, and delete the oldest ones beyond `MAX_ENTRIES_PER_BATTLE`."""
    if not entries:
        return
    [(last_number,)] = transaction.execute(
        "SELECT coalesce(max(number), 0) FROM ledger WHERE battle_id = ?", (battle_id,)
    )
    transaction.executemany(
        f"INSERT INTO ledger (battle_id, number, {', '.join(_COLUMNS)}) VALUES (?, ?{', ?' * len(_COLUMNS)})",
        [(battle_id, number, *astuple(entry)) for number, entry in enumerate(entries, last_number + 1)],
    )
    if (excess_count := last_number + len(entries) - MAX_ENTRIES_PER_BATTLE) > 0:
        transaction.execute("DELETE FROM ledger WHERE battle_id = ? AND number <= ?", (battle_id, excess_count))


async def list_audit_entries(
    database: Database, battle_id: int, first_round: int, last_round: int
) -> list[OrderAuditEntry]:
    """Return the entries from `first_round` to `last_round` inclusive, oldest first."""
    rows = await database.fetch_all(
        f"SELECT {', '.join(_COLUMNS)} FROM ledger WHERE battle_id = ? AND round BETWEEN ? AND ? ORDER BY number",
        battle_id,
        first_round,
        last_round,
    )
    return [OrderAuditEntry(*row) for row in rows]
