"""Keeps a game's `SideAccess` up to date, and asks the GMs to confirm an owner's further side."""

from collections.abc import Awaitable, Callable, Collection

from bot.game.side_access import AccessRequest
from bot.game.state import Game
from bot.message import Message
from bot.render.formatting import format_mentions
from bot.render.side_access import render_access_notification, render_access_prompt
from bot.services.game_manager import GameManager, UnitOfWork
from rules.battle import Battle
from rules.model.mentions import is_role_mention

type SideMembership = tuple[str, str]  # (owner mention, side name)


def get_side_memberships(battle: Battle) -> set[SideMembership]:
    return {(unit.owner, unit.side) for unit in battle.units if unit.owner and unit.is_in_play}


def list_access_requests(game: Game) -> list[AccessRequest]:
    """Return the owners who await confirmation, except the GMs, who see every side."""
    gm_mentions = format_mentions(game.gm_ids)
    requests = game.side_access.sync_owners(game.battle).list_requests(game.battle)
    return [request for request in requests if request.owner not in gm_mentions]


def record_member(work: UnitOfWork, user: str, mentions: Collection[str]) -> None:
    """Record the roles of `user` among `mentions`, and notify the GMs if those put the user on a further side."""
    game = work.game
    previous_access = game.side_access.sync_owners(game.battle)
    game.side_access = previous_access.sync_member(game.battle, user, mentions)
    if game.side_access != previous_access and any(
        request.owner == user and request not in previous_access.list_requests(game.battle)
        for request in list_access_requests(game)
    ):
        work.enqueue_direct_message(
            format_mentions(game.gm_ids), render_access_notification(work.build_public_view(), user)
        )


async def check_side_conflicts(
    manager: GameManager, game: Game, fetch_roles: Callable[[str], Awaitable[Collection[str]]]
) -> Message | None:
    """Return a prompt for the owners in `game` who await confirmation, or None if there are none.

    If a role owns a unit, first fetch and record the roles of each user who owns one.
    """
    owners = {owner for owner, _ in get_side_memberships(game.battle)}
    users = sorted(owner for owner in owners if not is_role_mention(owner))
    if users and any(map(is_role_mention, game.side_access.cleared_sides)):
        roles_by_user = {user: await fetch_roles(user) for user in users}
        async with manager.edit_game(game.channel_id) as work:
            if work.game.id != game.id:
                return None
            game = work.game
            for user, roles in roles_by_user.items():
                game.side_access = game.side_access.sync_member(game.battle, user, roles)
    requests = list_access_requests(game)
    return render_access_prompt(game.id, requests) if requests else None
