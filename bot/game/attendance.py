"""Tracks missed deadlines, so that rounds stop waiting for a player who has left.

Absence is public, so only orders to units on the field affect it.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

MAX_MISSED_DEADLINES = 2


@dataclass(frozen=True, slots=True)
class Attendance:
    missed_deadline_counts: frozendict[str, int] = field(
        default_factory=frozendict
    )  # owner -> consecutive missed deadlines

    def is_absent(self, owner: str) -> bool:
        return self.missed_deadline_counts.get(owner, 0) >= MAX_MISSED_DEADLINES

    def add_missed_deadline(self, owners: Collection[str]) -> Attendance:
        """Return a copy with the count of each of `owners` incremented."""
        counts = self.missed_deadline_counts
        return Attendance(counts | {owner: counts.get(owner, 0) + 1 for owner in owners})

    def reset_counts(self, owners: Collection[str]) -> Attendance:
        """Return a copy without the counts of `owners`."""
        counts = self.missed_deadline_counts
        return Attendance(frozendict({owner: count for owner, count in counts.items() if owner not in owners}))
