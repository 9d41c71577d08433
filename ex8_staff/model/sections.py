"""Reads a roster's Section cell. Canvas lists several as a sentence: "A and B", or "A, B, and C".

A cell does not show whether "Lecture and Lab" is one section or two. So nobody is let see a student by a piece of one.
"""

import re
from collections.abc import Sequence

from ex8_staff.model.records import Student


def sure_sections(student: Student) -> list[str]:
    """Their whole cell and, if the LMS has itself listed just the sections that make it up, each of those."""
    listed = student.lms_sections.splitlines()
    if listed and student.section in (as_a_cell(listed), as_a_cell(sorted(listed))):
        return [student.section, *listed]
    return [student.section]


def sections_in(cell: str) -> list[str]:
    """The names in the cell. One that itself holds an "and" comes apart, and lists_section() still finds it."""
    return [name.strip() for name in re.split(_separator(cell), cell) if name.strip()]


def as_a_cell(sections: Sequence[str]) -> str:
    """As Canvas would write them."""
    if len(sections) <= 2:
        return " and ".join(sections)
    return f"{', '.join(sections[:-1])}, and {sections[-1]}"


def lists_section(cell: str, section: str) -> bool:
    """Whether the cell can be read as naming that section, in any letter case."""
    cell = cell.casefold()
    section = section.casefold()
    if not section or section not in cell:
        return False
    separator = _separator(cell)
    return bool(re.search(f"(^|{separator}){re.escape(section)}({separator}|$)", cell))


def _separator(cell: str) -> str:
    """A pattern. Outside a list of three or more, a comma is part of a name, as in "Monday, 10:00"."""
    if ", and " in cell:
        return ", and |, | and "
    return " and "
