"""The roster's groups. A group belongs to its section, and is found by its exact name.

Only two differences are passed over: letter case, and what an LMS itself does to a name that it puts in a file's.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ex8_staff.model.records import Label, Student
from ex8_staff.model.sections import sections_in

RENAMING_SYSTEMS = ("canvas", "moodle")


@dataclass
class Group:
    section: str
    name: str
    members: list[Student] = field(default_factory=list)


class Groups:
    def __init__(self, students: Iterable[Student]) -> None:
        by_name: dict[str, list[Student]] = defaultdict(list)
        for student in students:
            if student.group:
                by_name[student.group.casefold()].append(student)
        groups = []
        for bearers in by_name.values():
            groups += _by_section(bearers)
        self._by_written_name: dict[tuple[str, str], list[Group]] = defaultdict(list)
        for group in groups:
            for system in ("", *RENAMING_SYSTEMS):
                self._by_written_name[system, _as_written_by(system, group.name)].append(group)

    def named_in(self, label: Label) -> list[Group]:
        """The groups of any section whose work would bear this label's name."""
        system = label.route if label.route in RENAMING_SYSTEMS else ""
        return self._by_written_name.get((system, _as_written_by(system, label.plain_name)), [])

    def members(self, label: Label) -> list[Student]:
        """Of the one group that the work can be from. Nobody if there is none, or more than one."""
        possible = [group for group in self.named_in(label) if _may_be_from(group, label)]
        if len(possible) == 1:
            return possible[0].members
        return []


def _by_section(students: list[Student]) -> list[Group]:
    """Divides those who have one group's name. A further section, as in "A and B" beside "A", divides nobody.

    But "A" beside both "A and B" and "A and C" could go with either, so those are three groups.
    """
    cells = {student.section.casefold() for student in students}
    groups: dict[frozenset[str], Group] = {}  # by the cells that fit its members' own
    for student in sorted(students, key=lambda student: len(sections_in(student.section))):
        fitting = frozenset(cell for cell in cells if _one_holds_the_other(cell, student.section.casefold()))
        groups.setdefault(fitting, Group(student.section, student.group)).members.append(student)
    return list(groups.values())


def _one_holds_the_other(cell: str, other_cell: str) -> bool:
    sections = set(sections_in(cell))
    others = set(sections_in(other_cell))
    if not (sections and others):
        return sections == others
    return sections <= others or others <= sections


def _may_be_from(group: Group, label: Label) -> bool:
    """Work that came from a section, or from a folder, is of the section of that name."""
    if not group.section or not label.folder:
        return True
    folders = f"/{label.folder.casefold()}/"
    return any(f"/{section.casefold()}/" in folders for section in [group.section, *sections_in(group.section)])


def _as_written_by(system: str, name: str) -> str:
    """A group's name as it stands in the names of that system's files, in lower case."""
    if system == "canvas":  # it keeps letters and digits, and in some versions dashes and underscores
        name = re.sub(r"[\W_]", "", name)
    elif system == "moodle":  # it writes & as &amp; and _ as a space, then drops what no file name may hold
        name = re.sub(r"&?amp;|[&<>\"`|':\\/]", "", name).replace("_", " ")
    return name.strip().casefold()
