"""A CSV file in memory. It is written back with nothing changed but the cells that were set."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ex8.errors import Ex8Error

NUMBER = re.compile(r"\d+([.,]\d+)?")
INVISIBLE = re.compile(r"[\u200b\ufeff\0]")


@dataclass
class Line:
    number: int  # in the file, from 1
    raw: list[str]  # the cells as they were saved, with their quotes and spaces
    ending: str

    def __getitem__(self, column: int | None) -> str:
        """A cell's text, without its quotes. A column that is not there is empty."""
        if column is None or column >= len(self.raw):
            return ""
        text = self.raw[column].strip()
        if len(text) > 1 and text.startswith('"') and text.endswith('"'):
            return text[1:-1].replace('""', '"').strip()
        return text

    @property
    def cells(self) -> list[str]:
        """The text of every cell."""
        return [self[column] for column in range(len(self.raw))]

    @property
    def filled_cells(self) -> int:
        """How many cells are not empty."""
        return len(self.raw) - self.cells.count("")

    @property
    def labels(self) -> list[str]:
        """The cells, in the form in which headers are compared."""
        return [label(cell) for cell in self.cells]

    def has(self, *headers: str) -> bool:
        """Whether all of these are among its cells, whatever their case and punctuation."""
        labels = self.labels
        return all(label(header) in labels for header in headers)


@dataclass
class Sheet:
    path: Path
    encoding: str
    separator: str
    lines: list[Line]
    header: Line

    @cached_property
    def _header_labels(self) -> list[str]:
        return self.header.labels

    @cached_property
    def rows(self) -> list[Line]:
        """The lines below the header, less empty ones and repeats of the header."""
        rows = []
        for line in self.lines:
            labels = line.labels
            if line.number > self.header.number and any(labels) and labels != self._header_labels:
                rows.append(line)
        return rows

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that the header has."""
        for name in names:
            wanted = label(name)
            if self._header_labels.count(wanted) > 1:
                raise Ex8Error(f"{self.path} has more than one column called {name}.")
            if wanted in self._header_labels:
                return self._header_labels.index(wanted)
        return None

    def cell(self, line: Line, *names: str) -> str:
        """The line's tidied text in the first of these columns that the header has."""
        return tidy(line[self.column(*names)])

    def set(self, line: Line, column: int, text: str) -> None:
        """Changes one cell. If it was quoted, it stays so."""
        while len(line.raw) <= column:
            line.raw.append("")
        if self.separator in text or line.raw[column].startswith('"'):
            text = f'"{text}"'
        line.raw[column] = text

    def to_bytes(self) -> bytes:
        """The whole file."""
        text = "".join(self.separator.join(line.raw) + line.ending for line in self.lines)
        return text.encode(self.encoding)

    def extract(self, lines: list[Line], columns: list[int]) -> bytes:
        """A file in the same dialect, with only these lines and columns."""
        ending = self.header.ending or "\n"
        rows = []
        for line in lines:
            cells = [line.raw[column] if column < len(line.raw) else "" for column in columns]
            rows.append(self.separator.join(cells) + ending)
        return "".join(rows).encode(self.encoding)


def label(text: str) -> str:
    """The form in which headers are compared: "SIS Login ID" becomes "sisloginid"."""
    return "".join(filter(str.isalnum, text.casefold()))


def tidy(cell: str) -> str:
    """Without the invisible differences that copying and pasting leave behind."""
    visible = INVISIBLE.sub("", cell).replace("\xa0", " ")
    return unicodedata.normalize("NFC", visible).strip()
