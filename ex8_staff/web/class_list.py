"""Searches, sorts and pages the list of the class."""

import math
import unicodedata
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from ex8.parts import part_id
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Student

ROWS_ON_A_PAGE = 50
NO_MARK = -1  # sorts before a 0
# Unicode does not count these as a letter and an accent.
PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "\u2019": "'"}
)
AnyRow = TypeVar("AnyRow")


@dataclass(frozen=True)
class Choice:
    """Which rows to list, and in what order. An empty text leaves that open."""

    search: str
    status: str
    sort: str  # a column, with "-" before it for the reverse order

    @property
    def column(self) -> str:
        """To sort by."""
        return self.sort.lstrip("-")

    @property
    def is_reversed(self) -> bool:
        return self.sort.startswith("-")

    def finds(self, student: Student, more_text: str) -> bool:
        """Whether each word of the search is in their details or in that text, whatever its case and accents."""
        if not self.search:
            return True
        text = _plain(" ".join([student.id, student.name, student.email, student.group, more_text]))
        return all(word in text for word in _plain(self.search).split())

    def link(self, **changes: object) -> str:
        """The address of the list with these changes."""
        query = {}
        for name, value in (vars(self) | changes).items():
            if value:
                query[name] = value
        return f"?{urlencode(query)}"


@dataclass(frozen=True)
class Listing(Generic[AnyRow]):
    """One page of the list."""

    rows: list[AnyRow]
    found: int  # on all the pages
    page: int
    last_page: int


def listing(everyone: list[Row], choice: Choice, page: int) -> Listing[Row]:
    """That page of the chosen rows."""
    rows = [row for row in everyone if _is_chosen(row, choice)]
    if choice.column:
        rows.sort(key=lambda row: _sort_key(row, choice.column), reverse=choice.is_reversed)
    return paged(rows, page)


def paged(rows: list[AnyRow], page: int) -> Listing[AnyRow]:
    """That page of the rows, or the nearest page that there is."""
    last_page = max(1, math.ceil(len(rows) / ROWS_ON_A_PAGE))
    page = min(max(page, 1), last_page)
    start = (page - 1) * ROWS_ON_A_PAGE
    return Listing(rows[start : start + ROWS_ON_A_PAGE], len(rows), page, last_page)


def _is_chosen(row: Row, choice: Choice) -> bool:
    if choice.status and row.mark.status != choice.status:
        return False
    return not choice.search or choice.finds(row.student, row.note)


def _plain(text: str) -> str:
    """In lower case, and without accents."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    letters = [character for character in decomposed if not unicodedata.combining(character)]
    return "".join(letters).translate(PLAIN_LETTERS)


def _sort_key(row: Row, column: str) -> str | float:
    if column == "student":
        return row.student.id.casefold()
    if column == "name":
        return _plain(row.student.name)
    if column == "status":
        return row.mark.status
    points = row.mark.total if column == "total" else row.mark.points.get(part_id(column))
    if points is None:
        return NO_MARK
    return points
