"""The order audit log: who gave which order, and when. It is append-only and unaffected by undo."""

from dataclasses import dataclass
from typing import Literal

from rules.battle import Battle
from rules.fog.visibility import Viewer, Visibility
from rules.model.field_metadata import VisibilityLevel

OrderAuditAction = Literal["ordered", "kept", "changed", "dropped"]


@dataclass(frozen=True, slots=True)
class OrderAuditEntry:
    round: int  # the round that the order applies to
    timestamp: float
    user_id: int
    author_name: str  # the user's display name at `timestamp`
    action: OrderAuditAction
    unit_id: str
    unit_name: str
    side: str
    order_text: str  # as worded in the receipt; text, so that it is independent of the `Order` schema


def filter_audit_entries(entries: list[OrderAuditEntry], battle: Battle, viewer: Viewer) -> list[OrderAuditEntry]:
    """Return the `entries` that `viewer` may read.

    A player needs access to both the unit's recorded side and its current side, because side names can be reused.
    """
    if viewer.is_gm:
        return entries
    visibility = Visibility.for_viewer(battle, viewer)
    visible_unit_ids = {unit.id for unit in battle.units if visibility.get_level(unit.side) >= VisibilityLevel.ORDERS}
    return [
        entry
        for entry in entries
        if entry.unit_id in visible_unit_ids and visibility.get_level(entry.side) >= VisibilityLevel.ORDERS
    ]
