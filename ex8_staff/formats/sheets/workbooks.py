"""Reads the sheets of an .xlsx file as the lines that a spreadsheet would save to CSV."""

import re
import warnings
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl

from ex8.errors import Ex8Error
from ex8_staff.formats.sheets.people import NOT_CALCULATED
from ex8_staff.formats.sheets.sheet import Line

MAX_UNPACKED = 20 * 2**20
MAX_CELLS = 1_500_000
EXACT_DIGITS = 15  # a spreadsheet keeps no more of a number
# A number format such as 00000, 000-000 or "s"0000 is made of zeros, which stand for digits, and of fixed text.
FORMAT_PIECE = re.compile(r'"[^"]*"|\\.|[0 -]')
FIXED_DECIMALS = re.compile(r"0\.(0+)")


def read_workbook(path: Path) -> dict[str, list[Line]]:
    """The lines that are not empty, by the name of each sheet that is not hidden."""
    try:
        _require_small(path)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
            return _read_sheets(path)
    except Ex8Error:
        raise
    except Exception:  # openpyxl lets through whatever a damaged part happens to raise
        raise Ex8Error(f"{path} cannot be read as an .xlsx file. In a spreadsheet, save it as CSV (UTF-8).") from None


def _require_small(path: Path) -> None:
    """zipfile unpacks no more than an entry declares."""
    with zipfile.ZipFile(path) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
    if size > MAX_UNPACKED:
        raise Ex8Error(f"{path} unpacks to more than the limit of {MAX_UNPACKED // 2**20} MB. Save the list as CSV.")


def _read_sheets(path: Path) -> dict[str, list[Line]]:
    """openpyxl gives either the formulas or their saved values, so the file is read both ways."""
    sheets = {}
    cells_read = 0
    with (
        path.open("rb") as file,  # given a path, it would go by the name's ending
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as values,
        closing(openpyxl.load_workbook(file, read_only=True)) as formulas,
    ):
        for sheet in values.worksheets:
            if sheet.sheet_state != "visible":
                continue
            lines = []
            rows = zip(_rows(sheet), _rows(formulas[sheet.title]), strict=True)
            for number, (cells, as_typed) in enumerate(rows, start=1):
                cells_read += 1 + len(cells)
                if cells_read > MAX_CELLS:
                    raise Ex8Error(f"{path} has more than the limit of {MAX_CELLS:,} cells. Save the list as CSV.")
                texts = [_text(cell, typed) for cell, typed in zip(cells, as_typed, strict=True)]
                if any(texts):
                    lines.append(Line(number, [_quoted(text) for text in texts], "\n"))
            sheets[sheet.title] = lines
    return sheets


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some programs declare a wrong size, which would cut the list short
    return sheet.iter_rows()


def _text(cell: Any, as_typed: Any) -> str:
    value = cell.value
    if value is None:
        gave_empty_text = cell.data_type == "str"
        if as_typed.data_type == "f" and not gave_empty_text:
            return NOT_CALCULATED
        return ""
    if cell.data_type == "n":
        return _number_as_shown(value, cell.number_format)
    return str(value)


def _number_as_shown(value: float, number_format: str) -> str:
    if abs(value) >= 10**EXACT_DIGITS:
        return f"{value:.5E}"  # its last digits are lost, and an id like this is refused
    if value == int(value):
        return _whole_number_as_shown(int(value), number_format)
    decimals = FIXED_DECIMALS.fullmatch(number_format)
    if decimals:  # group 1.10 is not group 1.1
        return f"{value:.{len(decimals[1])}f}"
    return f"{value:.{EXACT_DIGITS}g}"


def _whole_number_as_shown(value: int, number_format: str) -> str:
    """An id's leading zeros may be in its format alone."""
    pieces = FORMAT_PIECE.findall(number_format)
    places = pieces.count("0")
    if "".join(pieces) != number_format or not places:
        return str(value)
    digits = str(value).zfill(places)
    surplus = len(digits) - places
    fillings = iter([digits[: surplus + 1], *digits[surplus + 1 :]])
    shown = ""
    for piece in pieces:
        if piece == "0":
            shown += next(fillings)
        else:
            shown += piece.removeprefix("\\").strip('"')
    return shown


def _quoted(text: str) -> str:
    """As a Line holds its cells."""
    return '"' + text.replace('"', '""') + '"'
