"""The odds and balance commands.

They run in workers on a copy of the battle, so they hold no lock and consume no live dice.
"""

import asyncio
from collections import Counter
from dataclasses import replace
from time import perf_counter

from bot.message import Message
from bot.render.best_orders import add_best_orders_button
from bot.render.odds import render_balance, render_odds
from bot.workers.pool import MAX_LONG_JOB_PROCESSES
from rules.battle import Battle
from rules.fog.battle_view import build_battle_view
from rules.fog.visibility import GM_VIEWER
from rules.odds.balance import find_balanced_count
from rules.odds.batches import run_timed_batches, summarize_batches
from rules.odds.cost_estimate import is_cheap
from rules.odds.forecast import DEFAULT_TIMEOUT_SECONDS
from rules.odds.simulation import TrialOutcome
lazy from bot.services.request_context import RequestContext


async def show_odds(request: RequestContext) -> Message:
    game = await request.load_game(require_gm=True)
    await request.responder.defer_privately()
    battles = _list_battle_variants(game.battle)
    # A forecast that may reach the time limit gets one process, leaving the rest for other servers.
    max_processes = MAX_LONG_JOB_PROCESSES if all(map(is_cheap, battles)) else 1
    async with request.games.workers.acquire_processes(request.guild_id, request.user_id, max_processes) as processes:
        # Wait for every job before releasing the processes, even if one fails.
        jobs = [
            asyncio.create_task(
                process.run_job(run_timed_batches, battles, len(processes), DEFAULT_TIMEOUT_SECONDS, perf_counter)
            )
            for process in processes
        ]
        await asyncio.gather(*jobs, return_exceptions=True)
        message = await processes[0].run_job(_render_forecasts, battles, [job.result() for job in jobs])
    return add_best_orders_button(message, request.build_view(game))


async def show_balance(request: RequestContext, unit_name: str, win_percent: int) -> Message:
    """Search for the figure count at which the side of `unit_name` wins `win_percent` of battles."""
    game = await request.load_game(require_gm=True)
    unit = request.find_unit(game, unit_name)
    await request.responder.defer_privately()
    result = await request.games.workers.run_long_job(
        request.guild_id,
        request.user_id,
        find_balanced_count,
        game.battle,
        unit,
        win_percent / 100,
        DEFAULT_TIMEOUT_SECONDS,
        perf_counter,
    )
    battle_view = request.build_view(game).battle
    return render_balance(battle_view, battle_view.units[unit.id], win_percent, result)


def _list_battle_variants(battle: Battle) -> list[Battle]:
    """Return `battle` and, unless it already uses that method, an "every-blow" copy for comparison."""
    if battle.rules.method == "every-blow":
        return [battle]
    return [battle, replace(battle, rules=replace(battle.rules, method="every-blow"))]


def _render_forecasts(battles: list[Battle], batches: list[list[Counter[TrialOutcome]]]) -> Message:
    """Merge `batches`, indexed by process and then by battle, and render the odds."""
    forecasts = [
        summarize_batches(battle, outcome_counts) for battle, *outcome_counts in zip(battles, *batches, strict=True)
    ]
    return render_odds(
        build_battle_view(battles[0], GM_VIEWER), forecasts[0], forecasts[1] if len(battles) > 1 else None
    )
