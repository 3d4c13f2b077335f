"""Runs the commander's searches in workers, while no lock is held."""

import logging
from collections.abc import Awaitable, Callable

from bot.game.commander import Decision, apply_decision, build_default_decision, build_search_input, needs_search
from bot.game.state import Game
from bot.workers.pool import WorkerPools
from rules.battle import Battle
from rules.combat.round import fight_round
from rules.commander.decisions import DEFAULT_TRIAL_COUNT, choose_plan
from rules.errors import UserError
from rules.odds.cost_estimate import is_cheap

log = logging.getLogger(__name__)
TRIAL_COUNT = DEFAULT_TRIAL_COUNT
MAX_SEARCH_PASSES = 3  # then a stale plan is used, so that repeated changes cannot postpone a round indefinitely


class _SearchRequiredError(Exception):
    """Leaves a locked block, discarding its work, so that the search for `game` can run."""

    def __init__(self, game: Game, is_background: bool) -> None:
        self.game, self.is_background = game, is_background


class CommanderSearch:
    """The searches of one command or deadline. A result is reused while its side's search input is unchanged."""

    def __init__(self, workers: WorkerPools) -> None:
        self._workers = workers
        self._results: dict[str, tuple[Battle, Decision]] = {}  # side -> (search input, decision)
        self._failed_sides: set[str] = set()  # not searched again, because each failure may take the whole time limit
        self._pass_count = 0

    async def retry_until_decided[T](self, operation: Callable[[], Awaitable[T]]) -> T:
        """Return the result of `operation`, repeating it after each search that its `require_decisions` asks for."""
        while True:
            try:
                return await operation()
            except _SearchRequiredError as error:
                game, is_background = error.game, error.is_background
            await self.search_round(game, is_background=is_background)
            self._pass_count += 1

    def require_decisions(self, game: Game, *, is_background: bool = False) -> list[Decision]:
        """Return each commanded side's decision, or abort the operation of `retry_until_decided` to search for one.

        `is_background` means that no user is waiting for the result.
        """
        battle, decisions = game.battle, []
        for side in battle.commanded_sides:
            if not (decision := self._find_decision(battle, side)):
                if self._pass_count < MAX_SEARCH_PASSES:
                    raise _SearchRequiredError(game, is_background)
                decision = self._results[side][1] if side in self._results else build_default_decision(battle, side)
            decisions.append(decision)
        return decisions

    async def search_round(self, game: Game, *, is_background: bool = False) -> list[Decision]:
        """Return each commanded side's decision for the next round of `game`, which is not modified."""
        return [
            self._find_decision(game.battle, side) or await self._search_side(game, side, is_background)
            for side in game.battle.commanded_sides
        ]

    async def search_rounds(self, game: Game, round_count: int) -> list[list[Decision]]:
        """Return the decisions for up to `round_count` rounds, by fighting them on a copy of `game`.

        Each search is a separate job, so the time limit applies to one decision.
        """
        game, decisions_by_round = game.copy(), list[list[Decision]]()
        while True:
            decisions_by_round.append(decisions := await self.search_round(game))
            if len(decisions_by_round) == round_count:
                return decisions_by_round
            game.battle = (
                _advance_round(game.battle, decisions)
                if is_cheap(game.battle)
                else await self._workers.run_search_job(game.guild_id, False, _advance_round, game.battle, decisions)
            )
            if game.battle.is_decided:
                return decisions_by_round

    def _find_decision(self, battle: Battle, side: str) -> Decision | None:
        """Return the decision for `side`, or None if it needs a new search."""
        if not needs_search(battle, side):
            return build_default_decision(battle, side)
        if side in self._failed_sides:
            return build_default_decision(battle, side, is_fallback=True)
        search_input, decision = self._results.get(side, (None, None))
        return decision if decision and search_input == build_search_input(battle, side) else None

    async def _search_side(self, game: Game, side: str, is_background: bool) -> Decision:
        search_input = build_search_input(game.battle, side)
        try:
            plan = await self._workers.run_search_job(
                game.guild_id, is_background, choose_plan, search_input, side, TRIAL_COUNT
            )
        except Exception as error:
            level = logging.WARNING if isinstance(error, UserError) else logging.ERROR
            log.log(level, "The commander's search failed in battle %s", game.id, exc_info=error)
            self._failed_sides.add(side)
            return build_default_decision(game.battle, side, is_fallback=True)
        self._results[side] = search_input, Decision(side, plan)
        return self._results[side][1]


def _advance_round(battle: Battle, decisions: list[Decision]) -> Battle:
    for decision in decisions:
        apply_decision(battle, decision)
    fight_round(battle)
    return battle
