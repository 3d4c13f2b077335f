"""Tracks who has confirmed their orders this round and who has been notified.

Readiness is public, so only units on the field count.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from rules.battle import Battle
from rules.model.unit import Unit


@dataclass(frozen=True, slots=True)
class Ownership:
    """A unit's owner and side. Its order and confirmation are valid only while both are unchanged."""

    owner: str | None
    side: str

    @classmethod
    def from_unit(cls, unit: Unit) -> Ownership:
        return cls(unit.owner, unit.side)

    def matches_unit(self, unit: Unit, battle: Battle) -> bool:
        """Return whether `unit` has this owner and side, allowing for a renamed side."""
        return self.owner == unit.owner and unit.side in (self.side, battle.side_aliases.get(self.side))


@dataclass(slots=True)
class Readiness:
    opened_version: int = 0  # `Game.version` when orders opened
    confirmed_units: dict[str, Ownership] = field(default_factory=dict)  # keyed by unit id
    extended_owners: list[str] = field(default_factory=list)  # owners who may give orders although orders are locked
    is_overdue: bool = False  # the round was undone after its deadline, so the timer starts a new period
    # Owners who have yet to act on the GM's reply to a note
    owners_with_replies: list[str] = field(default_factory=list)
    earliest_roll_time: float = 0  # gives the GM time to act on a note
    auto_roll_time: float | None = None  # set only when nothing else blocks the round
    notified_owners: list[str] = field(default_factory=list)  # pending owners who need no further ping
    notified_reserves: dict[str, str] = field(default_factory=dict)  # reserve unit id -> the owner who was notified
    gm_notified: bool = False  # the GM has been asked to roll

    def copy(self) -> Readiness:
        return replace(
            self,
            confirmed_units={**self.confirmed_units},
            extended_owners=[*self.extended_owners],
            owners_with_replies=[*self.owners_with_replies],
            notified_owners=[*self.notified_owners],
            notified_reserves={**self.notified_reserves},
        )

    def list_unconfirmed_owners(self, battle: Battle) -> list[str]:
        owners = (unit.owner for unit in battle.units if unit.is_fighting and unit.id not in self.confirmed_units)
        return list(dict.fromkeys(filter(None, owners)))

    def list_unordered_units(self, battle: Battle, owners: Collection[str]) -> list[Unit]:
        """Return the units of `owners` on the field that have had no order from their owner since orders opened."""
        return [
            unit for unit in _list_fighting_units(battle, owners) if unit.order.issued_version <= self.opened_version
        ]

    def confirm_orders(self, battle: Battle, owners: Collection[str]) -> None:
        """Confirm the orders of every unit of `owners` on the field, and stop waiting for them to act on replies."""
        self.confirmed_units |= {unit.id: Ownership.from_unit(unit) for unit in _list_fighting_units(battle, owners)}
        self.owners_with_replies = [owner for owner in self.owners_with_replies if owner not in owners]

    def grant_extension(self, battle: Battle) -> None:
        """Exempt unconfirmed owners and owners with replies from the order lock, so that they can use extra time."""
        self.extended_owners = list(
            dict.fromkeys(self.extended_owners + self.list_unconfirmed_owners(battle) + self.owners_with_replies)
        )

    def revoke_confirmation(self, unit: Unit) -> None:
        """Mark `unit` unconfirmed while its owner edits its order, without triggering a ping to that owner."""
        if unit.owner in self.owners_with_replies:
            return  # the round already waits for this owner, and listing them would identify the note's author
        self.confirmed_units.pop(unit.id, None)
        if unit.owner and unit.owner not in self.notified_owners:
            self.notified_owners.append(unit.owner)

    def prune_confirmations(self, battle: Battle) -> None:
        """Drop the confirmations of units that have changed owner or side, or left the field."""
        self.confirmed_units = {
            unit.id: Ownership.from_unit(unit)
            for unit in battle.units
            if unit.is_fighting
            and (ownership := self.confirmed_units.get(unit.id))
            and ownership.matches_unit(unit, battle)
        }


def _list_fighting_units(battle: Battle, owners: Collection[str]) -> list[Unit]:
    return [unit for unit in battle.units if unit.owner in owners and unit.is_fighting]
