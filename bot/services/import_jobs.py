"""Parses an army or a scenario into a new or copied battle, in a worker process unless the input is small."""

from collections.abc import Callable

from rules.armies.army_file.results import ParsedArmy
from rules.army_import import ImportResult, ReviewChoices
from rules.battle import Battle
from rules.scenario.importer import RuleSettings, import_source, set_up_battle
from rules.scenario.reader import Scenario, parse_content
from rules.state_size import count_histogram_rows, validate_state_size
lazy from bot.game.state import Game
lazy from bot.services.import_owners import resolve_owner_names
lazy from bot.services.request_context import RequestContext
lazy from bot.storage.import_cache import CachedImport
lazy from bot.storage.import_reviews import PendingReview

MAX_INLINE_LENGTH, MAX_INLINE_LINES = 1_000, 20  # larger input is parsed in a worker


async def parse_import(request: RequestContext, content: str | bytes) -> CachedImport:
    """Parse `content` and resolve its owners' names. This may wait for Discord, so it must not hold a lock."""
    source = await _run_job(request, content, parse_content, content)
    await resolve_owner_names(request, (source.army if isinstance(source, Scenario) else source).rows)
    return CachedImport(content, source)


async def prepare_import(request: RequestContext, review: PendingReview) -> CachedImport:
    """Return the parsed content of `review`, from the cache if it is there.

    This may wait for Discord, so call it before taking the channel's lock.
    """
    cached = request.games.import_cache.get(review.id)
    if not cached or cached.content != review.content:
        cached = request.games.import_cache[review.id] = await parse_import(request, review.content)
    return cached


async def preview_import(request: RequestContext, game: Game, review: PendingReview) -> ImportResult:
    """Return the result of adding `review` to `game`. It is computed again only if either has changed."""
    cached, key = await prepare_import(request, review), (game.id, game.version, review.side, review.choices)
    if not cached.preview or cached.preview[0] != key:
        cached.preview = key, (await run_import_job(request, game.battle, review))[1]
    return cached.preview[1]


async def run_import_job(request: RequestContext, battle: Battle, review: PendingReview) -> tuple[Battle, ImportResult]:
    """Return a copy of `battle` with the usable units of `review` added, and the result of adding them."""
    source = (await prepare_import(request, review)).source
    return await _run_job(request, review.content, _import_into_copy, source, battle, review.side, review.choices)


async def run_setup_job(
    request: RequestContext, file: CachedImport, seed: str, settings: RuleSettings, layout: str | None
) -> tuple[Battle, ImportResult]:
    """Return a new battle from the parsed `file`, and the result of adding its units."""
    return await _run_job(request, file.content, _set_up_from_file, file.source, seed, settings, layout)


async def _run_job[*Args, Result](
    request: RequestContext, content: str | bytes, job: Callable[[*Args], Result], *args: *Args
) -> Result:
    if _can_parse_inline(content):
        return job(*args)
    return await request.games.workers.run_priority_job(request.user_id, job, *args)


def _can_parse_inline(content: str | bytes) -> bool:
    """Return whether `content` is small enough to parse on the event loop. A zipped workbook may expand to any size."""
    text = content if isinstance(content, str) else content.decode(errors="replace")
    return len(text) <= MAX_INLINE_LENGTH and len(text.splitlines()) <= MAX_INLINE_LINES and not text.startswith("PK")


def _import_into_copy(
    source: ParsedArmy | Scenario, battle: Battle, side: str | None, choices: ReviewChoices
) -> tuple[Battle, ImportResult]:
    new_battle = battle.copy()
    result = import_source(new_battle, source, side, choices)
    validate_state_size(new_battle, count_histogram_rows(battle))
    return new_battle, result


def _set_up_from_file(
    source: ParsedArmy | Scenario, seed: str, settings: RuleSettings, layout: str | None
) -> tuple[Battle, ImportResult]:
    """Raise UserError for any invalid unit of a scenario, and for an army file with no valid unit."""
    battle, result = set_up_battle(seed, source, settings, layout)
    if isinstance(source, Scenario) or not result.units:
        result.raise_for_failed_lines()
    validate_state_size(battle, 0)
    return battle, result
