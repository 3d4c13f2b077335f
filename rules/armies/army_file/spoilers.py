"""Finds the lines or rows of an army that are inside a Discord spoiler or a comment, which may span any number."""

import re
from dataclasses import dataclass

from rules.armies.secrecy_marks import SPOILER_DELIMITERS

_DELIMITER_PATTERN = re.compile(r"(\|\||<!--|-->|%%)")


@dataclass(slots=True)
class SpoilerScanner:
    """Removes spoiler delimiters from consecutive rows, and records which rows they enclose."""

    closing_delimiter: str | None = None  # set while a spoiler is open

    def scan_row(self, cells: list[str]) -> tuple[list[str], bool]:
        """Return `cells` without delimiters, and whether any of their text is inside a spoiler."""
        scanned_cells = [self._scan_cell(cell) for cell in cells]
        return [text for text, _ in scanned_cells], any(is_enclosed for _, is_enclosed in scanned_cells)

    def _scan_cell(self, cell: str) -> tuple[str, bool]:
        pieces: list[str] = []
        is_enclosed = False
        for piece in filter(None, _DELIMITER_PATTERN.split(cell)):
            if piece == self.closing_delimiter:
                self.closing_delimiter = None
            elif piece in SPOILER_DELIMITERS and not self.closing_delimiter:
                self.closing_delimiter = SPOILER_DELIMITERS[piece]
                if pieces and pieces[-1].rstrip()[-1:].isalpha():  # The comma keeps a note out of the name.
                    pieces[-1] = f"{pieces[-1].rstrip()}, "
            else:
                pieces.append(piece)
                is_enclosed |= bool(self.closing_delimiter and piece.strip())
        return "".join(pieces), is_enclosed
