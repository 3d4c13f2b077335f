"""Describes what the next round waits for, on the board and in notifications."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bot.game.round_timer import MIN_NOTICE_SECONDS
from bot.game.time_parsing import SECONDS_PER_DAY
from bot.game.views import GameView
from bot.message import Message
from bot.render import buttons
from bot.render.formatting import escape_markdown, format_bold, format_duration, format_mentions, format_timestamp

MAX_NAMED_OWNERS = 30
MAX_MENTIONS_PER_MESSAGE = 50
ARCHIVED_THREAD_HINT = "If the thread is archived, send any message in it to make buttons and commands work again."
_PAUSE_TEXTS = {
    "setup": "The clock waits for the GM to press **Start the clock**.",
    "gm": "The clock is paused until the GM resumes it.",
    "undo": "The clock is paused until the GM rolls or resumes it.",
    "idle": "The clock is paused after two idle rounds, until a player presses **Keep orders** or the GM resumes it.",
    "blocked": "The clock is paused: I cannot post here.",
}
_OFF_FIELD_ENEMY_TEXTS = {
    "reserve": "🕯️ More are due to take the field, but the clock stops for lack of enemies: roll on until they come.",
    "hidden": "🕯️ Only hidden units are left to fight: `/gm reveal` one, or order it to attack and roll.",
}
_UNREAD_NOTE_TEXT = "📝 Waiting for the GM to read a note."
_UNREAD_REPLY_TEXT = "📝 Waiting for a note's writer to read the GM's reply under **Orders**, and press **Done**."


def format_wait_status(game: GameView) -> list[str]:
    """Return a line for each thing that the next round waits for.

    The lines belong in the message text, because mobile clients show mentions in an embed as numeric ids.
    """
    wait = game.wait_status
    if wait.contest_state != "contested":
        lines = [_OFF_FIELD_ENEMY_TEXTS[wait.contest_state]] if wait.contest_state in _OFF_FIELD_ENEMY_TEXTS else []
        return lines + ([_UNREAD_NOTE_TEXT] if wait.has_unread_notes else [])
    lines = [f"⏸️ {_PAUSE_TEXTS[wait.stop_reason]}"] if wait.stop_reason else []
    if wait.absent_owners:
        lines.append(f"💤 Not waiting for {format_owner_list(wait.absent_owners)} until their next order.")
    if game.orders_locked:
        lines.append(
            f"🔒 This round was taken back, so {'other ' if wait.pending_owners else ''}orders stay as they were."
        )
    if wait.has_locked_out_owner and game.period_seconds:
        lines.append("The GM can let the late order with `/gm deadline extend`.")
    if wait.pending_owners:
        lines += [f"⏳ Orders by {format_timestamp(wait.roll_time)}"] if wait.roll_time else []
        return [
            *lines,
            f"Waiting for {format_owner_list(wait.pending_owners)}",
            *([_UNREAD_NOTE_TEXT] if wait.has_unread_notes else []),
        ]
    if wait.has_pending_reply:
        lines.append(_UNREAD_REPLY_TEXT)
    elif len(game.active_owners) > len(wait.absent_owners) and not game.orders_locked:
        lines.append("✅ Everyone is ready.")
    if wait.has_unread_notes:
        lines.append(_UNREAD_NOTE_TEXT)
    elif wait.needs_gm_roll and not wait.stop_reason and not wait.has_pending_reply:
        lines.append("Waiting for the GM to roll.")
    if wait.roll_time:
        lines.append(f"⏳ The round rolls {'at' if wait.is_ready_to_roll else 'by'} {format_timestamp(wait.roll_time)}")
    return lines


def format_schedule(game: GameView) -> str:
    """Describe the deadline period and what happens when every player is ready."""
    deadline = f"A round every {format_duration(game.period_seconds)}." if game.period_seconds else "No deadline."
    if game.period_seconds and game.time_of_day:
        days = game.period_seconds // SECONDS_PER_DAY
        deadline = (
            f"A round every {f'{days} days' if days > 1 else 'day'}, at {escape_markdown(str(game.time_of_day))} time."
        )
    if game.orders_locked and game.wait_status.needs_gm_roll:
        return deadline
    on_ready_text = "the round rolls" if game.ready_action == "roll" else "the GM is asked to roll"
    return f"{deadline} When everyone is ready, {on_ready_text}."


def format_roll_timing(game: GameView) -> str:
    """Say when the round may roll, for a user whom it does not wait for. It may roll before the deadline."""
    wait = game.wait_status
    if wait.is_ready_to_roll and wait.roll_time:
        return f"Everyone is ready, so the round rolls at {format_timestamp(wait.roll_time)}."
    deadline_text = f", and at the latest {format_timestamp(game.deadline)}" if game.deadline else ""
    if wait.contest_state != "contested" or wait.needs_gm_roll or wait.stop_reason:
        return f"The round rolls whenever the GM chooses{deadline_text}."
    return f"The round can roll at any moment: as soon as everyone on the field is ready{deadline_text}."


def format_timer_status(game: GameView) -> str:
    lines = [format_schedule(game), *format_wait_status(game)]
    if game.time_of_day and game.paused_deadline:
        notice_text = " at least an hour" if (game.remaining_seconds or 0) > MIN_NOTICE_SECONDS else ""
        lines.append(
            f"If the clock runs again{notice_text} before then, "
            f"this round closes at {format_timestamp(game.paused_deadline)}."
        )
    elif game.remaining_seconds:
        lines.append(f"When the clock runs again, this round has {format_duration(game.remaining_seconds)} left.")
    if game.wait_status.contest_state == "uncontested" and game.period_seconds:
        lines.append(
            "The clock does not run in a stalemate."
            if game.battle.stalemate
            else "The clock runs only while two sides are on the field."
        )
        lines += [f"⏸️ {_PAUSE_TEXTS[game.wait_status.stop_reason]}"] if game.wait_status.stop_reason else []
    return "\n".join(lines)


def format_gm_ownership_hint(game: GameView, gm_mentions: Collection[str]) -> str:
    """Tell a GM whether a round that rolls early waits for their own orders. Return "" if that cannot matter."""
    if game.ready_action != "roll" or game.orders_locked or game.wait_status.stop_reason not in (None, "setup"):
        return ""
    if any(owner in gm_mentions for owner in game.active_owners):
        return "You own units, so you are awaited like a player."
    if any(unit.is_fighting and not unit.owner for unit in game.battle.units.values()):
        return (
            "The round does not wait for your orders. "
            "To be awaited like a player, make yourself a side's `owner` with `/unit edit`."
        )
    return ""


def render_timer_notice(game: GameView) -> Message:
    mentions = (
        game.wait_status.pending_owners[:MAX_NAMED_OWNERS] if game.wait_status.stop_reason in (None, "blocked") else ()
    )
    return Message(
        f"🕰️ {format_timer_status(game)}",
        allowed_mentions=mentions,
        buttons=buttons.build_turn_buttons(game, include_keep_orders=True) if mentions else (),
    )


def format_owner_list(owners: Sequence[str]) -> str:
    omitted_count = len(owners) - MAX_NAMED_OWNERS
    return " ".join(owners[:MAX_NAMED_OWNERS]) + (f" and {omitted_count} more" if omitted_count > 0 else "")


def render_mentions(owners: Sequence[str], text: str, game: GameView | None = None) -> list[Message]:
    """Render `text` in messages that mention only `owners`, with the turn buttons if `game` is given."""
    batches = [
        tuple(owners[start : start + MAX_MENTIONS_PER_MESSAGE])
        for start in range(0, len(owners), MAX_MENTIONS_PER_MESSAGE)
    ]
    button_row = buttons.build_turn_buttons(game, include_keep_orders=True) if game else ()
    return [Message(f"{' '.join(batch)} {text}", allowed_mentions=batch, buttons=button_row) for batch in batches]


def render_gm_notification(game: GameView, text: str) -> list[Message]:
    return render_mentions(format_mentions(game.gm_ids), text, game)


def render_absence_notice(game: GameView, owners: Sequence[str]) -> list[Message]:
    """Tell the GMs that `owners` are no longer awaited, without pinging `owners`."""
    return render_gm_notification(
        game,
        f"Two deadlines in a row have passed with no order from {format_owner_list(owners)}, "
        "so I no longer wait for them or ping them. Their next order, or **Keep orders**, brings them back. "
        "Meanwhile their units follow standing orders: you can `/order` them, or `/unit edit` their `owner`.",
    )


def render_backup_restored(game: GameView) -> list[Message]:
    text = f"My host has restored a backup, in which round {game.battle.round + 1} is next."
    return render_gm_notification(
        game, f"{text} Any later report no longer counts. The clock is paused until you resume it."
    )


def render_order_reminder(game: GameView, owners: Sequence[str]) -> list[Message]:
    return _render_order_request(game, owners)


def render_round_notification(game: GameView, participants: Sequence[str]) -> list[Message]:
    """Notify `participants` of a round that the timer rolled, and request orders from the owners now awaited."""
    prefix, awaited_owners = f"Round {game.battle.round} is fought.", game.wait_status.pending_owners
    finished_owners = [owner for owner in participants if owner not in awaited_owners]
    return [*render_mentions(finished_owners, prefix), *_render_order_request(game, awaited_owners, f"{prefix} ")]


def render_deadline_moved(game: GameView) -> list[Message]:
    prefix = "My messages were held up, so the deadline has moved."
    return _render_order_request(game, game.wait_status.pending_owners, f"{prefix} ") or [
        Message(f"🕰️ {prefix} {format_roll_timing(game)}")
    ]


def _render_order_request(game: GameView, owners: Sequence[str], prefix: str = "") -> list[Message]:
    deadline_text = f"due by {format_timestamp(game.deadline)}" if game.deadline else "wanted"
    messages = render_mentions(
        owners,
        f"{prefix}Your orders for round {game.battle.round + 1} are {deadline_text}.{_format_thread_hint(game)}",
        game,
    )
    return [replace(message, expires_at=game.deadline) for message in messages]


def render_roll_request(game: GameView) -> list[Message]:
    paused_text = " The clock is not running." if game.wait_status.stop_reason else ""
    return render_gm_notification(game, f"Everyone is ready for round {game.battle.round + 1}.{paused_text}")


def render_direct_message(game: GameView, text: str) -> Message:
    """Render `text` under a heading that identifies the battle and its channel."""
    return Message(f"⚔️ {format_bold(game.name)}, in <#{game.channel_id}>\n{text}{_format_thread_hint(game)}")


def _format_thread_hint(game: GameView) -> str:
    """Return a line of small print to append, or "" outside a thread. Discord archives a thread that is idle."""
    return f"\n-# {ARCHIVED_THREAD_HINT}" if game.is_in_thread else ""


def render_reserve_reminder(game: GameView, *, hidden: bool, is_single_player: bool) -> Message:
    """Ask an owner to order a hidden or arriving unit.

    The message names no unit, because it cannot be recalled if the GM assigned the wrong owner.
    """
    round = game.battle.round + 1
    prefix = (
        f"A hidden unit of yours has no order for round {round}. If you want it to act, press"
        if hidden
        else f"A unit of yours arrives in round {round}, and has no order. Press"
    )
    if is_single_player:  # no other player can cause the round to roll
        return render_direct_message(game, f"{prefix} **Orders** there to give it one.")
    return render_direct_message(
        game,
        f"{prefix} **Orders** there and order it now, before any other unit. "
        f"The round does not wait for it, as that would betray it. {format_roll_timing(game)}",
    )


def format_reply_instructions(game: GameView) -> str:
    deadline_text = f", until {format_timestamp(game.deadline)}" if game.deadline else ""
    return (
        f"Round {game.battle.round + 1} waits for you{deadline_text}. "
        "Press **Orders**, change what you like, then **Done**."
    )


def render_reply_reminder(game: GameView) -> Message:
    return render_direct_message(game, f"The GM has replied to your note. {format_reply_instructions(game)}")
