"""Unit orders, and the reasons that an order can fail."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rules.model.power import Power

Action = Literal["attack", "shoot", "charge", "power", "hold", "withdraw", "surrender"]

# The actions of the Orders panel. Surrender needs confirmation, so only `/order` has it.
ACTION_DESCRIPTIONS: dict[Action, str] = {
    "attack": "Melee if it can reach, else missiles. Stands until changed.",
    "shoot": "Missiles, even where it could close. Stands until changed.",
    "charge": "Into a new melee: +2 to hit, 1 worse AC, lances deal double.",
    "power": "A spell, a breath or the like, in place of its attack.",
    "hold": "Starts no fight, but strikes back in melee. Stands until changed.",
    "withdraw": "Leaves after this round; attacked in melee at +2.",
}
ACTION_VERBS: dict[Action, str] = {action: action for action in ACTION_DESCRIPTIONS} | {
    "power": "use its power",
    "surrender": "surrender",
}
STANDING_ACTIONS = ("attack", "shoot", "hold")
PASSIVE_ACTIONS = ("hold", "withdraw", "surrender")
MELEE_ACTIONS = ("attack", "charge")
SCREENED_ACTIONS = (None, "shoot", "power", "hold")  # actions that a unit may take from behind a screen

OrderFailureReason = Literal[
    "no-power",
    "no-missile",
    "no-melee",
    "unarmed",
    "spent",
    "immune",
    "no-effect",
    "reach",
    "far",
    "no-way",
    "fixed",
    "held-up",
    "screened",
    "rough",
    "approach",
    "in-melee",
    "gone",
    "moved",
    "braced",
]
ORDER_FAILURE_MESSAGES: dict[OrderFailureReason, str] = {
    "no-power": "it has no use of that left",
    "no-missile": "it has nothing to shoot with",
    "no-melee": "it has no melee attack",
    "unarmed": "it has no attack",
    "spent": "it has already acted this round",
    "immune": "it cannot harm {target}",
    "no-effect": "that would do nothing to {target}",
    "reach": "it cannot reach {target}",
    "far": "{target} is too far off",
    "no-way": "there is no way to {target}",
    "fixed": "it cannot move",
    "held-up": "it is held up",
    "screened": "the unit in front of {target} holds it up",
    "rough": "there is no charging into woods or walls",
    "approach": "there is no melee in an approach round",
    "in-melee": "it is already in melee with {target}",
    "gone": "{target} can no longer be attacked",
    "moved": "it cannot shoot or cast after moving",
    "braced": "it turned from {target} to meet a charge",
}


@dataclass(frozen=True, slots=True)
class StandingOrder:
    """The order that a unit had before it was told to use a power, and resumes afterwards."""

    action: Action | None = None
    target_id: str | None = None
    power: str | None = None
    place: str | None = None
    onward_places: tuple[str, ...] = ()

    @property
    def route(self) -> tuple[str, ...]:
        return (self.place, *self.onward_places) if self.place else ()


@dataclass(frozen=True, slots=True)
class Order:
    action: Action | None = None  # None lets the unit choose, which means attack
    target_id: str | None = None
    power: str | None = None  # the power's name
    place: str | None = None  # the place to move to, and then to hold unless there are `onward_places`
    screen_id: str | None = None  # the unit to stand behind, or "" to leave its screen
    target_count: int | None = None  # under `margin`, how many figures a lone attacker engages
    affected_count: int | None = None
    d20: int | None = None
    is_new: bool = False  # given for the next round, not carried over from an earlier one
    issued_version: int = 0  # an increasing counter's value when a player gave it; 0 for a GM's order
    # Resumed after a power; kept by every new order, which may still be changed to a power
    resume_order: StandingOrder | None = None
    onward_places: tuple[str, ...] = ()  # the rest of the route after `place`
    is_auto: bool = False  # the unit follows its default orders even if it has an owner

    @property
    def route(self) -> tuple[str, ...]:
        """The places that the unit is to move to, in order."""
        return (self.place, *self.onward_places) if self.place else ()

    def replace_route(self, route: Sequence[str]) -> Order:
        """Return a copy that moves along `route`, or that does not move if `route` is empty."""
        return replace(self, place=route[0] if route else None, onward_places=tuple(route[1:]))

    @property
    def reveals_unit(self) -> bool:
        """Whether this order makes a hidden unit reveal itself and fight."""
        return self.action not in PASSIVE_ACTIONS and bool(
            self.action or self.target_id or self.place or self.screen_id
        )

    @property
    def is_stale(self) -> bool:
        """Whether the order was carried over from an earlier round. A pending charge is never stale."""
        return not self.is_new and self.action != "charge"

    def replace_action(self, action: Action, power: str | None = None) -> Order:
        """Return a copy with `action` and `power`, keeping the other fields that are compatible with them."""
        screen_id = self.screen_id if action in SCREENED_ACTIONS else None
        if action in PASSIVE_ACTIONS or self.action in PASSIVE_ACTIONS:
            return Order(action, power=power, screen_id=screen_id, target_count=self.target_count)
        affected_count = self.affected_count if power and power == self.power else None
        d20 = None if power else self.d20
        order = replace(self, action=action, power=power, screen_id=screen_id, affected_count=affected_count, d20=d20)
        return order.replace_route(())

    def get_order_to_resume(self) -> StandingOrder | None:
        """Return the order to resume if a power replaces this one, or None if there is none.

        That is the standing order at the start of the round, or a hold or shoot order given since.
        """
        if self.is_new:
            is_new_standing_order = self.action in ("hold", "shoot") and not (
                self.resume_order and self.resume_order.action == self.action
            )
            return StandingOrder(self.action) if is_new_standing_order else self.resume_order
        if self.place:
            return StandingOrder(place=self.place, onward_places=self.onward_places)
        is_resumable = self.action != "charge" and (self.action or self.target_id)
        return StandingOrder(self.action, self.target_id, self.power) if is_resumable else None

    @property
    def destinations(self) -> set[str]:
        """The places that this order and its `resume_order` move to."""
        return {*self.route, *(self.resume_order.route if self.resume_order else ())}

    def remove_destinations(self, places: Collection[str | None]) -> Order:
        """Return a copy without the route of this order, or of its `resume_order`, if it includes any of `places`."""
        order = self.replace_route(()) if any(place in places for place in self.route) else self
        if self.resume_order and any(place in places for place in self.resume_order.route):
            return replace(order, resume_order=replace(self.resume_order, place=None, onward_places=()))
        return order

    def is_equivalent(self, other: Order) -> bool:
        """Return whether `other` has the same effect this round, regardless of who gave it and when."""
        return self == replace(
            other, is_new=self.is_new, issued_version=self.issued_version, resume_order=self.resume_order
        )

    def resume_standing_order(self) -> Order:
        """Return the order that follows the use of a power: `resume_order`, with the same screen and target count."""
        standing_order = self.resume_order or StandingOrder()
        return Order(
            standing_order.action,
            standing_order.target_id,
            standing_order.power,
            standing_order.place,
            self.screen_id,
            self.target_count,
            onward_places=standing_order.onward_places,
        )

    def carry_over(self, power: Power | None, *, charging: bool = False) -> Order:
        """Return the part of this order that persists into the next round.

        That includes `power` if it has unlimited uses, and a charge if `charging` says that it is still pending.
        """
        if power and power.uses is None:
            return Order("power", self.target_id, power.name, screen_id=self.screen_id, target_count=self.target_count)
        if self.action == "power":
            return self.resume_standing_order()
        action = self.action if self.action in STANDING_ACTIONS or charging else None
        return Order(
            action,
            self.target_id,
            place=self.place,
            screen_id=self.screen_id,
            target_count=self.target_count,
            onward_places=self.onward_places,
            is_auto=self.is_auto,
        )


@dataclass(frozen=True, slots=True)
class OrderOptions:
    """The possible changes to a unit's order.

    Each maps to None if it is allowed, or else to the reason that it is not.
    """

    actions: dict[Action, str | None]
    powers: dict[str, str | None]  # by name
    targets: dict[str, str | None]  # by id
    places: dict[str, str | None]  # by name
    screens: dict[str, str | None]  # by the id of the unit to stand behind
    is_blocked: bool = False  # if so, any move is a retreat
    warning: str | None = None  # why the current order can no longer be carried out
