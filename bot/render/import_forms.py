"""The modals of an army import, and the file in which its input is returned."""

from dataclasses import replace

from bot.message import TEXT_INPUT_NAME, Attachment, ComponentId, Modal, TextInput
from rules.armies.army_file import loader
from rules.model import limits
from rules.scenario.reader import find_scenario_text

MAX_FORM_LENGTH = 4_000
_TEXT_INPUT = TextInput(
    TEXT_INPUT_NAME,
    "One unit a line, or a pasted table",
    "Town:\n20 veterans\nRaiders:\nOrcs (6): AC 6; HD 1; Dmg 1d6; ML 8",
    MAX_FORM_LENGTH,
    is_multiline=True,
)


def build_import_form(component_id: ComponentId) -> Modal:
    """Return the empty form, which takes a paste or a file."""
    text_input = replace(_TEXT_INPUT, required=False)
    return Modal("Import an army", component_id, (text_input,), "Or a file: CSV, xlsx, ods, text or scenario")


def build_edit_text_form(component_id: ComponentId, text: str) -> Modal:
    return Modal("Import an army", component_id, (replace(_TEXT_INPUT, default=text),))


def build_side_form(component_id: ComponentId) -> Modal:
    text_input = TextInput(TEXT_INPUT_NAME, "The side for units that name none", "Raiders", limits.MAX_NAME_LENGTH)
    return Modal("Choose a side", component_id, (text_input,))


def build_source_attachment(content: str | bytes) -> Attachment:
    """Return the paste or file `content` under a name with which it opens in a suitable program."""
    data = content.encode() if isinstance(content, str) else content
    if find_scenario_text(content):
        return Attachment("scenario.toml", data)
    return Attachment(f"army.{'txt' if isinstance(content, str) else loader.guess_file_extension(data)}", data)
