"""Excel workbooks, whose cells are read as they are shown."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from demur._utils.phrasing import count
from demur.data.context import Context, NoExamplesError
from demur.data.delimited import Row, has_text
from demur.data.examples import Example
from demur.data.sheets.workbook import workbook_examples
from demur.data.sources import Source, open_archive, read_entry
from demur.data.tables import cell_text
from demur.errors import DataError

MAX_CELLS = 20_000_000
"""The most cells, empty ones too, from A1 to a sheet's last value."""
_FILLED_CELL = re.compile(rb"""\br=["']([A-Za-z]{1,9})([0-9]{1,12})["'][^<>]{0,200}(?<!/)>""")


def read(source: Source, context: Context) -> Iterator[Example]:
    """Read the sheets that hold examples."""
    if not (sheets := read_sheets(source, context)):
        raise NoExamplesError(f"{source.name} is empty, but for any hidden sheets.")
    return iter(workbook_examples(sheets, source.name, context))


def read_sheets(source: Source, context: Context) -> dict[str, list[Row]]:
    """Give the filled rows of each visible sheet that has any."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content, sheets = _checked_copy(source), {}
    try:
        workbook = CalamineWorkbook.from_filelike(content)
        for about in workbook.sheets_metadata:
            sheet = workbook.get_sheet_by_name(about.name)
            table = enumerate(sheet.to_python(skip_empty_area=False), 1)
            filled = (row for row in table if any(cell != "" for cell in row[1]))
            rows = [(line, [cell_text(cell) for cell in cells]) for line, cells in filled]
            if not (rows := [row for row in rows if has_text(row[1])]):
                continue
            if about.visible != SheetVisibleEnum.Visible:
                size = count(len(rows), "row")
                context.notes.append(
                    f"{source.name}: passed over the hidden sheet {about.name} ({size})."
                )
                continue
            sheets[about.name] = rows
            if _spread_merged(dict(rows), sheet.merged_cell_ranges or [], source.name):
                context.notes.append(f"{source.name}: a merged cell holds for each of its rows.")
    except CalamineError as error:
        raise DataError(
            f"{source.name} is no workbook that can be read ({error}). Save it again as .xlsx, "
            "without a password."
        ) from error
    return sheets


def _spread_merged(rows: dict[int, list[str]], ranges: list[Any], name: str) -> bool:
    """Copy each merged cell, which only its first row stores, down. Say whether there was one."""
    last, spread, work = max(rows), False, 0
    for (top, left), (bottom, _) in ranges:
        lines = range(top + 2, min(bottom + 1, last) + 1)
        if (work := work + len(lines)) > MAX_CELLS:
            raise DataError(f"{name} has over {MAX_CELLS:,} merged cells, which is the limit.")
        if value := "".join(rows.get(top + 1, [])[left : left + 1]):
            for line in filter(rows.__contains__, lines):
                rows[line][left], spread = value, True
    return spread


def _checked_copy(source: Source) -> io.BytesIO:
    """Unpack in memory under our own limits, so that the reader sees only what was checked."""
    content = io.BytesIO()
    with (
        open_archive(io.BytesIO(source.read_bytes()), source.name) as archive,
        zipfile.ZipFile(content, "w") as copy,
    ):
        for name, entry in {entry.filename: entry for entry in archive.infolist()}.items():
            part = read_entry(archive, entry, source.name)
            if name.lower().endswith(".xml"):
                _check_extent(part, source.name)
            copy.writestr(name or "unnamed", part)
    content.seek(0)
    return content


def _check_extent(sheet: bytes, name: str) -> None:
    """Refuse before the reader sets aside memory for every cell up to a far-off one."""
    rows = columns = 0
    for cell in _FILLED_CELL.finditer(sheet):
        letters = reversed(cell[1].upper())
        column = sum((code - 64) * 26**place for place, code in enumerate(letters))
        rows, columns = max(rows, int(cell[2])), max(columns, column)
    if rows * columns > MAX_CELLS:
        raise DataError(
            f"{name} has a sheet of {rows:,} rows by {columns:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells. Delete the values far outside the table."
        )
