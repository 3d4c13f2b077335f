"""Converts names to drawable labels and fits them to a width.

The bundled font covers Latin, Greek and Cyrillic, and system fonts are never used. Any other name is drawn as a
placeholder number or letter, and a key in the message text gives the full name for the client to render.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

from bot.render.formatting import replace_server_emoji
from bot.render.pagination import get_utf16_length

MAX_KEY_LENGTH = 1_600  # an embed's 6,000-character limit, less a full page of text
# Excludes combining marks, which need a shaping library that some hosts lack. The chart font also covers this set.
DRAWABLE_PATTERN = re.compile(
    "[ -~\xa1-\u02e9\u0386\u0388-\u038a\u038c\u038e-\u03a1\u03a3-\u03ce\u0400-\u0482\u048a-\u0525"
    "\u1e00-\u1efb\u2010-\u2027]*"
)
_EMOJI_CATEGORIES = ("So", "Sk", "Cf", "Me")  # Unicode general categories


class LabelMap:
    """Maps `names` to unique drawable labels.

    `make_placeholder` converts an index to a label for an undrawable name.
    """

    def __init__(self, names: Iterable[str], make_placeholder: Callable[[int], str]) -> None:
        stripped_names = {name: _strip_emoji(replace_server_emoji(name)) for name in names}
        label_counts = Counter(stripped_names.values())
        self._labels = {
            name: label
            for name, label in stripped_names.items()
            if label and DRAWABLE_PATTERN.fullmatch(label) and (label_counts[label] == 1 or label == name)
        }
        free_placeholders = (
            label
            for index in range(len(stripped_names))
            if (label := make_placeholder(index)) not in self._labels.values()
        )
        self._placeholders = dict(
            zip((name for name in stripped_names if name not in self._labels), free_placeholders, strict=False)
        )
        self.used_placeholders: dict[str, str] = {}  # placeholder -> name, filled by get_label

    def get_label(self, name: str) -> str:
        if name in self._labels:
            return self._labels[name]
        self.used_placeholders[self._placeholders[name]] = name
        return self._placeholders[name]


def _strip_emoji(name: str) -> str:
    if name.isascii():
        return name
    chars = (
        char for char in name if unicodedata.category(char) not in _EMOJI_CATEGORIES and char not in "\ufe0e\ufe0f"
    )
    return " ".join("".join(chars).split())


def format_label_key(*label_maps: LabelMap) -> str:
    """List each used placeholder with its name, truncating names only to fit `MAX_KEY_LENGTH`.

    Each name is wrapped in bidirectional isolates, so that it cannot reorder the line.
    """
    entries = [
        entry
        for label_map in label_maps
        for entry in sorted(label_map.used_placeholders.items(), key=lambda entry: (len(entry[0]), entry[0]))
    ]
    text = ""
    for max_name_length in range(max((len(name) for _, name in entries), default=0), 0, -1):
        text = " · ".join(
            f"{label}\xa0\u2068{name[:max_name_length]}{'…' * (len(name) > max_name_length)}\u2069"
            for label, name in entries
        )
        if get_utf16_length(text) <= MAX_KEY_LENGTH:
            break
    return text
