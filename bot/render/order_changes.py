"""Notifies the GM and the owner when an order will not run as it was given."""

from bot.game.order_changes import OrderChange
from bot.game.views import GameView
from bot.message import Message
from bot.render.formatting import escape_markdown, format_bold
from bot.render.order_description import format_order
from bot.render.pagination import paginate_blocks
from bot.render.wait_status import format_roll_timing, render_direct_message
from rules.fog.battle_view import BattleView
from rules.model.mentions import is_role_mention

MAX_CHANGES_LENGTH = 1_400  # a message is limited to 2,000, and includes other text


def render_changes_for_owner(game: GameView, changes: list[OrderChange], *, may_order: bool) -> Message:
    advice = (
        f"To change an order, press **Orders** there now. {format_roll_timing(game)}"
        if may_order
        else "Orders are locked until the GM rolls. You can still leave a note under **Orders**."
    )
    return render_direct_message(game, f"{_truncate_lines([_format_change(change) for change in changes])}\n{advice}")


def render_changes_for_gm(changes: list[OrderChange]) -> Message:
    return Message(
        _truncate_lines([f"{_format_change(change)} {_format_notification_status(change)}" for change in changes])
    )


def _format_notification_status(change: OrderChange) -> str:
    """Tell the GM whether the owner is notified of `change`."""
    if change.is_secret:
        return f"{change.owner} is not told, as the fog hides the reason."
    if is_role_mention(change.owner):
        return f"A role gets no direct message, so tell {change.owner} yourself."
    return f"I am sending {change.owner} a direct message, and will tell you if it fails."


def _format_change(change: OrderChange) -> str:
    def format_unit_order(battle: BattleView) -> str:
        return format_order(battle.units[change.unit_id], battle)

    unit_name = format_bold(change.battle.units[change.unit_id].name)
    subject = f"The order to {unit_name} for round {change.battle.round + 1}"
    reason = f" {escape_markdown(change.reason)}" if change.reason else ""
    match change.kind:
        case "lost":
            return f"⚠️ {subject} is dropped, after a change by the GM. It was: {format_unit_order(change.battle)}."
        case "changed":
            previous_text = f" It was: {format_unit_order(change.previous_battle)}." if change.previous_battle else ""
            return f"✏️ {subject} was changed by the GM to: {format_unit_order(change.battle)}.{previous_text}{reason}"
        case "hindered":
            return f"⚠️ {subject} can no longer be carried out as given.{reason}"
        case "regrouped":
            group_name = change.battle.get_unit_name(change.battle.units[change.unit_id].group_id)
            position = f"is with {format_bold(group_name)}" if group_name else "stands alone"
            return f"↩️ {unit_name} {position} again, after an undo or redo by the GM. `/unit join` changes that."
        case "freed":
            return f"✅ {subject} can be carried out again: {format_unit_order(change.battle)}."


def _truncate_lines(lines: list[str]) -> str:
    first_page, *other_pages = paginate_blocks(lines, max_length=MAX_CHANGES_LENGTH)
    return first_page + ("\n…and more: see `/battle status` and `/battle orders`." if other_pages else "")
