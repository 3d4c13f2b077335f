"""Notes to the GM, and the replies to them."""

from collections.abc import Iterable
from typing import Literal

from bot.game.notes import Note
from bot.game.views import GameView
from bot.message import Button, ComponentAction, ComponentId, Embed, Message, Modal, SelectMenu, SelectOption
from bot.render import buttons
from bot.render.formatting import escape_markdown, format_bold, format_mentions
from bot.render.pagination import get_utf16_length
from bot.render.wait_status import (
    format_reply_instructions,
    format_roll_timing,
    format_wait_status,
    render_direct_message,
)
from rules.fog.battle_view import UnitView
from rules.model import limits

MAX_NOTES_PAGE_LENGTH = 3_000  # the first page also appears in the status message
MAX_NOTES_PER_PAGE = 25  # Discord's limit for a select menu

ReplyOutcome = Literal["awaited", "unawaited", "locked", "late"]  # whether a note's author can act on the reply


def format_note(note: Note, *, for_gm: bool) -> str:
    author = f" ({escape_markdown(note.author_name)})" if note.author_name and for_gm else ""
    icon = ("🆕" if for_gm else "📨") if not note.is_read else "📝"
    lines = [f"{icon} Round {note.round}, {format_bold(note.unit.name)}{author}: “{escape_markdown(note.text)}”"]
    return "\n".join(lines + [f"↳ **The GM replies:** “{escape_markdown(reply)}”" for reply in note.replies])


def paginate_notes(notes: Iterable[Note]) -> list[list[Note]]:
    """Split `notes` into pages, latest first. A note is never split, because showing its page marks it as read."""
    pages: list[list[Note]] = [[]]
    page_length = 0
    for note in reversed(list(notes)):
        note_length = get_utf16_length(format_note(note, for_gm=True)) + 1
        if pages[-1] and (page_length + note_length > MAX_NOTES_PAGE_LENGTH or len(pages[-1]) == MAX_NOTES_PER_PAGE):
            pages.append([])
            page_length = 0
        pages[-1].append(note)
        page_length += note_length
    return pages


def format_notes(notes: Iterable[Note], *, for_gm: bool) -> str:
    return "\n".join(format_note(note, for_gm=for_gm) for note in notes)


def render_notes_inbox(game: GameView, page: int) -> Message:
    """Render one page of notes for the GM, with a menu for replying to them."""
    pages = paginate_notes(game.notes)
    page = min(page, len(pages))
    notes = pages[page - 1]
    options = tuple(
        SelectOption(f"{note.unit.name}, round {note.round}", str(note.number), note.text[:48])
        for note in notes
        if note.author_mention
    )
    page_buttons = tuple(
        Button(label, ComponentId(ComponentAction.SHOW_NOTES, game.id, argument=str(target_page)))
        for label, target_page in (("◀ Later", page - 1), ("Earlier ▶", page + 1))
        if 1 <= target_page <= len(pages)
    )
    return Message(
        "\n".join(format_wait_status(game)),
        Embed(
            "Notes",
            format_notes(notes, for_gm=True) or "None yet.",
            footer=f"Page {page} of {len(pages)}" if page_buttons else "",
        ),
        buttons=page_buttons + buttons.build_gm_buttons(game),
        menus=(SelectMenu("Reply in private to…", ComponentId(ComponentAction.OPEN_REPLY_FORM, game.id), options),)
        if options
        else (),
    )


def build_note_modal(game: GameView, unit: UnitView) -> Modal:
    """Build the note modal. It has no turn serial, so a note submitted after the roll applies to the next round."""
    placeholder = "We light the pitch if they reach the gate."
    return Modal.from_single_input(
        "Note to the GM",
        ComponentId(ComponentAction.SUBMIT_NOTE, game.id, argument=unit.id),
        "Only the GM reads this",
        placeholder,
        limits.MAX_NOTE_LENGTH,
    )


def build_reply_modal(game: GameView, note: Note) -> Modal:
    component_id = ComponentId(ComponentAction.SUBMIT_REPLY, game.id, argument=str(note.number))
    return Modal.from_single_input(
        "Reply in private", component_id, "Only the note's writer reads this", note.text[:48], limits.MAX_NOTE_LENGTH
    )


def render_note_notification(game: GameView) -> Message:
    gm_mentions = format_mentions(game.gm_ids)
    return Message(
        f"{' '.join(gm_mentions)} 📝 There is a note for you.",
        allowed_mentions=gm_mentions,
        buttons=(buttons.build_notes_button(game),),
    )


def render_secret_note_notification(game: GameView) -> Message:
    return render_direct_message(
        game, "📝 There is a note for you: see `/gm status` there. The round does not wait for this one."
    )


def render_reply_notification(game: GameView, note: Note, outcome: ReplyOutcome) -> Message:
    outcome_texts = {
        "awaited": format_reply_instructions(game),
        "unawaited": f"To act on it, press **Orders** there now. {format_roll_timing(game)}",
        "locked": "Orders are locked, as the round was taken back. The GM can change one for you.",
        "late": f"It came too late to change your orders for round {note.round}.",
    }
    return render_direct_message(game, f"{format_note(note, for_gm=False)}\n{outcome_texts[outcome]}")


def format_reply_confirmation(note: Note, outcome: ReplyOutcome) -> str:
    outcome_texts = {
        "awaited": "The round waits for them to press **Done**, but not past its deadline.",
        "unawaited": "They have no unit on the field, so the round does not wait for them.",
        "locked": "Their orders are locked, so change one for them if need be.",
        "late": f"⚠️ It came too late to change their orders for round {note.round}, and they are told so.",
    }
    return f"Your reply goes by direct message, and is shown with their orders. {outcome_texts[outcome]}"
