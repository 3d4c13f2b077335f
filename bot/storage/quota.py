"""Storage quotas that prevent one user from filling the disk."""

from bot.storage.database import Transaction
from rules.errors import UserError

MAX_BATTLE_MB = 20  # a battle's undo steps and log
MAX_USER_MB = 200  # all battles that one user started; the same limit applies separately to their pending messages
MAX_ARMIES = 100
MAX_DELETED_ARMIES = 5  # restorable soft-deleted armies per user
MAX_ARMY_MB = 1
_BYTES_PER_MB = 1_000_000


def enforce_quotas(transaction: Transaction, battle_id: int) -> None:
    """Delete old data until battle `battle_id` and its creator are within quota, or raise `UserError`.

    The order is: the battle's oldest undo steps, the undo steps of the creator's ended battles, then those battles.
    """
    while True:
        [(history_bytes, creator_id, user_bytes)] = transaction.execute(
            "SELECT history_bytes, started_by, (SELECT sum(state_bytes + history_bytes) FROM battles AS other"
            " WHERE other.started_by = battles.started_by) FROM battles WHERE id = ?",
            (battle_id,),
        )
        if history_bytes <= MAX_BATTLE_MB * _BYTES_PER_MB and user_bytes <= MAX_USER_MB * _BYTES_PER_MB:
            return
        # Pending messages, which may have a log attached, are temporary and must not cause history to be deleted.
        pending_bytes = _get_pending_bytes_by_battle(transaction, creator_id)
        if history_bytes - pending_bytes.get(battle_id, 0) > MAX_BATTLE_MB * _BYTES_PER_MB:
            _delete_oldest_step(transaction, battle_id)
        elif user_bytes - sum(pending_bytes.values()) > MAX_USER_MB * _BYTES_PER_MB:
            _prune_ended_battles(transaction, creator_id, battle_id)
        elif sum(pending_bytes.values()) > MAX_USER_MB * _BYTES_PER_MB:
            _delete_oldest_pending_messages(transaction, creator_id)
        else:
            return


def _get_pending_bytes_by_battle(transaction: Transaction, creator_id: int) -> dict[int, int]:
    return dict(
        transaction.execute(
            "SELECT battle_id, sum(length(letter)) FROM battles JOIN outbox ON battle_id = battles.id"
            " WHERE started_by = ? AND letter IS NOT NULL GROUP BY battle_id",
            (creator_id,),
        )
    )


def _delete_oldest_pending_messages(transaction: Transaction, creator_id: int) -> None:
    """Delete the pending messages of the oldest ended battle of `creator_id` that has any, or raise `UserError`."""
    cursor = transaction.execute(
        "DELETE FROM outbox WHERE letter IS NOT NULL AND battle_id = (SELECT min(battle_id) FROM battles JOIN outbox"
        " ON battle_id = battles.id WHERE started_by = ? AND ended AND letter IS NOT NULL)",
        (creator_id,),
    )
    if not cursor.rowcount:
        raise UserError(
            f"{MAX_USER_MB} MB of messages are waiting for channels where I cannot post. End those battles."
        )


def _delete_oldest_step(transaction: Transaction, battle_id: int) -> None:
    cursor = transaction.execute(
        "DELETE FROM steps WHERE battle_id = :id AND number = (SELECT min(number) FROM steps WHERE battle_id = :id)",
        {"id": battle_id},
    )
    if not cursor.rowcount:
        raise UserError(
            f"This battle's log has reached its limit of {MAX_BATTLE_MB} MB. "
            "Use /army save and /battle end, and carry on in a new battle."
        )
    transaction.execute("UPDATE battles SET undo_trimmed = 1 WHERE id = ?", (battle_id,))


def _prune_ended_battles(transaction: Transaction, creator_id: int, excluded_battle_id: int) -> None:
    """Delete the undo steps of the ended battles of `creator_id`, or the oldest such battle if none has any.

    Undo steps go first because they are the largest and least valuable part of a battle.
    """
    trimmed = transaction.execute(
        "UPDATE battles SET undo_trimmed = 1 WHERE started_by = ? AND ended AND id != ?"
        " AND EXISTS (SELECT 1 FROM steps WHERE battle_id = id)",
        (creator_id, excluded_battle_id),
    )
    if trimmed.rowcount:
        transaction.execute(
            "DELETE FROM steps WHERE battle_id IN (SELECT id FROM battles WHERE started_by = ? AND ended AND id != ?)",
            (creator_id, excluded_battle_id),
        )
        return
    cursor = transaction.execute(
        "DELETE FROM battles WHERE id = (SELECT min(id) FROM battles WHERE started_by = ? AND ended AND id != ?)",
        (creator_id, excluded_battle_id),
    )
    if not cursor.rowcount:
        raise UserError(
            f"The open battles started by one person may take up {MAX_USER_MB} MB at most. End some of them."
        )


def validate_army_quota(saved_army_count: int, size_bytes: int) -> None:
    """Raise `UserError` if a user with `saved_army_count` armies cannot save another of `size_bytes`."""
    if saved_army_count >= MAX_ARMIES:
        raise UserError(f"You can keep {MAX_ARMIES} saved armies at most. Make room with /army delete.")
    if size_bytes > MAX_ARMY_MB * _BYTES_PER_MB:
        raise UserError(f"A saved army may take up {MAX_ARMY_MB} MB at most. Save it rested, or one side at a time.")
