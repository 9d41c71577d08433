"""Which column of an LMS's gradebook is which assignment's."""

import re
from collections import Counter
from dataclasses import dataclass

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.formats.sheets.sheet import Sheet, label

Pattern = re.Pattern[str]
BETWEEN_PHRASES = re.compile(r"[:()\[\]]|\s[-\u2013\u2014]\s")  # as in "Week 1: Means" and "Week 1 - Means"


class UnclearColumn(Ex8Error):
    """The instructor must name the column."""


@dataclass(frozen=True)
class Heading:
    """Of an assignment's column in the gradebook."""

    column: int
    text: str  # "Exercise 8 (1234)"
    title: str  # "Exercise 8"
    number: str  # "1234"

    def is_called(self, typed: str) -> bool:
        """An instructor may give the whole text, the title, or the number."""
        return label(typed) in (label(self.text), label(self.title), label(self.number or self.title))


@dataclass(frozen=True)
class Wanted:
    """An assignment that needs a column."""

    name: str
    title: str
    pattern: str = ""  # its author's, for the column's title
    typed: str = ""  # the column that the instructor named

    def fits(self, heading: Heading) -> bool:
        """Whether the column's title, or a whole phrase of it, says this assignment and nothing more."""
        for phrase in [heading.title, *BETWEEN_PHRASES.split(heading.title)]:
            words = _words(phrase)
            if words and words in (_words(self.name), _words(self.title)):
                return True
            if words and self.pattern and re.fullmatch(self.pattern, phrase.strip(), re.IGNORECASE):
                return True
        return False


def headings_in(sheet: Sheet, header_form: Pattern) -> list[Heading]:
    """`header_form` matches the header of any assignment. Its first group is the title, and its last the number."""
    headings = []
    for column, cell in enumerate(sheet.header.cells):
        header = header_form.fullmatch(cell)
        if header:
            headings.append(Heading(column, cell, title=header[1], number=header.groups()[-1]))
    return headings


def column_for_one(sheet: Sheet, headings: list[Heading], typed: str | None, usual_title: Pattern) -> Heading:
    """The column that the instructor named, or else the only one with the exercise's usual title in it."""
    if typed:
        found = [heading for heading in headings if heading.is_called(typed)]
    else:
        found = [heading for heading in headings if usual_title.search(heading.title)]
    if len(found) != 1:
        raise UnclearColumn(f"Name this assignment's column in {sheet.path}. It has {quoted(headings)}.")
    return found[0]


def columns_for_several(sheet: Sheet, headings: list[Heading], assignments: list[Wanted]) -> dict[str, Heading]:
    """By assignment. One that was given no column gets the only one that fits it, if that fits no other."""
    columns = _named_columns(sheet, headings, assignments)
    free = [heading for heading in headings if heading not in columns.values()]

    fitting = {}
    claims: Counter[Heading] = Counter()
    for assignment in assignments:
        if assignment.name not in columns:
            fitting[assignment.name] = [heading for heading in free if assignment.fits(heading)]
            claims.update(fitting[assignment.name])
    for name, found in fitting.items():
        if len(found) == 1 and claims[found[0]] == 1:
            columns[name] = found[0]

    if not columns:
        names = listed(assignment.name for assignment in assignments)
        raise UnclearColumn(
            f"Name the columns for {names}: none in {sheet.path} is clearly theirs. It has {quoted(headings)}."
        )
    return columns


def quoted(headings: list[Heading]) -> str:
    """As choices in a message."""
    return listed(f'"{heading.text}"' for heading in headings) or "none; create the assignment there first"


def _named_columns(sheet: Sheet, headings: list[Heading], assignments: list[Wanted]) -> dict[str, Heading]:
    columns: dict[str, Heading] = {}
    for assignment in assignments:
        if not assignment.typed:
            continue
        found = [heading for heading in headings if heading.is_called(assignment.typed)]
        if len(found) != 1:
            how_many = "more than one" if found else "no"
            raise UnclearColumn(
                f'{sheet.path} has {how_many} column called "{assignment.typed}". It has {quoted(headings)}.'
            )
        for other, heading in columns.items():
            if heading == found[0]:
                raise UnclearColumn(f'{other} and {assignment.name} cannot both go in the column "{heading.text}".')
        columns[assignment.name] = found[0]
    return columns


def _words(text: str) -> list[str]:
    """Its words and numbers. "Week 01" and "week1" have the same; "Week 1.0" and "week10" do not."""
    words = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    return [word.lstrip("0") or "0" for word in words]
