"""Players' notes to the GM, and the GM's replies. Undo and ownership changes do not affect them."""

from dataclasses import dataclass, fields
from operator import attrgetter

from rules.errors import UserError
from rules.model import limits, name_matching
from rules.model.events import UnitRef

MAX_STORED_NOTES = 200  # older notes remain in their round's log entry
MAX_NOTES_PER_ROUND = 20  # per author
MAX_REPLIES = 3


@dataclass(slots=True)
class Note:
    number: int
    round: int  # the upcoming round when the note was written
    unit: UnitRef
    text: str
    author_mention: str | None = None  # None in notes migrated from format 1
    author_name: str | None = None
    blocks_round: bool = False  # whether the round waits until a GM reads it; publicly visible
    owners: tuple[str, ...] = ()  # the active owners (user or role mentions) that matched the author
    is_read: bool = False
    replies: tuple[str, ...] = ()
    has_unseen_reply: bool = False
    is_ruling_request: bool = False  # generated from an order to cast an unmodelled spell

    def add_reply(self, text: str) -> None:
        if len(self.replies) >= MAX_REPLIES:
            raise UserError(f"A note takes {MAX_REPLIES} replies at most.")
        self.replies += (name_matching.sanitize_text("A reply", text, limits.MAX_NOTE_LENGTH),)
        self.has_unseen_reply = True

    def copy(self) -> Note:
        """Return a shallow copy. Every command copies all notes, and `dataclasses.replace` is five times slower."""
        return Note(*_get_field_values(self))


_get_field_values = attrgetter(*(field.name for field in fields(Note)))


def add_note(notes: list[Note], round: int, unit: UnitRef, text: str, author_mention: str, author_name: str) -> Note:
    """Append a note to `notes` and return it. Beyond `MAX_STORED_NOTES`, drop the oldest if its round is over."""
    if sum((note.round, note.author_mention) == (round, author_mention) for note in notes) >= MAX_NOTES_PER_ROUND:
        raise UserError(f"You can leave {MAX_NOTES_PER_ROUND} notes in a round at most.")
    number = notes[-1].number + 1 if notes else 1
    note = Note(
        number=number,
        round=round,
        unit=unit,
        text=name_matching.sanitize_text("A note", text, limits.MAX_NOTE_LENGTH),
        author_mention=author_mention,
        author_name=author_name,
    )
    notes.append(note)
    if len(notes) > MAX_STORED_NOTES and notes[0].round < round:
        del notes[0]
    return note
