"""The ways in which an army reaches `army_import`: a file, the import form, and a posted message."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from bot.message import ComponentAction, ComponentId, Message, Modal
from bot.render.formatting import format_bold
from bot.render.import_forms import build_import_form, build_source_attachment
from bot.services.army_import import import_content
from bot.services.request_context import FormRejectedError, RequestContext
from bot.services.uploads import Upload
from rules.errors import UserError
from rules.model import name_matching

# In order of preference. An export has both a scenario and a CSV, and the scenario holds more.
_ARMY_FILE_SUFFIXES = (".toml", ".csv", ".tsv", ".xlsx", ".ods", ".md", ".txt")


async def open_import_form(request: RequestContext, side: str | None) -> Modal:
    game = await request.load_game(require_gm=True, allow_ended=False)
    argument = name_matching.sanitize_text("A side's name", side) if side else ""
    return build_import_form(ComponentId(ComponentAction.SUBMIT_ARMY_IMPORT, game.id, argument=argument))


async def submit_import_form(request: RequestContext, text: str, upload: Upload | None, side: str) -> Message:
    """Import either `text` or `upload`. On failure, raise `FormRejectedError` with any `text` attached."""
    if not text.strip():
        if not upload:
            raise UserError("The form was empty. Paste an army or upload a file.")
        return await import_upload(request, upload, side)
    try:
        if upload:
            raise UserError("The form had both a paste and a file, so nothing was added. Import one at a time.")
        return await import_content(request, text, side)
    except UserError as error:
        raise FormRejectedError(error, build_source_attachment(text)) from error


async def import_upload(request: RequestContext, upload: Upload, side: str | None) -> Message:
    await request.load_game(require_gm=True, allow_ended=False)
    return await import_content(request, await upload.read_content(), side)


async def import_message(request: RequestContext, text: str, uploads: Sequence[Upload]) -> Message:
    """Open a review of a posted message: of its army file if `uploads` has one, and otherwise of its `text`.

    The review is unconditional, because the message may be another user's, and one click must not make it public.
    """
    await request.load_game(require_gm=True, allow_ended=False)
    army_files = [
        upload
        for suffix in _ARMY_FILE_SUFFIXES
        for upload in uploads
        if PurePosixPath(upload.filename).suffix.lower() == suffix
    ]
    if army_files:
        review = await import_content(request, await army_files[0].read_content(), None, always_review=True)
        if len(uploads) > 1 or text.strip():
            request.responder.add_private_notice(f"Of that message I read only {format_bold(army_files[0].filename)}.")
        return review
    if not text.strip():
        raise UserError(f"That message has no text, and no file that ends in {', '.join(_ARMY_FILE_SUFFIXES)}.")
    return await import_content(request, text, None, always_review=True)
