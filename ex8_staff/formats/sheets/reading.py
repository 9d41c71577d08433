"""Reads a CSV file as people save it: in any usual encoding, with any separator, and perhaps under a title."""

import re
from collections.abc import Callable
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.decoding import decode
from ex8_staff.formats.sheets.sheet import Line, Sheet

MAX_BYTES = 20 * 2**20
SEPARATORS = ",;\t|"
TITLE_ROWS = 50  # how far down the header may be
TITLE_CHARACTERS = 500_000
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # of .xlsx and .xls files

HeaderTest = Callable[[Line, Line], bool]  # is asked about a line and the one that follows it


def read_sheet(path: Path, is_header: HeaderTest, wanted: str) -> Sheet:
    """The sheet whose header passes `is_header`. If there is none, the error says that it lacks `wanted`."""
    if path.stat().st_size > MAX_BYTES:
        raise Ex8Error(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    data = path.read_bytes()
    decoded = decode(data)
    if data.startswith(WORKBOOK_STARTS) or not decoded.encoding:
        raise Ex8Error(f"{path} is not a CSV file. In a spreadsheet, save it as CSV (UTF-8).")

    headers = {}
    for separator in SEPARATORS:
        header = _find_header(decoded.text, separator, is_header)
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


def _find_header(text: str, separator: str, is_header: HeaderTest) -> Line | None:
    """The widest line near the top that passes the test."""
    lines = _split(text[:TITLE_CHARACTERS], separator)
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
