"""The Best orders button of `/gm odds`, and the buttons that give those orders."""

from time import process_time

from bot.game.commander import strip_commanded_sides
from bot.game.state import Game
from bot.message import Message, compute_fingerprint
from bot.render.best_orders import SideAnalysis, render_best_orders, render_given_orders
from bot.services import commander_search
from bot.services.request_context import RequestContext
from rules.battle import Battle
from rules.commander.decisions import find_best_orders
from rules.commander.plans import Plan, apply_plan
from rules.dice.rollers import derive_seed
from rules.errors import UserError
from rules.fog.battle_view import build_battle_view
from rules.fog.visibility import GM_VIEWER
from rules.odds.forecast import Forecast, forecast_with_timeout

FORECAST_TIMEOUT_SECONDS = 2.0  # CPU time, so that host load does not reduce the precision
_STALE_TEXT = "The battle has changed since those orders were found. Press Best orders again."


async def show_best_orders(request: RequestContext) -> Message:
    """Search each side's best orders, and measure its chance with them on trials that the search did not use."""
    game = await request.load_game(require_gm=True, allow_ended=False)
    await request.responder.defer_privately()
    baseline, analyses = await _run_forecast(request, game.battle), []
    for side in filter(game.battle.sides_in_play.__contains__, game.battle.sides):
        plan, battle = await _search_plan(request, game, side), game.battle.copy()
        apply_plan(battle, plan)
        changed_unit_ids = [
            unit.id
            for unit, previous in zip(battle.units, game.battle.units, strict=True)
            if not unit.order.is_equivalent(previous.order)
        ]
        forecast = await _run_forecast(request, battle) if changed_unit_ids else baseline
        view = build_battle_view(strip_commanded_sides(battle), GM_VIEWER)
        analyses.append(SideAnalysis(side, view, changed_unit_ids, forecast, _build_token(side, plan)))
    return render_best_orders(request.build_view(game), baseline, analyses)


async def give_best_orders(request: RequestContext, token: str) -> Message:
    """Give the plan that `token` identifies to its side's unowned units. The seeded search is repeated to find it."""
    snapshot = await request.load_game(require_gm=True, allow_ended=False)
    side_fingerprint = token.partition(".")[0]
    side = next((side for side in snapshot.battle.sides if _fingerprint_text(side) == side_fingerprint), None)
    if not side:
        raise UserError(_STALE_TEXT)
    await request.responder.defer_privately()
    plan = await _search_plan(request, snapshot, side)
    async with request.edit_game() as work:
        battle = work.game.battle
        if battle != snapshot.battle or token != _build_token(side, plan):
            raise UserError(_STALE_TEXT)
        unit_ids = [unit.id for unit in battle.units if unit.id in plan and not unit.owner]
        if not unit_ids:
            raise UserError(_STALE_TEXT)
        apply_plan(battle, {unit_id: plan[unit_id] for unit_id in unit_ids})
        work.mark_undoable(f"the best orders for {side}")
        request.audit_writer.record_orders(work, "ordered", unit_ids)
    return render_given_orders(request.build_view(work.game), side, unit_ids)


async def _search_plan(request: RequestContext, game: Game, side: str) -> Plan:
    seed = derive_seed(game.battle.seed, "best orders", game.battle.round, side)
    return await request.games.workers.run_long_job(
        request.guild_id, request.user_id, find_best_orders, game.battle, side, seed, commander_search.TRIAL_COUNT
    )


async def _run_forecast(request: RequestContext, battle: Battle) -> Forecast:
    return await request.games.workers.run_long_job(
        request.guild_id, request.user_id, forecast_with_timeout, battle, FORECAST_TIMEOUT_SECONDS, process_time
    )


def _build_token(side: str, plan: Plan) -> str:
    """Return `side.plan`, as fingerprints that fit in a component id."""
    return f"{_fingerprint_text(side)}.{_fingerprint_text(repr(sorted(plan.items())))}"


def _fingerprint_text(text: str) -> str:
    return compute_fingerprint(text.encode())
