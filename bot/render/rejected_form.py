"""Returns the input of a rejected modal to its author, because Discord discards it on submission.

The error message itself holds the input, so that its button can reopen the modal without any stored state.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from bot.message import WARNING_COLOUR, Attachment, Button, ComponentAction, ComponentId, Embed, Message, Modal
from bot.render.pagination import get_utf16_length

MAX_INLINE_LENGTH = 3_800  # an embed's description is limited to 4,096
_INPUT_PATTERN = re.compile(r"^(\w+):\n```\n(.*?)\n```", re.MULTILINE | re.DOTALL)


def add_form_input(error_message: Message, form_id: ComponentId, values: Mapping[str, str]) -> Message:
    """Return `error_message` with the submitted `values` and a button that reopens the modal `form_id`.

    Values that do not fit in code blocks are attached as a file instead.
    """
    text = "\n".join(f"{name}:\n```\n{value}\n```" for name, value in values.items())
    has_fence = any("```" in value for value in values.values())
    if error_message.embed or has_fence or get_utf16_length(text) > MAX_INLINE_LENGTH:
        content = "\n".join(f"{name}:\n{value}\n" for name, value in values.items())
        return replace(error_message, attachment=Attachment("form.txt", content.encode()))
    reopen_id = replace(form_id, action=ComponentAction.REOPEN_FORM, argument=f"{form_id.action}.{form_id.argument}")
    return replace(
        error_message,
        embed=Embed("What you typed", text, WARNING_COLOUR),
        buttons=(Button("Edit and try again", reopen_id, "primary"),),
    )


def fill_form(modal: Modal, embed_text: str) -> Modal:
    """Return `modal` with the values that `add_form_input` wrote to `embed_text`."""
    values = dict(_INPUT_PATTERN.findall(embed_text.replace("\n\u200b\n", "\n\n")))
    return replace(
        modal,
        inputs=tuple(
            replace(text_input, default=values.get(text_input.name, text_input.default)) for text_input in modal.inputs
        ),
    )
