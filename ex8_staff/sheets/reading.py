"""Reads a CSV file as people save it, and can write it back with nothing changed but the cells that were set."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.textfiles import encoding_of

MAX_BYTES = 20 * 2**20
SEPARATORS = ",;\t|"
TITLE_ROWS = 50  # how far down the header may be


@dataclass
class Line:
    number: int
    raw: list[str]  # with quotes and spaces. The csv module would lose them, and a gradebook must keep its dialect.
    ending: str

    def __getitem__(self, column: int | None) -> str:
        text = self.raw[column].strip() if column is not None and column < len(self.raw) else ""
        return text[1:-1].replace('""', '"').strip() if len(text) > 1 and text[0] == text[-1] == '"' else text

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]

    @property
    def labels(self) -> list[str]:
        return [label(cell) for cell in self.cells]


@dataclass
class Sheet:
    path: Path
    encoding: str
    mark: str  # the byte-order mark, if any
    separator: str
    lines: list[Line]
    header: Line

    @cached_property
    def rows(self) -> list[Line]:
        """Those below the header, less empty ones and repeats of it."""
        labels = self.header.labels
        return [
            line
            for line in self.lines
            if line.number > self.header.number and any(line.labels) and line.labels != labels
        ]

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that the header has."""
        labels = self.header.labels
        for name in names:
            if labels.count(label(name)) > 1:
                raise Ex8Error(f"{self.path} has more than one column called {name}.")
            if label(name) in labels:
                return labels.index(label(name))
        return None

    def set(self, line: Line, column: int, text: str) -> None:
        line.raw += [""] * (column + 1 - len(line.raw))
        quoted = self.separator in text or line.raw[column].startswith('"')
        line.raw[column] = f'"{text}"' if quoted else text

    def to_bytes(self, lines: list[Line] | None = None, columns: list[int] | None = None) -> bytes:
        """All of it, or some cells of some lines."""
        if lines is None or columns is None:
            text = "".join(self.separator.join(line.raw) + line.ending for line in self.lines)
        else:
            rows = (["".join(line.raw[column : column + 1]) for column in columns] for line in lines)
            text = "".join(self.separator.join(row) + (self.header.ending or "\n") for row in rows)
        return (self.mark + text).encode(self.encoding)


def label(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def read_sheet(path: Path, is_header: Callable[[Line, Line], bool], wanted: str) -> Sheet:
    """`is_header` is asked of a line and the next one. The separator is the one that gives the widest header."""
    if path.stat().st_size > MAX_BYTES:
        raise Ex8Error(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or not (encoding := encoding_of(data)):
        raise Ex8Error(f"{path} is not a CSV file. In a spreadsheet, save it as CSV (UTF-8).")
    text = data.decode(encoding)
    mark, text = text[: text.startswith("\ufeff")], text.removeprefix("\ufeff")
    found = []
    for separator in SEPARATORS:
        filled = [line for line in _lines(text[:500_000], separator) if any(line.cells)][:TITLE_ROWS]
        pairs = zip(filled, [*filled[1:], Line(0, [], "")], strict=False)
        found += [(separator, line) for line, following in pairs if is_header(line, following)]
    if not found:
        raise Ex8Error(f"{path} has no header row with {wanted}.")
    separator, header = max(found, key=lambda candidate: sum(map(bool, candidate[1].cells)))
    sheet = Sheet(path, encoding, mark, separator, _lines(text, separator), header)
    for row in sheet.rows:
        if any(row.cells[len(header.raw) :]):
            raise Ex8Error(
                f"{path}, line {row.number}: more cells than the header has. Quote any that holds {separator!r}."
            )
    return sheet


def _lines(text: str, separator: str) -> list[Line]:
    end = rf"{re.escape(separator)}|\r\n|\r|\n|\Z"
    lines, raw, number = [], [], 1
    for cell, ending in re.findall(rf'( *"[^"]*(?:""[^"]*)*" *(?={end})|[^{re.escape(separator)}\r\n]*)({end})', text):
        raw.append(cell)
        if ending != separator:
            lines.append(Line(number, raw, ending))
            number, raw = number + 1 + sum(piece.count("\n") for piece in raw), []
    return lines
