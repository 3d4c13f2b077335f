"""Splits text to fit Discord's length limits."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.message import NEUTRAL_COLOUR, Attachment, Button, ComponentId, Embed, Message

MAX_PAGE_LENGTH = 3_900  # an embed's description is limited to 4,096


def get_utf16_length(text: str) -> int:
    """Return the length of `text` in UTF-16 code units, as Discord's clients count it."""
    return len(text.encode("utf-16-le")) // 2


def paginate_blocks(blocks: Iterable[str], separator: str = "\n", max_length: int = MAX_PAGE_LENGTH) -> list[str]:
    """Join `blocks` into as few pages as possible, splitting a block only if it exceeds `max_length`."""
    pages: list[list[str]] = [[]]
    page_length = 0
    for block in blocks:
        for piece in [block] if get_utf16_length(block) <= max_length else _split_block(block, max_length):
            piece_length = get_utf16_length(piece) + len(separator)
            if page_length + piece_length > max_length + len(separator):
                pages.append([])
                page_length = 0
            pages[-1].append(piece)
            page_length += piece_length
    return [separator.join(page).strip("\n") for page in pages]


def _split_block(block: str, max_length: int) -> list[str]:
    if "\n" in block:
        return paginate_blocks(block.split("\n"), max_length=max_length)
    return [block[start : start + max_length // 2] for start in range(0, len(block), max_length // 2)]


def join_paragraphs(*groups: Sequence[str]) -> list[str]:
    """Concatenate the non-empty `groups` of lines, with an empty line between them."""
    return [line for group in groups if group for line in ("", *group)][1:]


def render_all_pages(
    title: str, blocks: Iterable[str], colour: int = NEUTRAL_COLOUR, separator: str = "\n"
) -> list[Message]:
    """Render `blocks` as one message per page."""
    page_texts = paginate_blocks(blocks, separator)
    return [
        Message(embed=Embed(title + (f" ({number} of {len(page_texts)})" if len(page_texts) > 1 else ""), text, colour))
        for number, text in enumerate(page_texts, 1)
    ]


def render_page(
    title: str, blocks: Iterable[str], page: int, page_component_id: ComponentId, colour: int = NEUTRAL_COLOUR
) -> Message:
    """Render page `page` (1-based) of `blocks`. Its buttons append a page number to `page_component_id.argument`."""
    page_texts = paginate_blocks(blocks, "\n\n")
    page = min(page, len(page_texts))
    buttons = tuple(
        Button(label, replace(page_component_id, argument=f"{page_component_id.argument}.{target_page}"))
        for label, target_page in (("◀ Back", page - 1), ("More ▶", page + 1))
        if 1 <= target_page <= len(page_texts)
    )
    return Message(
        embed=Embed(title, page_texts[page - 1], colour, (f"Page {page} of {len(page_texts)}" if buttons else "")),
        buttons=buttons,
    )


def render_single_message(title: str, lines: list[str], colour: int = NEUTRAL_COLOUR) -> Message:
    """Render `lines` as one message. If they exceed a page, show the first page and attach the full text."""
    page_texts = paginate_blocks(lines)
    if len(page_texts) == 1:
        return Message(embed=Embed(title, page_texts[0], colour))
    attachment = Attachment("in-full.md", "\n".join(lines).encode())
    return Message(
        embed=Embed(title, page_texts[0], colour, "There is more: the attached file has all of it."),
        attachment=attachment,
    )
