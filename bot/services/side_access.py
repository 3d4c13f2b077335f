"""The Confirm button, with which a GM clears an owner for a further side."""

from bot.message import Message
from bot.render.side_access import compute_request_token, format_access_confirmed, render_access_prompt
from bot.services.request_context import RequestContext
from bot.services.side_conflicts import list_access_requests


async def confirm_access(request: RequestContext, token: str) -> Message:
    """Grant the pending access request that `token` identifies, if it is unchanged, and list those that remain."""
    async with request.edit_game(allow_ended=True) as work:
        game, heading = work.game, "The sides have changed since that message, so nothing was confirmed."
        for access_request in list_access_requests(game):
            if compute_request_token(access_request) == token:
                game.side_access = game.side_access.confirm_owner(game.battle, access_request.owner)
                heading = format_access_confirmed(access_request)
    return render_access_prompt(game.id, list_access_requests(game), heading)
