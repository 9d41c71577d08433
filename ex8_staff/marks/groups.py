"""The roster's groups. A group belongs to its section, and is found by its exact name.

Only two differences are passed over: letter case, and what an LMS itself does to a name that it puts in a file's.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ex8_staff.model.records import Label, Student

RENAMING_SYSTEMS = ("canvas", "moodle")


@dataclass
class Group:
    section: str
    name: str
    members: list[Student] = field(default_factory=list)


class Groups:
    def __init__(self, students: Iterable[Student]) -> None:
        groups: dict[tuple[str, str], Group] = {}
        for student in students:
            if student.group:
                key = (student.section.casefold(), student.group.casefold())
                group = groups.setdefault(key, Group(student.section, student.group))
                group.members.append(student)
        self._by_written_name: dict[tuple[str, str], list[Group]] = defaultdict(list)
        for group in groups.values():
            for system in ("", *RENAMING_SYSTEMS):
                self._by_written_name[system, _as_written_by(system, group.name)].append(group)

    def named_in(self, label: Label) -> list[Group]:
        """The groups of any section whose work would bear this label's name."""
        system = label.route if label.route in RENAMING_SYSTEMS else ""
        return self._by_written_name.get((system, _as_written_by(system, label.plain_name)), [])

    def members(self, label: Label) -> list[Student]:
        """Of the one group that the work can be from. Nobody if there is none, or more than one."""
        possible = [group for group in self.named_in(label) if _may_be_in(group.section, label)]
        if len(possible) == 1:
            return possible[0].members
        return []


def _may_be_in(section: str, label: Label) -> bool:
    """Work that came from a section, or from a folder, is of the section of that name."""
    if not section or not label.folder:
        return True
    return f"/{section.casefold()}/" in f"/{label.folder.casefold()}/"


def _as_written_by(system: str, name: str) -> str:
    """A group's name as it stands in the names of that system's files, in lower case."""
    if system == "canvas":  # it keeps letters and digits, and in some versions dashes and underscores
        name = re.sub(r"[\W_]", "", name)
    elif system == "moodle":  # it writes & as &amp; and _ as a space, then drops what no file name may hold
        name = re.sub(r"&?amp;|[&<>\"`|':\\/]", "", name).replace("_", " ")
    return name.strip().casefold()
