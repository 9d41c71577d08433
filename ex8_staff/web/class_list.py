"""Searches, sorts and pages the list of the class."""

import math
from dataclasses import dataclass
from urllib.parse import urlencode

from ex8.parts import part_id
from ex8_staff.marks.rows import Row

ROWS_ON_A_PAGE = 50


@dataclass(frozen=True)
class Choice:
    """Which rows to list, and in what order. An empty text leaves that open."""

    search: str
    status: str
    sort: str  # a column, with "-" before it for the reverse order

    def link(self, **changes: object) -> str:
        """The address of the list with these changes."""
        query = {}
        for name, value in (vars(self) | changes).items():
            if value:
                query[name] = value
        return f"./?{urlencode(query)}"


@dataclass(frozen=True)
class Listing:
    """One page of the list."""

    rows: list[Row]
    found: int  # on all the pages
    page: int
    last_page: int


def listing(everyone: list[Row], choice: Choice, page: int) -> Listing:
    """That page of the chosen rows, or the nearest page that there is."""
    rows = [row for row in everyone if _is_chosen(row, choice)]
    column = choice.sort.lstrip("-")
    if column:
        rows.sort(key=lambda row: _sort_key(row, column), reverse=choice.sort.startswith("-"))
    last_page = max(1, math.ceil(len(rows) / ROWS_ON_A_PAGE))
    page = min(max(page, 1), last_page)
    start = (page - 1) * ROWS_ON_A_PAGE
    return Listing(rows[start : start + ROWS_ON_A_PAGE], len(rows), page, last_page)


def _is_chosen(row: Row, choice: Choice) -> bool:
    if choice.status and row.mark.status != choice.status:
        return False
    if not choice.search:
        return True
    student = row.student
    text = " ".join([student.id, student.name, student.email, student.group, row.note]).casefold()
    return all(word in text for word in choice.search.casefold().split())


def _sort_key(row: Row, column: str) -> str | float:
    if column == "student":
        return row.student.id.casefold()
    if column == "name":
        return row.student.name.casefold()
    if column == "status":
        return row.mark.status
    points = row.mark.total if column == "total" else row.mark.points.get(part_id(column))
    if points is None:
        return -1  # no mark comes before a 0
    return points
