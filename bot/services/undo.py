"""The undo and redo commands."""

from functools import partial

from bot.game import undo
from bot.game.order_changes import OrderChange, diff_orders_across_round, diff_reserve_groups
from bot.game.state import Game
from bot.message import Message, OutboxMessage
from bot.render import buttons, report_messages
from bot.render.formatting import escape_markdown
from bot.render.report_messages import (
    REDONE_NOTICE,
    RESEEDED_NOTICE,
    SUPERSEDED_NOTICE,
    UNDONE_NOTICE,
    format_round_redone,
    format_round_undone,
)
from bot.render.wait_status import format_timer_status, format_wait_status, render_mentions
from bot.services import battle
from bot.services.game_manager import UnitOfWork
from bot.services.request_context import RequestContext
from bot.storage import history, outbox, quota
from bot.storage.history import UndoStep
from rules.errors import UserError


async def undo_step(request: RequestContext, title: str | None, *, fresh_dice: bool) -> Message:
    """Undo the last step of the battle named `title`, or of the caller's latest. `fresh_dice` also reseeds the dice."""
    battle_id = await (request.find_battle_id(title) if title else request.find_last_gm_battle_id())
    async with request.edit_game(allow_ended=True, reopen_battle_id=battle_id) as work:
        previous_game = work.game
        step, dropped_orders = await _restore_snapshot(request, work, is_redo=False)
        game = work.game
        if fresh_dice:
            undo.reseed_and_unlock(game, battle.generate_seed())
        announcement = (
            format_round_undone(work.build_public_view(), step.label) if step.kind == "round" else UNDONE_NOTICE
        )
        # Pending owners get a separate ping when the work is committed.
        owners_to_ping = [
            owner
            for owner in dict.fromkeys(game.present_owners + previous_game.present_owners)
            if owner not in game.pending_owners
        ]
        await _announce_step(request, work, step, announcement, report_messages.VOID_NOTICE, owners_to_ping)
        if fresh_dice:
            work.enqueue_messages(Message(RESEEDED_NOTICE))
        gm_message = request.notify_affected_owners(work, dropped_orders)
    if gm_message:
        request.add_follow_up_message(gm_message)
    text = f"Took back {escape_markdown(step.label)}. `/gm redo` restores it."
    if previous_game.orders_locked and step.kind == "round" and not fresh_dice:
        text += " Players have seen the later rounds' dice too; to change those, redo and undo with `fresh_dice`."
    return _render_response(request, game, step, text)


async def redo_step(request: RequestContext) -> Message:
    async with request.edit_game(allow_ended=True) as work:
        previous_game = work.game
        step, dropped_orders = await _restore_snapshot(request, work, is_redo=True)
        announcement = (
            format_round_redone(work.build_public_view(), step.label) if step.kind == "round" else REDONE_NOTICE
        )
        owners_to_ping = list(dict.fromkeys(work.game.present_owners + previous_game.present_owners))
        await _announce_step(request, work, step, announcement, report_messages.RESTORED_NOTICE, owners_to_ping)
        gm_message = request.notify_affected_owners(work, dropped_orders)
    if gm_message:
        request.add_follow_up_message(gm_message)
    return _render_response(request, work.game, step, f"Restored {escape_markdown(step.label)}.")


def _render_response(request: RequestContext, game: Game, step: UndoStep, text: str) -> Message:
    """Return `text`, with the timer status if the undo or redo could have started or stopped a countdown."""
    if step.kind != "clock" and not game.clock.is_automatic:
        return Message(text)
    game_view = request.build_view(game)
    status_lines = [format_timer_status(game_view)] if step.kind == "clock" else format_wait_status(game_view)
    return Message("\n".join([text, *status_lines]), buttons=buttons.build_gm_buttons(game_view))


async def _restore_snapshot(
    request: RequestContext, work: UnitOfWork, *, is_redo: bool
) -> tuple[UndoStep, list[OrderChange]]:
    """Replace the game of `work` with the next undo or redo snapshot. Return the step and the orders that it drops."""
    database, current = request.games.database, work.game
    step = await history.load_next_step(database, current.id, redo=is_redo)
    if step is None:
        if not is_redo and await history.is_undo_history_trimmed(database, current.id):
            raise UserError(f"Older steps were dropped to keep this battle's history within {quota.MAX_BATTLE_MB} MB.")
        raise UserError(f"There is nothing to {'redo' if is_redo else 'undo'}.")
    restored = work.game = request.games.cache.get_or_decode(step.game_state)
    dropped_orders = diff_orders_across_round(current, restored) if step.kind == "round" else []
    if step.kind == "round":
        undo.restore_across_round(restored, current, work.now, is_undo=not is_redo)
    else:
        undo.restore_within_turn(restored, current, work.now, restore_timer=step.kind == "clock")
    undo.copy_permanent_state(restored, current)
    if step.kind != "round":
        dropped_orders = diff_reserve_groups(current, restored)
    request.audit_writer.record_order_changes(work, current.battle)
    assert work.previous_state is not None
    work.extra_write = partial(
        history.set_step_undone,
        battle_id=restored.id,
        number=step.number,
        game_state=work.previous_state,
        undone=not is_redo,
    )
    return step, dropped_orders


async def _announce_step(
    request: RequestContext,
    work: UnitOfWork,
    step: UndoStep,
    announcement: str,
    annotation: str,
    owners_to_ping: list[str],
) -> None:
    """Post `announcement` and add `annotation` to the messages of `step`, unless the step was never announced.

    A round step also pings `owners_to_ping`.
    """
    if not await outbox.has_step_messages(request.games.database, work.game.id, step.number):
        return
    work.message_step_number = outbox.get_notice_step_number(step.number)
    work.outbox_messages.append(OutboxMessage(Message(SUPERSEDED_NOTICE), annotates_step=work.message_step_number))
    game_view = work.build_public_view()
    if step.kind == "round":
        work.enqueue_messages(
            *render_mentions(owners_to_ping, announcement, game_view)
            or [Message(announcement, buttons=buttons.build_turn_buttons(game_view, include_keep_orders=True))]
        )
    else:
        work.enqueue_messages(
            Message(announcement + (f"\n🕰️ {format_timer_status(game_view)}" if step.kind == "clock" else ""))
        )
    work.outbox_messages.append(OutboxMessage(Message(annotation), annotates_step=step.number))
