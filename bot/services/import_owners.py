"""Matches the players' names in an army's `owner` column to members of the server."""

import asyncio

from bot.services.request_context import RequestContext
from rules.armies.army_file.results import ParsedRow
from rules.armies.army_file.row_inference import get_owner_name
from rules.errors import quote_input
from rules.model import limits

MAX_MEMBER_SEARCHES = 20  # Each is a gateway event, of which Discord allows 120 a minute.


async def resolve_owner_names(request: RequestContext, rows: list[ParsedRow]) -> None:
    """Replace each owner's name in `rows` with a mention, if exactly one member has that name.

    A match needs a review, because an owner sees their side's secrets and any member can change their nickname.
    """
    rows = [row for row in rows[: limits.MAX_UNITS] if get_owner_name(row)]
    names = list(dict.fromkeys(map(get_owner_name, rows)))[:MAX_MEMBER_SEARCHES]
    matches = await asyncio.gather(*(request.responder.search_members(name.removeprefix("@")) for name in names))
    members_by_name = dict(zip(names, matches, strict=True))
    for row in rows:
        name = get_owner_name(row)
        if len(members := members_by_name.get(name, {})) == 1:
            [(row.unit_input["owner"], row.unit_input["player"])] = members.items()
            row.add_guess(f"its owner is the only member called {quote_input(name)}")
