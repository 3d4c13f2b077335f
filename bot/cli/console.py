"""Prints the bot's Markdown on a terminal."""

import io
import re
import sys
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

_STYLES_BY_MARKER = {"**": "bold", "~~": "strike", "*": "italic"}
# rich's Markdown takes longer to import than a battle takes to resolve, and only three markers are needed.
_TOKEN_PATTERN = re.compile(r"\\.|\*\*|~~|\*|[^\\*~]+|.", re.DOTALL)


def create_console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy code page cannot encode the dice and bar characters
    return Console(highlight=False, markup=False, emoji=False)


def parse_markdown(lines: Iterable[str]) -> Text:
    """Join `lines` into rich text, applying bold, italic and strikethrough markers and removing escapes."""
    text = Text()
    active_styles: set[str] = set()
    for token in _TOKEN_PATTERN.findall(re.sub("[\u200b\u2068\u2069]", "", "\n".join(lines))):
        if token in _STYLES_BY_MARKER:
            active_styles ^= {_STYLES_BY_MARKER[token]}
        else:
            text.append(token.removeprefix("\\"), " ".join(active_styles))
    return text
