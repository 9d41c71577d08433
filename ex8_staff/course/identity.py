"""Whose each submission is. This is derived, so a roster or an assignment may come before or after the work."""

import hashlib
import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from ex8.words import listed
from ex8_staff.course.matching import Directory
from ex8_staff.course.records import Decision, Label, Student, Submission
from ex8_staff.course.rule import Doubt

MAX_SUGGESTIONS = 100  # each compares a name with the whole roster
COPY_MARK = re.compile(r" ?\(\d+\)$|[ -]+copy ?\d*$")


@dataclass(frozen=True)
class Waiting:
    """Work that the roster does not place."""

    label: Label
    why: str
    likeliest: Student | None

    def __str__(self) -> str:
        return f"{self.label.name} {self.why}." + (f" Is it {self.likeliest.id}'s?" if self.likeliest else "")


class Identities:
    def __init__(self, students: list[Student], files: list[Submission], decisions: list[Decision]) -> None:
        self.directory = Directory(students)
        self.has_roster = any(student.enrolled for student in students)
        self.assigned = {d.name: d.value for d in decisions if d.kind == "assign"}
        self.assigned = {name: owners for name, owners in self.assigned.items() if owners is not None}
        self.students = dict(self.directory.students)  # and, with no roster, everyone whom a file names
        self.files: dict[str, list[Submission]] = defaultdict(list)  # by student
        self.owners: dict[str, list[str]] = {}  # by the name that work is filed under
        self._unplaced: dict[str, tuple[Label, str]] = {}
        self._groups = [(name, owners) for name, owners in self.assigned.items() if name in owners and len(owners) > 1]
        self._place(_without_replaced(files))
        self._lookalikes: dict[str, list[str]] = defaultdict(list)
        for student in self.students.values():
            if not student.enrolled:
                self._lookalikes[COPY_MARK.sub("", student.id.casefold())].append(student.id)

    def senders(self, student: str) -> list[str]:
        """Those whose submissions at the endpoint count for this student: they themselves, and their group."""
        return [student, *(name for name, members in self._groups if name != student and student in members)]

    def students_named(self, name: str) -> list[str]:
        """A decision about a row follows its work, if a roster or an assignment has since moved that."""
        return [name] if name in self.students else self.owners.get(name, [])

    def waiting(self, busy: set[str]) -> list[Waiting]:
        """`busy` are the students who have work already, and so are less likely to be meant."""
        everyone = [student for student in self.students.values() if student.enrolled]
        idle, likeliest = [student for student in everyone if student.id not in busy], self.directory.likeliest
        return [
            Waiting(
                label, why, likeliest(label, idle) or likeliest(label, everyone) if place < MAX_SUGGESTIONS else None
            )
            for place, (label, why) in enumerate(self._unplaced.values())
        ]

    def doubts(self, student: Student) -> list[Doubt]:
        """Whether the row may hold several people's work, or only some of one person's."""
        if student.enrolled:
            return []
        own = [file for file in self.files.get(student.id, []) if file.label.name not in self.assigned]
        doubts = [
            _doubt(
                f"{file.label.name} holds {file.several}. Are they all one student's? If so, accept the row. "
                "If not, grade that folder by itself, with --section.",
                file.several,
            )
            for file in own
            if file.several
        ]
        versions = defaultdict(set)
        for file in (file for file in own if file.origin and file.label.route in ("file", "nbgrader")):
            versions[posixpath.dirname(file.origin)].add(file.digest)
        if len({frozenset(digests) for digests in versions.values()}) > 1:
            above = posixpath.commonpath([f"/{folder}" for folder in versions])
            places = listed(sorted(posixpath.relpath(f"/{folder}", posixpath.dirname(above)) for folder in versions))
            text = f"Different work of this name came from {places}. Is it all one student's? If so, accept the row."
            doubts.append(_doubt(f"{text} If not, grade each again with its own --section.", *sorted(versions)))
        if copies := sorted(set(self._lookalikes.get(student.id.casefold(), [])) - {student.id}):
            text = f"Is {listed(copies)} the same student? If so, use ex8 assign. If not, accept the row."
            doubts.append(_doubt(text, *copies))
        return doubts

    def _place(self, files: list[Submission]) -> None:
        matched = {file.id: [student.id for student in self._match(file)] for file in files}
        sections = defaultdict(set)
        for file in (
            file for file in files if file.section and not file.label.lms_id and file.label.name not in self.assigned
        ):
            for student in matched[file.id]:
                sections[student].add(file.section)
        first_names: dict[tuple[str, str], str] = {}  # a Canvas user keeps their row when they change their name
        for file in sorted(files, key=lambda file: file.label.name):
            label, owners = file.label, matched[file.id]
            if label.name in self.assigned:
                owners = [new for name in self.assigned[label.name] for new in self._now(name)]
            elif file.section and not label.lms_id and any(len(sections[student]) > 1 for student in owners):
                owners, self._unplaced[label.name] = [], (label, "has a namesake in another section")
            elif not owners and self.has_roster:
                self._unplaced[label.name] = label, self._why_unplaced(label)
            elif not owners:
                is_canvas = label.route == "canvas" and label.lms_id
                owners = [first_names.setdefault((file.section, label.lms_id), label.name) if is_canvas else label.name]
            self.owners[label.name] = list(dict.fromkeys([*self.owners.get(label.name, []), *owners]))
            for student in dict.fromkeys(owners):
                is_their_name = student == label.name and label.route != "canvas"
                self.students.setdefault(student, Student(student, label.person * is_their_name))
                self.files[student].append(file)

    def _match(self, file: Submission) -> list[Student]:
        if own := self.directory.students.get(file.label.name):
            return [own]
        found = self.directory.owners(file.label)
        # Without a roster, only a system's own id says that two names are one student.
        return found if all(student.enrolled for student in found) or file.label.lms_id else []

    def _now(self, name: str) -> list[str]:
        """An assignment may be older than the roster, which may spell the id in another way."""
        return [student.id for student in self.directory.by_id(name)[:1]] or [name]

    def _why_unplaced(self, label: Label) -> str:
        if label.route == "moodle":
            return "is no participant or group of the roster's; enrol from this assignment's own grading worksheet"
        if label.route == "canvas" and label.lms_id:
            return f"has the Canvas id {label.lms_id}, which the roster lacks; enrol from the Canvas gradebook"
        return "matches no id on the roster"


def _doubt(text: str, *about: str) -> Doubt:
    return Doubt(text, f"whose:{hashlib.sha256(repr(about).encode()).hexdigest()[:16]}")


def _without_replaced(files: list[Submission]) -> list[Submission]:
    """Grading the same files again under a fuller name, or a doubtful folder's files one by one, replaces them."""
    names = defaultdict(set)
    for file in files:
        names[file.origin, file.digest].add(file.label.name)
    split = split_folders({file.origin for file in files})
    return [
        file
        for file in files
        if not (file.several and file.origin in split)
        and not (file.origin and any(name.endswith(f"/{file.label.name}") for name in names[file.origin, file.digest]))
    ]


def split_folders(origins: set[str]) -> set[str]:
    """Those whose contents have been graded as several submissions."""
    above = Counter(origin[: slash.start()] for origin in origins for slash in re.finditer("/", origin))
    return {folder for folder, count in above.items() if count > 1}
