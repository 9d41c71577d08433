"""Reads a CSV file as people save it: in any usual encoding, with any separator, and perhaps under a title.

A list that is only read, and never written back, may be an .xlsx file too.
"""

import re
from collections.abc import Callable
from pathlib import Path

from ex8.english import clipped, listed
from ex8.errors import Ex8Error
from ex8_staff.decoding import decode
from ex8_staff.formats.sheets.sheet import Line, Sheet

MAX_BYTES = 20 * 2**20
SEPARATORS = ",;\t|"
TITLE_ROWS = 50  # how far down the header may be
TITLE_CHARACTERS = 500_000
XLSX_START = b"PK\x03\x04"
XLS_START = b"\xd0\xcf\x11\xe0"  # an .xlsx file with a password starts so too

HeaderTest = Callable[[Line, Line], bool]  # is asked about a line and the one that follows it


def read_sheet(path: Path, is_header: HeaderTest, wanted: str) -> Sheet:
    """The sheet whose header passes `is_header`. If there is none, the error says that it lacks `wanted`."""
    data = _read_bytes(path)
    if data.startswith(XLSX_START):
        raise Ex8Error(
            f"{path} is not a CSV file. A gradebook goes back to the LMS just as it came, "
            "so download it as CSV, or save it as CSV (UTF-8)."
        )
    decoded = decode(data)
    if data.startswith(XLS_START) or not decoded.encoding:
        raise Ex8Error(f"{path} is not a CSV file. In a spreadsheet, save it as CSV (UTF-8).")

    headers = {}
    for separator in SEPARATORS:
        header = _find_header(_split(decoded.text[:TITLE_CHARACTERS], separator), is_header)
        if header is not None:
            headers[separator] = header
    if not headers:
        raise Ex8Error(f"{path} has no header row with {wanted}.")

    # The right separator splits the header into the most cells.
    separator = max(headers, key=lambda separator: headers[separator].filled_cells)
    lines = _split(decoded.text, separator)
    sheet = Sheet(path, decoded.encoding, separator, lines, headers[separator])
    _refuse_rows_wider_than_the_header(sheet)
    return sheet


def read_sheet_or_workbook(path: Path, is_header: HeaderTest, wanted: str) -> Sheet:
    """As read_sheet(). Of an .xlsx file's sheets, just one may have such a header with lines below it."""
    if not _read_bytes(path).startswith(XLSX_START):
        return read_sheet(path, is_header, wanted)
    from ex8_staff.formats.sheets.workbooks import read_workbook  # slow to import

    sheets = {}
    for name, lines in read_workbook(path).items():
        header = _find_header(lines[:TITLE_ROWS], is_header)
        if header is not None:
            sheets[name] = Sheet(path, "utf-8", ",", lines, header)
    if not sheets:
        raise Ex8Error(f"{path} has no header row with {wanted}.")
    filled = {name: sheet for name, sheet in sheets.items() if sheet.rows}
    if len(filled) > 1:
        raise Ex8Error(
            f"{path} has a list on each of the sheets {clipped(listed(filled), 200)}. "
            "Hide all but one, or put the lists on one sheet."
        )
    return next(iter((filled or sheets).values()))


def _read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise Ex8Error(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    return path.read_bytes()


def _find_header(lines: list[Line], is_header: HeaderTest) -> Line | None:
    """The widest line near the top that passes the test."""
    top = [line for line in lines if line.filled_cells][:TITLE_ROWS]
    next_lines = [*top[1:], Line(0, [], "")]
    headers = []
    for line, following in zip(top, next_lines, strict=False):
        if is_header(line, following):
            headers.append(line)
    return max(headers, key=lambda line: line.filled_cells, default=None)


def _refuse_rows_wider_than_the_header(sheet: Sheet) -> None:
    width = len(sheet.header.raw)
    for row in sheet.rows:
        if any(row.cells[width:]):
            raise Ex8Error(
                f"{sheet.path}, line {row.number}: more cells than the header has. "
                f"Quote any that holds {sheet.separator!r}."
            )


def _split(text: str, separator: str) -> list[Line]:
    """Keeps each cell's quotes and spaces, which the csv module would lose."""
    escaped = re.escape(separator)
    cell_end = rf"{escaped}|\r\n|\r|\n|\Z"
    quoted_cell = rf' *"[^"]*(?:""[^"]*)*" *(?={cell_end})'
    plain_cell = rf"[^{escaped}\r\n]*"

    lines = []
    cells = []
    number = 1
    for cell, ending in re.findall(f"({quoted_cell}|{plain_cell})({cell_end})", text):
        cells.append(cell)
        if ending != separator:
            lines.append(Line(number, cells, ending))
            breaks_inside_quotes = "".join(cells).count("\n")
            number += 1 + breaks_inside_quotes
            cells = []
    return lines
