"""Messages that ask a GM to confirm players' access to another side's secrets."""

from collections.abc import Sequence

from bot.game.side_access import AccessRequest
from bot.game.views import GameView
from bot.message import Button, ComponentAction, ComponentId, Message, compute_fingerprint
from bot.render.formatting import format_bold
from bot.render.short_replies import format_names
from bot.render.wait_status import render_direct_message
from rules.model import name_matching

MAX_LISTED_REQUESTS, MAX_LISTED_SIDES = 4, 3  # keeps the prompt within one message


def compute_request_token(request: AccessRequest) -> str:
    """Return the id of `request` for a button, which is stale once the owner's sides change."""
    return compute_fingerprint(repr(request).encode())


def render_access_prompt(battle_id: int, requests: Sequence[AccessRequest], heading: str = "") -> Message:
    """Render the first `requests` under `heading`, with a Confirm button for each."""
    lines, buttons = [heading] if heading else [], []
    for number, request in enumerate(requests[:MAX_LISTED_REQUESTS], 1):
        label = f"Confirm {number}" if len(requests) > 1 else "Confirm"
        history = _format_sides(request.cleared_sides) if request.cleared_sides else "more than one side"
        lines.append(
            f"⚠️ {request.owner} has been on {history}. Until you press **{label}**, they see none of the secrets of "
            f"{_format_sides(request.withheld_sides)} and give no orders there."
        )
        component_id = ComponentId(ComponentAction.CONFIRM_ACCESS, battle_id, argument=compute_request_token(request))
        buttons.append(Button(label, component_id, "danger"))
    if len(requests) > MAX_LISTED_REQUESTS:
        lines.append(f"{len(requests) - MAX_LISTED_REQUESTS} more will follow these.")
    if requests:
        lines.append("If it is a mistake, change the unit or the role back. `/gm status` asks again.")
    return Message("\n".join(lines), buttons=tuple(buttons))


def render_transfer_prompt(game: GameView, unit_ids: Sequence[str], side: str, token: str) -> Message:
    """Ask a GM to confirm moving the secret units `unit_ids` to `side`. Only those in `game` are named."""
    names = [*filter(None, map(game.battle.get_unit_name, unit_ids))]
    return Message(
        f"⚠️ That shows {format_names(names) if names else 'a secret unit'} to the players of {format_bold(side)}, "
        "which `/gm undo` cannot take back. Nothing changes until you press **Confirm**.",
        buttons=(Button("Confirm", ComponentId(ComponentAction.CONFIRM_TRANSFER, game.id, argument=token), "danger"),),
    )


def format_access_confirmed(request: AccessRequest) -> str:
    return f"{request.owner} now sees the secrets of {_format_sides(request.withheld_sides)}."


def render_access_notification(game: GameView, user: str) -> Message:
    """Tell a GM by direct message that a role has put `user` on another side."""
    return render_direct_message(
        game, f"A role has put {user} on another side. They see none of its secrets until you confirm in `/gm status`."
    )


def _format_sides(sides: Sequence[str]) -> str:
    overflow = [f"{len(sides) - MAX_LISTED_SIDES} more"] if len(sides) > MAX_LISTED_SIDES else []
    return name_matching.format_list([*map(format_bold, sides[:MAX_LISTED_SIDES]), *overflow])
