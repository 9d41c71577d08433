"""Reads a notebook or a script into cells of code. Saved outputs are dropped here, and go no further."""

import ast
import json
import re
from dataclasses import dataclass

from ex8_staff.submissions.files import Unreadable
from ex8_staff.textfiles import decode

MAX_CODE = 500_000  # characters; a whole solved notebook has about 12,000
MAX_CELLS = 2000
MAX_LINES = 20_000  # a semicolon counts as a line break
NOT_CODE = {
    b"%PDF": "is a PDF",
    b"PK\x03\x04": "is a zip or an Office file",
    b"<": "is a web page (HTML)",
    b"{\\rtf": "is rich text",
}
CELL_MARK = re.compile(r"^(?=# ?(?:In ?\[.*\]:|%%))", re.MULTILINE)
PARAGRAPH = re.compile(r"(?<=\n\n)(?=[^\s)\]}])")


@dataclass(frozen=True)
class Cell:
    place: str  # "cell 4", counting text cells too, or "the script"
    source: str
    first_line: int = 1


def read_cells(name: str, data: bytes) -> list[Cell]:
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data or data.isspace():
        raise Unreadable("is empty")
    for signature, what in NOT_CODE.items():
        if start.startswith(signature):
            raise Unreadable(f"{what}, not a notebook")
    if start.lstrip(b"\xff\xfe\x00").startswith(b"{"):
        return _notebook(data)
    if len(data) > MAX_CODE:
        raise Unreadable(f"is not a notebook, and too long for a script: the limit is {MAX_CODE:,} characters")
    text = decode(data)
    defines_functions = re.search(r"^def \w+\(", text, re.MULTILINE) and "```" not in text
    if not (text and (name.lower().endswith(".py") or defines_functions)):
        raise Unreadable("is not a notebook or a Python script")
    return _within_limits(script_cells(text))


def _notebook(data: bytes) -> list[Cell]:
    try:
        notebook = json.loads(data)
    except json.JSONDecodeError as error:
        raise Unreadable(f"is truncated or damaged: its JSON breaks at line {error.lineno}") from None
    except (ValueError, RecursionError):
        raise Unreadable("is truncated or damaged: it is not valid JSON") from None
    try:
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        found = [
            Cell(f"cell {number}", _plain_newlines("".join(cell.get("source") or cell.get("input") or "")))
            for number, cell in enumerate(cells, 1)
            if cell.get("cell_type") == "code"
        ]
    except (LookupError, TypeError, AttributeError):
        raise Unreadable("is JSON, but not a notebook") from None
    return _within_limits(found)


def _within_limits(cells: list[Cell]) -> list[Cell]:
    if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells) > MAX_CODE:
        raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells or {MAX_CODE:,} characters of code")
    if sum(cell.source.count("\n") + cell.source.count(";") for cell in cells) > MAX_LINES:
        raise Unreadable(f"has more than the limit of {MAX_LINES:,} lines of code")
    return cells


def _plain_newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text).encode(errors="replace").decode()


def script_cells(text: str) -> list[Cell]:
    """Cut a script at its cell marks or, if it has none and is not valid as a whole, at its paragraphs."""
    text = _plain_newlines(text)
    pieces = CELL_MARK.split(text)
    if len(pieces) == 1:
        try:
            ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pieces = _paragraphs(text)
    cells, line = [], 1
    for piece in pieces:
        cells.append(Cell("the script", piece, line))
        line += piece.count("\n")
    return cells


def _paragraphs(text: str) -> list[str]:
    pieces: list[list[str]] = []
    inside_string = False  # Colab exports text cells as long strings
    for paragraph in PARAGRAPH.split(text):
        if not inside_string:
            pieces.append([])
        pieces[-1].append(paragraph)
        inside_string ^= paragraph.count('"""') % 2 == 1
    return ["".join(piece) for piece in pieces]
