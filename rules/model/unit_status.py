"""A unit's status, and the predicates that the rest of the code reads it through."""

from typing import Literal

UnitStatus = Literal["fighting", "reserve", "routed", "withdrawn", "surrendered", "destroyed", "struck-down", "down"]
ELIMINATED_STATUSES = ("destroyed", "struck-down", "down")


class StatusPredicates:
    """A mixin for a unit, a view or an event record that has a `status` field."""

    __slots__ = ()
    status: UnitStatus

    @property
    def is_fighting(self) -> bool:
        return self.status == "fighting"

    @property
    def is_reserve(self) -> bool:
        return self.status == "reserve"

    @property
    def is_routed(self) -> bool:
        return self.status == "routed"

    @property
    def is_surrendered(self) -> bool:
        return self.status == "surrendered"

    @property
    def has_left_fight(self) -> bool:
        """Whether it is out of play with figures still standing."""
        return self.status in ("routed", "withdrawn", "surrendered")

    @property
    def is_destroyed(self) -> bool:
        return self.status == "destroyed"

    @property
    def is_down(self) -> bool:
        """Whether it is a hero who is no longer standing."""
        return self.status == "down"

    @property
    def is_in_play(self) -> bool:
        return self.status in ("fighting", "reserve")

    @property
    def is_incapacitated(self) -> bool:
        """Whether it is not a hero, has no figure standing, and has incapacitated figures."""
        return self.status == "struck-down"

    @property
    def is_eliminated(self) -> bool:
        """Whether its status means that no figure is standing."""
        return self.status in ELIMINATED_STATUSES
