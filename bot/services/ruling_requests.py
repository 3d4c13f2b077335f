"""Asks the GM to rule on an unmodelled spell, with a note that tracks the caster's order."""

from bot.services import notes
from bot.services.game_manager import UnitOfWork
from bot.services.request_context import RequestContext
from rules.battle import Battle
from rules.model.unit import Unit

_CANCELLATION_TEXT = "No longer casts that spell."


def sync_ruling_request(request: RequestContext, work: UnitOfWork, unit: Unit) -> None:
    """Add, update or withdraw the note that requests a ruling, after the owner of `unit` has changed its order.

    An unread request is edited in place, so that the GMs are notified once. A read one gets a successor.
    """
    game, text = work.game, _format_request(work.game.battle, unit)
    requests = (
        note
        for note in reversed(game.notes)
        if note.is_ruling_request and note.unit.id == unit.id and note.round > game.battle.round
    )
    previous = next(requests, None)
    if (previous.text if previous else _CANCELLATION_TEXT) == (text or _CANCELLATION_TEXT):
        return
    if not previous or previous.is_read:
        # An order to a reserve must have no public effect.
        notes.add_player_note(request, work, unit, text or _CANCELLATION_TEXT, is_secret=unit.is_reserve)
        game.notes[-1].is_ruling_request = True
    elif text or next(requests, None):
        previous.text = text or _CANCELLATION_TEXT
    else:
        game.notes.remove(previous)


def _format_request(battle: Battle, unit: Unit) -> str | None:
    """Return the note's text, or None if `unit` is not ordered to cast an unmodelled spell."""
    power, target = unit.stats.get_power(unit.order.power), battle.get_unit_or_none(unit.order.target_id)
    if not (power and power.needs_ruling):
        return None
    return f"Casts {power.name}{f' on {target.name}' if target else ''}. Please rule on what it does."
