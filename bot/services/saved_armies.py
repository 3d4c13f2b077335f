"""Finds, lists, shares, deletes and restores saved armies. Only an army's owner can modify it."""

from dataclasses import dataclass
from itertools import count

from bot.examples import EXAMPLES, Example
from bot.game.saved_army import SavedArmy, SavedArmySummary
from bot.message import Message
from bot.render.report_messages import render_notice
from bot.render.saved_armies import (
    format_army_summary,
    render_army_deleted,
    render_army_list,
    render_army_restored,
    render_army_shared,
    render_restore_offer,
    render_share_confirmation,
)
from bot.services.request_context import RequestContext
from bot.storage import saved_armies as army_storage
from rules.errors import UserError, quote_input
from rules.model import name_matching


@dataclass(frozen=True, slots=True)
class LoadableArmies:
    """The armies that the caller can load, keyed by unique display name."""

    own: dict[str, SavedArmySummary]
    examples: dict[str, Example]
    shared: dict[str, SavedArmySummary]

    @property
    def names(self) -> list[str]:
        return [*self.own, *self.examples, *self.shared]


@dataclass(frozen=True, slots=True)
class LoadedArmy:
    army: SavedArmy
    example: Example | None = None
    is_from_other_user: bool = False


def get_army_scope(request: RequestContext) -> army_storage.ArmyScope:
    return army_storage.ArmyScope(request.user_id, request.require_guild_id())


async def list_own_armies(request: RequestContext) -> dict[str, SavedArmySummary]:
    return {
        summary.name: summary
        for summary in await army_storage.list_own_armies(request.games.database, get_army_scope(request))
    }


async def list_loadable_armies(request: RequestContext) -> LoadableArmies:
    """Return the caller's own, example and shared armies.

    A shared army's name includes its owner's, so that it cannot impersonate one of the others.
    """
    loadable = LoadableArmies(await list_own_armies(request), {}, {})
    used_names = set(map(name_matching.fold_name, loadable.own))
    loadable.examples.update((name, example) for name, example in EXAMPLES.items() if name not in used_names)
    for summary in await army_storage.list_shared_armies(request.games.database, get_army_scope(request)):
        titles = (f"{summary.name} (from {summary.shared_by}{f' {number}' * (number > 1)})" for number in count(1))
        title = next(title for title in titles if name_matching.fold_name(title) not in used_names)
        used_names.add(name_matching.fold_name(title))
        loadable.shared[title] = summary
    return loadable


async def get_army_labels(request: RequestContext) -> dict[str, str]:
    """Return the autocomplete label of each army that the caller can load, by name."""
    loadable = await list_loadable_armies(request)
    return {name: loadable.examples[name].label if name in loadable.examples else name for name in loadable.names}


async def load_army_by_name(request: RequestContext, query: str) -> LoadedArmy:
    """Load the army matching `query`.

    An exact name wins; a partial name prefers own, then example, then shared armies.
    """
    loadable, database = await list_loadable_armies(request), request.games.database
    # Discord sends a choice's label instead of its value if the command is edited or pasted after the choice.
    query = next((name for name, example in EXAMPLES.items() if example.label == query), query)
    exact_matches = [name for name in loadable.names if name_matching.fold_name(name) == name_matching.fold_name(query)]
    candidates = (
        exact_matches
        or name_matching.list_matches(query, loadable.own)
        or name_matching.list_matches(query, loadable.examples)
        or loadable.names
    )
    name = name_matching.resolve_name("saved army or ready-made battle", query, candidates)
    if example := loadable.examples.get(name):
        return LoadedArmy(example.build_saved_army(), example)
    if shared_army := loadable.shared.get(name):
        scope = army_storage.ArmyScope(shared_army.owner_id, request.require_guild_id())
        return LoadedArmy(
            await army_storage.load_shared_army(database, scope, shared_army.name), is_from_other_user=True
        )
    army, _ = await army_storage.load_army(database, get_army_scope(request), name)
    return LoadedArmy(army)


async def show_army_list(request: RequestContext) -> Message:
    loadable = await list_loadable_armies(request)
    return render_army_list(
        loadable.own, loadable.shared, {name: example.summary for name, example in loadable.examples.items()}
    )


async def _resolve_own_army_name(request: RequestContext, query: str) -> str:
    loadable = await list_loadable_armies(request)
    if not name_matching.list_matches(query, loadable.own) and (
        shared_matches := name_matching.list_matches(query, loadable.shared)
    ):
        raise UserError(f"Only its saver can share or delete {shared_matches[0]}.")
    return name_matching.resolve_name("army of yours in this server", query, loadable.own)


async def delete_army(request: RequestContext, query: str) -> Message:
    name = await _resolve_own_army_name(request, query)
    if name_matching.fold_name(name) != name_matching.fold_name(query):
        raise UserError(f"To delete an army, give its whole name. Did you mean {quote_input(name)}?")
    await request.responder.require_live_interaction()
    return render_army_deleted(await army_storage.delete_army(request.games.database, get_army_scope(request), name))


async def restore_army(request: RequestContext, token: str) -> Message:
    await request.responder.require_live_interaction()
    return render_army_restored(
        *await army_storage.restore_version(request.games.database, get_army_scope(request), token)
    )


async def prompt_restore_replaced(request: RequestContext, name: str) -> Message:
    """Offer to restore the replaced version of `name`, for a button that carries a name but no version token."""
    if replaced_version := await army_storage.find_previous_version(
        request.games.database, get_army_scope(request), name
    ):
        return render_restore_offer(replaced_version)
    raise UserError("That army has been deleted since.")


async def prompt_share_or_unshare(request: RequestContext, query: str, *, unshare: bool) -> Message:
    """Ask for confirmation to share the army matching `query`, or if `unshare`, stop sharing it immediately."""
    name = await _resolve_own_army_name(request, query)
    if unshare:
        await request.responder.require_live_interaction()
        await army_storage.unshare_army(request.games.database, get_army_scope(request), name)
        return render_notice("{} is yours alone. Battles that have loaded it keep their units.", name)
    return await _build_share_prompt(request, name)


async def prompt_share_by_token(request: RequestContext, token: str) -> Message:
    return await _build_share_prompt(
        request, await army_storage.get_army_name(request.games.database, get_army_scope(request), token)
    )


async def _build_share_prompt(request: RequestContext, name: str) -> Message:
    army, version = await army_storage.load_army(request.games.database, get_army_scope(request), name)
    return render_share_confirmation(version, army)


async def share_army(request: RequestContext, token: str, *, include_reserves: bool) -> Message:
    database, scope = request.games.database, get_army_scope(request)
    army, version = await army_storage.load_army(
        database, scope, await army_storage.get_army_name(database, scope, token)
    )
    summary = format_army_summary(army if include_reserves else army.copy_without_reserves())
    await request.responder.require_live_interaction()
    await army_storage.share_army(database, scope, token, request.display_name, summary, with_reserves=include_reserves)
    return render_army_shared(version.name, summary)
