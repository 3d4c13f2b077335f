"""`/gm commander`: hands a side to the commander or takes it back, and previews and audits the commander's orders."""

from bot.game.commander import Decision, apply_decision, strip_commanded_sides
from bot.game.order_audit import OrderAuditEntry
from bot.game.state import Game
from bot.message import Message
from bot.render.commander import SidePreview, render_preview
from bot.render.report_messages import render_notice
from bot.services.commander_search import CommanderSearch
from bot.services.order_audit import OrderAuditWriter
from rules.battle import Battle
from rules.errors import UserError
from rules.fog.battle_view import build_side_view
from rules.model import name_matching
lazy from bot.services.request_context import RequestContext

_AUDIT_WRITER = OrderAuditWriter(user_id=0, display_name="🤖 The commander")


async def set_commander(request: RequestContext, side_name: str | None, *, stop: bool) -> Message:
    """Hand `side_name` to the commander and preview its orders, or with `stop` take the side back.

    With no `side_name`, preview or take back every commanded side.
    """
    if stop:
        return await _stop_commander(request, side_name)
    game = await request.load_game(require_gm=True, allow_ended=False)
    if side_name and _resolve_side(game.battle, side_name) not in game.battle.commanded_sides:
        async with request.edit_game() as work:
            game, side = work.game, _resolve_side(work.game.battle, side_name)
            work.mark_undoable(f"handing {side} to the commander")
            game.battle.commanded_sides = tuple(dict.fromkeys((*game.battle.commanded_sides, side)))
    if not game.battle.commanded_sides:
        raise UserError("The commander has no side. Hand it one with /gm commander side.")
    await request.responder.defer_privately()
    return await _preview_orders(request, game.copy())


async def _stop_commander(request: RequestContext, side_name: str | None) -> Message:
    async with request.edit_game() as work:
        battle = work.game.battle
        sides = (_resolve_side(battle, side_name),) if side_name else battle.commanded_sides
        if set(sides).isdisjoint(battle.commanded_sides):
            raise UserError(f"The commander does not have {sides[0] if sides else 'a side'}, so nothing has changed.")
        side_list = name_matching.format_list(sides)
        work.mark_undoable(f"taking {side_list} from the commander")
        battle.commanded_sides = tuple(side for side in battle.commanded_sides if side not in sides)
    return render_notice("The commander no longer plays {}. Its last orders stand until you change them.", side_list)


def _resolve_side(battle: Battle, name: str) -> str:
    return name_matching.resolve_name("side", name, battle.sides)


async def _preview_orders(request: RequestContext, game: Game) -> Message:
    """Render the orders that the next round would give, by applying them to `game`, which must be a copy."""
    previews = []
    for decision in await CommanderSearch(request.games.workers).search_round(game):
        unit_ids = apply_decision(game.battle, decision)
        side_view = build_side_view(strip_commanded_sides(game.battle), decision.side)
        previews.append(SidePreview(decision.side, side_view, unit_ids, decision.is_fallback))
    return render_preview(request.build_view(game), previews)


def give_audited_orders(battle: Battle, decision: Decision) -> list[OrderAuditEntry]:
    """Apply `decision` to `battle`, and return an audit entry, with no timestamp, for each unit that it orders."""
    unit_ids = apply_decision(battle, decision)
    return _AUDIT_WRITER.build_entries(strip_commanded_sides(battle), "ordered", unit_ids, timestamp=0)
