"""Reads what calamine omits from an xlsx or ods file: hidden rows, hidden columns and comments."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rules.model import limits


@dataclass(slots=True)
class SheetAnnotations:
    hidden_row_numbers: set[int] = field(default_factory=set)
    has_hidden_columns: bool = False
    comments_by_row: dict[int, list[str]] = field(default_factory=dict)


def read_annotations(archive: zipfile.ZipFile) -> dict[str, SheetAnnotations]:
    """Return the annotations of each worksheet in `archive`, by name."""
    if "xl/workbook.xml" not in archive.namelist():
        tables = _read_xml(archive, "content.xml").iterfind(".//{*}table")
        return {_get_attribute(table, "name"): _read_ods_table(table) for table in tables}
    paths = {relation.get("Id"): path for relation, path in _iter_relations(archive, "xl/workbook.xml")}
    return {
        sheet.get("name", ""): _read_xlsx_sheet(archive, paths[_get_attribute(sheet, "id")])
        for sheet in _read_xml(archive, "xl/workbook.xml").iterfind(".//{*}sheet")
    }


def get_repeat_count(element: Element) -> int:
    """Return the number of rows, columns or cells that the ods `element` represents."""
    return next((abs(int(value)) for key, value in element.items() if key.endswith("-repeated")), 1)


def _read_xlsx_sheet(archive: zipfile.ZipFile, path: str) -> SheetAnnotations:
    worksheet, row_number = _read_xml(archive, path), 0
    annotations = SheetAnnotations(has_hidden_columns=any(map(_is_hidden, worksheet.iterfind(".//{*}col"))))
    for row in worksheet.iterfind(".//{*}row"):
        row_number = int(row.get("r", row_number + 1))
        if _is_hidden(row):
            annotations.hidden_row_numbers.add(row_number)
    for relation, comments_path in _iter_relations(archive, path):
        if relation.get("Type", "").endswith("/comments"):
            for comment in _read_xml(archive, comments_path).iterfind(".//{*}comment"):
                row_number = int(re.sub(r"\D", "", comment.get("ref", "").partition(":")[0]))
                annotations.comments_by_row.setdefault(row_number, []).append("".join(comment.itertext()))
    return annotations


def _read_ods_table(table: Element) -> SheetAnnotations:
    annotations = SheetAnnotations(has_hidden_columns=any(map(_is_hidden, table.iterfind(".//{*}table-column"))))
    row_number = 1
    for row in table.iterfind(".//{*}table-row"):
        next_row_number = row_number + get_repeat_count(row)
        if _is_hidden(row):
            annotations.hidden_row_numbers.update(range(row_number, min(next_row_number, limits.MAX_FILE_ROWS + 1)))
        for comment in row.iterfind(".//{*}annotation"):
            text = " ".join("".join(paragraph.itertext()) for paragraph in comment.iterfind("{*}p"))
            annotations.comments_by_row.setdefault(row_number, []).append(text)
        row_number = next_row_number
    return annotations


def _is_hidden(element: Element) -> bool:
    """Return whether the row or column `element` is hidden, filtered out or of zero size."""
    return (
        element.get("hidden") in ("1", "true")
        or _get_attribute(element, "visibility") in ("collapse", "filter")
        or not float(element.get("ht") or element.get("width") or 1)
    )


def _iter_relations(archive: zipfile.ZipFile, path: str) -> Iterator[tuple[Element, str]]:
    """Yield each relationship of the xlsx part at `path`, with the path of its target."""
    directory, filename = posixpath.split(path)
    if (relations_path := f"{directory}/_rels/{filename}.rels") in archive.namelist():
        for relation in _read_xml(archive, relations_path):
            yield relation, posixpath.normpath(posixpath.join(directory, relation.get("Target", ""))).lstrip("/")


def _read_xml(archive: zipfile.ZipFile, path: str) -> Element:
    return ElementTree.fromstring(archive.read(path))


def _get_attribute(element: Element, local_name: str) -> str:
    """Return the attribute `local_name` of `element` in any namespace, or "" if it is absent."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == local_name), "")
