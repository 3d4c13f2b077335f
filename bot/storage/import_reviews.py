"""Queries for army imports that are waiting for a GM's review."""

import json
from dataclasses import dataclass, field

from bot.storage.database import Database, Transaction
from rules.army_import import ReviewChoices

MAX_REVIEWS_PER_USER = 5  # each holds up to 1 MB


@dataclass(frozen=True, slots=True)
class PendingReview:
    """The input of an import. At each use it is applied to the battle as it then is."""

    id: int
    battle_id: int
    user_id: int
    expires_at: float
    content: str | bytes  # a paste or a file
    side: str | None
    choices: ReviewChoices = field(default_factory=ReviewChoices)


def save_review(transaction: Transaction, review: PendingReview) -> None:
    """Insert or replace `review`, and delete its user's oldest reviews beyond `MAX_REVIEWS_PER_USER`."""
    transaction.execute(
        "INSERT OR REPLACE INTO import_reviews"
        " (id, battle_id, user_id, expires_at, content, side, hidden_by_name, included_rows, keeps_rules)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(review.id, review.battle_id, review.user_id, review.expires_at, review.content, review.side),
            json.dumps(review.choices.hidden_by_name),
            json.dumps(sorted(review.choices.included_row_numbers)),
            review.choices.keeps_rules,
        ),
    )
    transaction.execute(
        "DELETE FROM import_reviews WHERE id IN (SELECT id FROM import_reviews WHERE user_id = ? AND id != ?"
        " ORDER BY expires_at DESC LIMIT -1 OFFSET ?)",
        (review.user_id, review.id, MAX_REVIEWS_PER_USER - 1),
    )


async def load_review(database: Database, review_id: int, user_id: int, now: float) -> PendingReview | None:
    """Return the review `review_id` of `user_id`, or None if it is closed or has expired at the Unix time `now`."""
    rows = await database.fetch_all(
        "SELECT battle_id, expires_at, content, side, hidden_by_name, included_rows, keeps_rules FROM import_reviews"
        " WHERE id = ? AND user_id = ? AND expires_at > ?",
        review_id,
        user_id,
        now,
    )
    if not rows:
        return None
    [(battle_id, expires_at, content, side, hidden_by_name, included_rows, keeps_rules)] = rows
    choices = ReviewChoices(json.loads(hidden_by_name), frozenset(json.loads(included_rows)), bool(keeps_rules))
    return PendingReview(review_id, battle_id, user_id, expires_at, content, side, choices)


def delete_review(transaction: Transaction, review_id: int) -> None:
    transaction.execute("DELETE FROM import_reviews WHERE id = ?", (review_id,))


async def delete_expired_reviews(database: Database, now: float) -> float | None:
    """Delete the reviews that have expired at the Unix time `now`, and return the next expiry time, if any."""
    while True:
        [(expires_at,)] = await database.fetch_all("SELECT min(expires_at) FROM import_reviews")
        if expires_at is None or expires_at > now:
            return float(expires_at) if expires_at else None
        await database.execute_write("DELETE FROM import_reviews WHERE expires_at <= ?", now)


def delete_reviews_naming_user(transaction: Transaction, user_id: int) -> None:
    """Delete the reviews whose content has `user_id`, or cannot be searched because it is a workbook or UTF-16."""
    transaction.execute(
        "DELETE FROM import_reviews WHERE instr(CAST(content AS BLOB), ?) OR instr(CAST(content AS BLOB), x'00')",
        (str(user_id).encode(),),
    )
