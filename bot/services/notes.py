"""Writing, reading and replying to players' notes."""

from contextlib import suppress
from dataclasses import replace

from bot.game import notes
from bot.game.notes import Note
from bot.game.state import Game
from bot.game.views import GameView
from bot.message import Message, Modal
from bot.render.formatting import format_mentions
from bot.render.notes import (
    ReplyOutcome,
    build_reply_modal,
    format_reply_confirmation,
    paginate_notes,
    render_note_notification,
    render_notes_inbox,
    render_reply_notification,
    render_secret_note_notification,
)
from bot.services.game_manager import UnitOfWork
from bot.services.request_context import RequestContext
from rules.errors import UserError
from rules.model.events import UnitRef
from rules.model.unit import Unit

READ_GRACE_SECONDS = 300  # minimum delay from reading a note to an early roll
REPLY_GRACE_SECONDS = 900  # minimum delay from opening the reply form to an early roll


def add_player_note(
    request: RequestContext, work: UnitOfWork, unit: Unit, text: str, *, is_secret: bool = False
) -> None:
    """Add the caller's note about `unit`, and notify the GMs unless a similar unread note has already done so.

    If `is_secret` is true, the GMs get a direct message and the round does not wait.
    """
    game, round = work.game, work.game.battle.round + 1
    if unit.owner and unit.owner not in request.owners:
        raise UserError(f"A note goes from {unit.name}'s owner to the GM. To answer one, press Notes under /gm status.")
    unread_notes = [note for note in game.notes if note.round == round and not note.is_read]
    note = notes.add_note(game.notes, round, UnitRef.from_unit(unit), text, request.mention, request.display_name)
    note.is_read = request.user_id in game.gm_ids
    # A public ping from an author with no unit on the field would reveal that such a player exists.
    note.owners = tuple(owner for owner in game.active_owners if owner in request.owners and not is_secret)
    note.blocks_round = bool(note.owners)
    if note.is_read or any(other.blocks_round == note.blocks_round for other in unread_notes):
        return
    if note.blocks_round:
        work.enqueue_messages(render_note_notification(work.build_public_view()))
    else:
        work.enqueue_direct_message(
            format_mentions(game.gm_ids), render_secret_note_notification(work.build_public_view())
        )


def claim_unseen_replies(request: RequestContext, game: Game) -> list[Note]:
    """Return the caller's notes that have an unseen reply, and mark those replies as seen in `game`."""
    answered_notes = [note for note in game.notes if note.has_unseen_reply and note.author_mention == request.mention]
    for note in answered_notes:
        note.has_unseen_reply = False
    return answered_notes


async def show_note_inbox(request: RequestContext, page: int | None = None) -> Message:
    """Show `page` of the notes to a GM. It defaults to the first page with an unread note."""
    game = await request.load_game(require_gm=True)
    unread_pages = (
        number for number, page_notes in enumerate(paginate_notes(game.notes), 1) if not _are_all_read(page_notes)
    )
    page = page or next(unread_pages, 1)
    return render_notes_inbox(await mark_page_read_and_build_view(request, game, page), page)


async def mark_page_read_and_build_view(request: RequestContext, game: Game, page: int = 1) -> GameView:
    """Mark the notes on `page` as read if the caller is a GM, and return a view in which they are still unread."""
    if not request.get_viewer(game).is_gm or game.is_ended or _are_all_read(_get_page_notes(game, page)):
        return request.build_view(game, with_warnings=True)
    async with request.edit_game() as work:
        game = work.game
        previous_notes = tuple(map(Note.copy, game.notes))
        for note in _get_page_notes(game, page):
            _mark_note_read(work, note)
    return replace(request.build_view(game, with_warnings=True), notes=previous_notes)


async def open_reply_form(request: RequestContext, note_number: int) -> Modal:
    """Return the reply modal. The roll is delayed only once it is open, as a modal cannot follow a deferral."""

    async def delay_roll() -> None:
        with suppress(UserError):  # the battle or the note has changed since
            async with request.edit_game(allow_ended=True) as work:
                note = _get_note(work.game, note_number)
                if note.round > work.game.battle.round:
                    _delay_auto_roll(work, note, REPLY_GRACE_SECONDS)

    game = await request.load_game(require_gm=True)
    modal = build_reply_modal(request.build_view(game), _get_note(game, note_number))
    request.responder.add_follow_up(delay_roll)
    return modal


async def submit_reply(request: RequestContext, note_number: int, text: str) -> Message:
    """Send `text` to the note's author by direct message, because a channel ping would identify them."""
    async with request.edit_game(allow_ended=True) as work:
        note = _get_note(work.game, note_number)
        _mark_note_read(work, note)
        note.add_reply(text)
        outcome = _wait_for_author(work, note)
        work.enqueue_direct_message(
            [note.author_mention] if note.author_mention else [],
            render_reply_notification(work.build_public_view(), note, outcome),
        )
    page = next(
        page_number for page_number, page_notes in enumerate(paginate_notes(work.game.notes), 1) if note in page_notes
    )
    inbox_message = render_notes_inbox(await mark_page_read_and_build_view(request, work.game, page), page)
    return replace(inbox_message, text=f"{format_reply_confirmation(note, outcome)}\n{inbox_message.text}")


def _wait_for_author(work: UnitOfWork, note: Note) -> ReplyOutcome:
    """Make the round wait for the author of `note` to act on the reply, where possible, and return the outcome."""
    game, readiness = work.game, work.game.readiness
    if game.is_ended or note.round <= game.battle.round:
        return "late"
    if note.blocks_round:
        readiness.earliest_roll_time = work.now + READ_GRACE_SECONDS
    owners = [owner for owner in note.owners if owner in game.active_owners]
    readiness.owners_with_replies = list(dict.fromkeys(readiness.owners_with_replies + owners))
    if game.orders_locked and not any(map(game.can_give_orders, owners)):
        return "locked"
    if not owners:
        return "unawaited"
    readiness.gm_notified = False
    return "awaited"


def _delay_auto_roll(work: UnitOfWork, note: Note, seconds: int) -> None:
    """Prevent an early roll for the next `seconds` if `note` blocks the round."""
    if note.blocks_round:
        work.game.readiness.earliest_roll_time = max(work.game.readiness.earliest_roll_time, work.now + seconds)


def _mark_note_read(work: UnitOfWork, note: Note) -> None:
    if not note.is_read:
        _delay_auto_roll(work, note, READ_GRACE_SECONDS)
    note.is_read = True


def _are_all_read(page_notes: list[Note]) -> bool:
    return all(note.is_read for note in page_notes)


def _get_page_notes(game: Game, page: int) -> list[Note]:
    pages = paginate_notes(game.notes)
    return pages[min(page, len(pages)) - 1]


def _get_note(game: Game, note_number: int) -> Note:
    note = next((note for note in game.notes if note.number == note_number), None)
    if note is None:
        raise UserError("That note is too old to answer.")
    return note
