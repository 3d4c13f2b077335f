"""Detects how another user's change affects the orders that players have given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from bot.game.state import Game
from rules.fog.battle_view import BattleView, build_battle_view
from rules.fog.visibility import GM_VIEWER
from rules.model.order import Order
from rules.model.unit import Unit
from rules.orders import list_order_warnings

OrderChangeKind = Literal["lost", "changed", "hindered", "freed", "regrouped"]


@dataclass(frozen=True, slots=True)
class OrderChange:
    """The effect of a change on one owner's order for one unit."""

    owner: str
    unit_id: str
    kind: OrderChangeKind
    battle: BattleView  # the owner's view: after the change, or before it if `kind` is "lost"
    reason: str | None = None  # why the order cannot be executed
    is_secret: bool = False  # only a GM may know `reason`, so the owner is not notified
    previous_battle: BattleView | None = None  # set if the change replaces an order that the owner gave or confirmed


def has_explicit_player_orders(game: Game) -> bool:
    return any(unit.owner and _is_explicit(unit.order) for unit in game.battle.units)


def diff_orders_within_turn(before: Game, after: Game) -> list[OrderChange]:
    """Return the players' orders that were lost, changed, hindered or freed between two states of one turn."""
    old_units, new_units = _index_owned_units(before), _index_owned_units(after)
    get_old_view, get_new_view = _cache_owner_views(before), _cache_owner_views(after)
    changes = [
        OrderChange(owner, unit_id, "lost", get_old_view(owner))
        for (owner, unit_id), unit in old_units.items()
        if (owner, unit_id) not in new_units and _is_explicit(unit.order) and _is_confirmed(before, unit)
    ]
    old_warnings, new_warnings = _OrderWarningCache(before), _OrderWarningCache(after)
    for (owner, unit_id), unit in new_units.items():
        old_unit = old_units.get((owner, unit_id))
        # A unit created by a split inherits the original unit's order.
        is_inherited = not old_unit and any(
            other.owner == owner and other.order == unit.order for other in old_units.values()
        )
        is_changed = (
            not old_unit.order.is_equivalent(unit.order) if old_unit else unit.order.is_new and not is_inherited
        )
        if is_changed:
            previous_view = get_old_view(owner) if old_unit and _is_confirmed(before, old_unit) else None
            changes.append(
                OrderChange(
                    owner,
                    unit_id,
                    "changed",
                    get_new_view(owner),
                    new_warnings.get_warning(unit, owner),
                    previous_battle=previous_view,
                )
            )
        elif (
            _is_explicit(unit.order)
            and _is_confirmed(after, unit)
            and (new_warnings.get_warning(unit) or old_warnings.get_warning(unit))
        ):
            reason = new_warnings.get_warning(unit, owner)
            if bool(reason) != bool(old_warnings.get_warning(unit, owner)):
                changes.append(
                    OrderChange(owner, unit_id, "hindered" if reason else "freed", get_new_view(owner), reason)
                )
            elif not reason and (reason := new_warnings.get_warning(unit)) and not old_warnings.get_warning(unit):
                changes.append(OrderChange(owner, unit_id, "hindered", get_new_view(owner), reason, is_secret=True))
    return changes


def diff_orders_across_round(current: Game, restored: Game) -> list[OrderChange]:
    """Return the orders lost by replacing `current` with `restored`, a snapshot of another turn.

    On a redo, the orders that the round was resolved with count as executed, not lost.
    """
    restored_orders = {unit.id: unit.order for unit in restored.battle.units}
    min_version = restored.version if restored.battle.round > current.battle.round else 0
    get_view = _cache_owner_views(current)
    return [
        OrderChange(owner, unit_id, "lost", get_view(owner))
        for (owner, unit_id), unit in _index_owned_units(current).items()
        if unit.order.is_new and unit.order.issued_version >= min_version and unit.order != restored_orders.get(unit_id)
    ]


def diff_reserve_groups(current: Game, restored: Game) -> list[OrderChange]:
    """Return the heroes in reserve whose group differs in `restored`. No public message can announce that change."""
    current_units, get_view = _index_owned_units(current), _cache_owner_views(restored)
    return [
        OrderChange(owner, unit_id, "regrouped", get_view(owner))
        for (owner, unit_id), hero in _index_owned_units(restored).items()
        if hero.is_reserve and current_units.get((owner, unit_id), hero).group_id != hero.group_id
    ]


class _OrderWarningCache:
    """Computes a game's order warnings once per viewer."""

    def __init__(self, game: Game) -> None:
        # A confirmed standing order gets the same warnings as a new order.
        units = [
            replace(unit, order=replace(unit.order, is_new=True))
            if unit.order.target_id and not unit.order.is_new and unit.id in game.readiness.confirmed_units
            else unit
            for unit in game.battle.units
        ]
        self._battle = replace(game.battle, units=units)
        self._side_access = game.side_access
        self._warnings_by_owner: dict[str | None, dict[str, str]] = {}

    def get_warning(self, unit: Unit, owner: str | None = None) -> str | None:
        """Return the warning for the order of `unit` as visible to `owner` (a GM if None), or None if there is none."""
        if owner not in self._warnings_by_owner:
            self._warnings_by_owner[owner] = list_order_warnings(
                self._battle, self._side_access.get_owner_viewer(self._battle, owner) if owner else GM_VIEWER
            )
        return self._warnings_by_owner[owner].get(unit.id)


def _index_owned_units(game: Game) -> dict[tuple[str, str], Unit]:
    """Return the units in play whose owners are cleared for their side, keyed by (owner, unit id)."""
    return {
        (unit.owner, unit.id): unit
        for unit in game.battle.units
        if unit.owner and unit.is_in_play and game.is_owner_cleared(unit)
    }


def _is_explicit(order: Order) -> bool:
    return bool(order.action or order.target_id or order.place or order.screen_id is not None or order.is_auto)


def _is_confirmed(game: Game, unit: Unit) -> bool:
    return unit.order.is_new or unit.id in game.readiness.confirmed_units


def _cache_owner_views(game: Game) -> Callable[[str], BattleView]:
    """Return a function from an owner to their view of `game`. Each view, with its order prediction, is built once."""
    return cache(lambda owner: build_battle_view(game.battle, game.side_access.get_owner_viewer(game.battle, owner)))
