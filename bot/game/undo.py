"""Merges a restored snapshot with the current game for undo and redo. Each function mutates `restored`."""

from dataclasses import replace

from bot.game.readiness import Ownership, Readiness
from bot.game.round_timer import MIN_NOTICE_SECONDS
from bot.game.state import Game


def copy_permanent_state(restored: Game, current: Game) -> None:
    """Copy the fields that undo and redo must never change from `current` into `restored`."""
    restored.gm_ids, restored.notes, restored.battle.seed = current.gm_ids, current.notes, current.battle.seed
    restored.has_suggested_ranks = current.has_suggested_ranks
    restored.side_access = current.side_access
    restored.log_entry_count = current.log_entry_count
    restored.undo_step_count = current.undo_step_count
    restored.version = current.version
    restored.last_roll, restored.clock.is_blocked = None, current.clock.is_blocked


def restore_across_round(restored: Game, current: Game, now: float, *, is_undo: bool) -> None:
    """Update the turn serial, timer and order lock of `restored`, a snapshot of another turn that keeps its own orders.

    If `is_undo`, orders are locked, because players have seen the round's dice. A single player orders anew instead.
    """
    timer = restored.clock
    restored.turn_serial, restored.readiness.auto_roll_time = current.turn_serial + 1, None
    if (deadline := timer.deadline or timer.paused_deadline) and deadline <= now:
        timer.reset_countdown()
        restored.readiness.is_overdue = is_undo
    if is_undo and restored.is_single_player:
        restored.readiness = Readiness(opened_version=current.version, notified_owners=restored.active_owners)
    elif is_undo:
        # An owner who has returned since the snapshot stays present.
        restored.attendance = restored.attendance.reset_counts(set(restored.absent_owners) - set(current.absent_owners))
        restored.orders_locked, restored.readiness.extended_owners, timer.pause_reason = True, [], "undo"
    # Only the GM ends a "gm" pause, and a snapshot never reinstates one.
    if current.clock.pause_reason == "gm":
        timer.pause_reason = "gm"
    elif timer.pause_reason == "gm":
        timer.pause_reason = None


def restore_within_turn(restored: Game, current: Game, now: float, *, restore_timer: bool) -> None:
    """Copy players' orders, readiness and attendance from `current` into `restored`, a snapshot of the same turn.

    The timer is also taken from `current`, unless `restore_timer` is true.
    """
    saved_readiness, restored.attendance = restored.readiness, current.attendance
    restored.readiness = replace(current.readiness, confirmed_units=_copy_player_orders(restored, current))
    if restore_timer:
        restored.readiness.extended_owners = (
            saved_readiness.extended_owners if restored.orders_locked and current.orders_locked else []
        )
        _restore_timer(restored, current, now)
    else:
        restored.clock = current.clock
    restored.turn_serial, restored.orders_locked = current.turn_serial, current.orders_locked


def _copy_player_orders(restored: Game, current: Game) -> dict[str, Ownership]:
    """Copy orders given since the snapshot into `restored`, and return the merged confirmations by unit id.

    A unit that reverts to another owner or side keeps the snapshot's order and confirmation.
    """
    current_units = {unit.id: unit for unit in current.battle.units}
    confirmed_units = dict(restored.readiness.confirmed_units)
    for unit in restored.battle.units:
        current_unit = current_units.get(unit.id)
        # Skip units whose visibility or ownership differs, or the order would leak to or bind the wrong side.
        if not current_unit or current_unit.is_hidden != unit.is_hidden:
            continue
        if not (
            Ownership.from_unit(current_unit).matches_unit(unit, restored.battle)
            or Ownership.from_unit(unit).matches_unit(current_unit, current.battle)
        ):
            continue
        if current_unit.order.issued_version >= restored.version:
            unit.order = current_unit.order
        if unit.id in current.readiness.confirmed_units:
            confirmed_units[unit.id] = Ownership.from_unit(unit)
        elif current_unit.is_fighting:
            confirmed_units.pop(unit.id, None)
    return confirmed_units


def _restore_timer(restored: Game, current: Game, now: float) -> None:
    """Keep the timer settings and deadline of `restored`, with the pause state of `current`."""
    timer, current_timer = restored.clock, current.clock
    if current_timer.is_automatic:
        timer.pause_reason = current_timer.pause_reason
    timer.idle_round_count = current_timer.idle_round_count
    timer.reminder_sent = timer.reminder_sent or (
        current_timer.reminder_sent and current_timer.period_seconds == timer.period_seconds
    )
    # If players were given a later deadline, the restored one must leave them a minimum of notice.
    notice_seconds = (
        min(MIN_NOTICE_SECONDS, (timer.period_seconds or 0) // 4)
        if timer.deadline and timer.deadline < (current_timer.deadline or 0)
        else 0
    )
    if timer.deadline and timer.deadline <= now + notice_seconds:
        timer.reset_countdown()


def reseed_and_unlock(game: Game, seed: str) -> None:
    """Set a new dice `seed`. If orders were locked, unlock them and give players a full period."""
    game.battle.seed = seed
    if game.orders_locked:
        game.orders_locked, game.readiness = False, Readiness(opened_version=game.version)
        game.clock.reset_countdown()
