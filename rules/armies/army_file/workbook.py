"""Reads the cells of an xlsx or ods file, after validating its uncompressed size and cell count."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from xml.etree import ElementTree

lazy from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from rules.armies.army_file.workbook_annotations import SheetAnnotations, get_repeat_count, read_annotations
from rules.errors import UserError
from rules.model import limits

MAX_UNCOMPRESSED_BYTES = 10_000_000
MAX_COLUMNS = 200
_TOO_LARGE_MESSAGE = (
    f"A workbook may have {limits.MAX_FILE_ROWS:,} rows and {MAX_COLUMNS} columns at most, "
    "and this one has cells beyond."
)
_UNREADABLE_MESSAGE = "I cannot read that as a workbook. Save it again as xlsx, ods or CSV."
_ERROR_CELL_SUBSTITUTIONS = (
    (re.compile(rb'(<(?:\w{1,9}:)?c [^<>]{0,200}?)\bt="e"'), rb'\1t="str"'),  # xlsx
    (re.compile(rb"<office:annotation[ >](?:(?!<office:annotation[ >]).)*?</office:annotation>", re.DOTALL), b""),
    (re.compile(rb' office:string-value="" calcext:value-type="error"'), b""),  # ods
    # A generated formula that has no cached value.
    (
        re.compile(rb'(<c r="\w{1,12}")(?: s="\d{1,9}")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'),
        rb'\1 t="str"><v>#N/A</v></c>',
    ),
)


@dataclass(frozen=True, slots=True)
class Worksheet:
    name: str
    table: list[list[str]]
    annotations: SheetAnnotations


def read_visible_worksheets(data: bytes) -> list[Worksheet]:
    """Return the worksheets that are not hidden. Raise UserError if `data` is corrupt or too large."""
    try:
        _validate_workbook_size(data)
        workbook = CalamineWorkbook.from_filelike(_convert_error_cells_to_text(data))
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            annotations = read_annotations(archive)
        return [
            Worksheet(sheet.name, _read_table(workbook, sheet.name), annotations[sheet.name])
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        EOFError,
        KeyError,
        ValueError,
        RuntimeError,
        OSError,
    ):
        raise UserError(_UNREADABLE_MESSAGE) from None


def _read_table(workbook: CalamineWorkbook, sheet_name: str) -> list[list[str]]:
    rows = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False).to_python(skip_empty_area=False)
    return [[_format_cell(cell) for cell in row] for row in rows]


def _convert_error_cells_to_text(data: bytes) -> io.BytesIO:
    """Return a copy of the workbook with error cells stored as text.

    Calamine reads them as blanks, which would get default values. It also takes an ods comment for the cell's text.
    """
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(buffer, "w") as output_archive:
        for name in dict.fromkeys(archive.namelist()):
            content = archive.read(name)
            for pattern, replacement in _ERROR_CELL_SUBSTITUTIONS:
                content = pattern.sub(replacement, content)
            output_archive.writestr(name, content)
    return io.BytesIO(buffer.getvalue())


def _format_cell(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _validate_workbook_size(data: bytes) -> None:
    """Raise UserError if the workbook exceeds the size limits.

    Calamine allocates every cell up to the last non-empty row and column.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNCOMPRESSED_BYTES:
            raise UserError(
                f"That workbook unpacks to more than {MAX_UNCOMPRESSED_BYTES // 1_000_000} MB. Save just the army."
            )
        if not {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
            raise UserError(_UNREADABLE_MESSAGE)
        cell_count = 0
        for member in archive.infolist():
            content = archive.read(member)  # Raises if the declared size is wrong.
            if b"sheetData" in content:
                cell_count += _count_xlsx_cells(ElementTree.fromstring(content))
            elif member.filename == "content.xml":
                cell_count += sum(map(_count_ods_cells, ElementTree.fromstring(content).iterfind(".//{*}table")))
        if cell_count > 5 * limits.MAX_FILE_ROWS * MAX_COLUMNS:
            raise UserError("That workbook has too many cells over all its sheets. Save just the army.")


def _compute_bounded_cell_count(row_count: int, column_count: int) -> int:
    """Return `row_count` times `column_count`. Raise UserError if either exceeds its limit."""
    if row_count > limits.MAX_FILE_ROWS or column_count > MAX_COLUMNS:
        raise UserError(_TOO_LARGE_MESSAGE)
    return row_count * column_count


def _count_xlsx_cells(worksheet: ElementTree.Element) -> int:
    """Return the number of cells from A1 to the last non-empty row and column."""
    row_count = column_count = row_number = 0
    for row in worksheet.iterfind(".//{*}row"):
        row_number, column_number = int(row.get("r", row_number + 1)), 0
        for cell in row:
            reference = re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", "").upper())
            column_number = (
                sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reference[1][:4][::-1]))
                if reference
                else column_number + 1
            )
            if len(cell):
                row_count, column_count = (
                    max(row_count, int(reference[2]) if reference else row_number),
                    max(column_count, column_number),
                )
    return _compute_bounded_cell_count(row_count, column_count)


def _count_ods_cells(table: ElementTree.Element) -> int:
    """Return the number of cells from A1 to the last non-empty row and column."""
    row_count = column_count = row_number = 0
    for row in table.iterfind(".//{*}table-row"):
        row_number, column_number = row_number + get_repeat_count(row), 0
        for cell in row:
            column_number += get_repeat_count(cell)
            if len(cell) or any("value" in key or "formula" in key for key in cell.attrib):
                row_count, column_count = row_number, max(column_count, column_number)
    return _compute_bounded_cell_count(row_count, column_count)
