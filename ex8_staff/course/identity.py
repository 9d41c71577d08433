"""Whose each submission is. This is derived, so a roster may come before or after the work."""

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from ex8.english import listed
from ex8_staff.course.matching import Directory
from ex8_staff.course.records import Decision, Label, Student, Submission

MAX_COMPARISONS = 4000  # each suggestion compares a name with the whole roster


@dataclass(frozen=True)
class Waiting:
    """Work that the roster does not place."""

    label: Label
    why: str
    likeliest: list[str]  # one student, or a group

    def __str__(self) -> str:
        return f"{self.label.name} {self.why}." + (f" Is it {listed(self.likeliest)}'s?" if self.likeliest else "")


class Identities:
    def __init__(self, students: list[Student], files: list[Submission], decisions: list[Decision]) -> None:
        self.directory = Directory(students)
        self.has_roster = any(student.enrolled for student in students)
        self.students = dict(self.directory.students)  # and, with no roster, everyone whom a file names
        self.assignments: dict[str, list[Decision]] = defaultdict(list)  # by name, oldest first
        for decision in (decision for decision in decisions if decision.kind == "assign"):
            self.assignments[decision.name] = (
                [] if decision.value is None else [*self.assignments[decision.name], decision]
            )
        self.filed: dict[str, list[Submission]] = defaultdict(list)  # by name
        self.files: dict[str, list[Submission]] = defaultdict(list)  # by student
        self.owners: dict[str, list[str]] = {}  # by name
        self.assigned: set[int] = set()  # the submissions that staff have placed
        self.unplaced: dict[int, tuple[Label, str]] = {}
        self.former_names: dict[int, set[str]] = defaultdict(set)  # of submissions that were filed again
        self._by_id = {file.id: file for file in files}
        newest = {name: own[-1].value for name, own in self.assignments.items() if own}
        self._groups = [(name, members) for name, members in newest.items() if name in members]
        self._place(self._without_replaced(files))

    def senders(self, student: str) -> list[str]:
        """Those whose submissions at the endpoint count for this student: they themselves, and their group."""
        return [student, *(name for name, members in self._groups if name != student and student in members)]

    def students_named(self, name: str) -> list[str]:
        """A decision about a row follows its work, if a roster or an assignment has since moved that."""
        return [name] if name in self.students else self.owners.get(name, [])

    def assignees_before(self, name: str) -> list[str]:
        return self.assignments[name][-1].value if self.assignments.get(name) else []

    def waiting(self, busy: set[str]) -> list[Waiting]:
        """`busy` are the students who have work already, and so are less likely to be meant."""
        reasons = {label.name: (label, why) for label, why in self.unplaced.values()}
        most = MAX_COMPARISONS / max(len(self.directory.students), 1)
        found = []
        for place, (label, why) in enumerate(reasons.values()):
            before = self.assignees_before(label.name)
            likeliest = None if before or place > most else self.directory.likeliest(label, busy)
            found.append(Waiting(label, why, [likeliest.id] if likeliest else before))
        return found

    def _place(self, files: list[Submission]) -> None:
        matched = {file.id: [student.id for student in self._match(file)] for file in files}
        decided = {file.id: self._assignees(file, matched[file.id]) for file in files}
        sectioned = [file for file in files if file.section and not file.label.lms_id and decided[file.id] is None]
        sections = Counter(
            student for student, _ in {(s, file.section) for file in sectioned for s in matched[file.id]}
        )
        namesakes = {file.id for file in sectioned if any(sections[student] > 1 for student in matched[file.id])}
        # If one person in Moodle's download is not the roster's, the roster's groups may be another assignment's too.
        is_foreign = any(self._is_misnumbered(file.label) for file in files if not matched[file.id])
        first_names: dict[tuple[str, str], str] = {}  # a Canvas user keeps their row when they change their name
        for file in sorted(files, key=lambda file: file.label.name):
            label, owners = file.label, matched[file.id]
            if is_foreign and label.route == "moodle" and self.directory.in_group(label.person):
                owners = []
            if (assignees := decided[file.id]) is not None:
                owners = assignees
                self.assigned.add(file.id)
            elif file.id in namesakes:
                owners, self.unplaced[file.id] = [], (label, "has a namesake in another section")
            elif not owners and self.assignees_before(label.name):
                self.unplaced[file.id] = label, "is new work under a name that was assigned before"
            elif not owners and self.has_roster:
                self.unplaced[file.id] = label, _why_unplaced(label)
            elif not owners:
                is_canvas = label.route == "canvas" and label.lms_id
                owners = [first_names.setdefault((file.section, label.lms_id), label.name) if is_canvas else label.name]
            self.filed[label.name].append(file)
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

    def _is_misnumbered(self, label: Label) -> bool:
        return label.route == "moodle" and any(student.moodle_id for student in self.directory.by_name(label.person))

    def _assignees(self, file: Submission, matched: list[str]) -> list[str] | None:
        """An assignment holds for the work that it was made on, and for later work that bears the same system's id."""
        label = file.label
        # Canvas files a group's work under whichever member handed it in.
        others = [
            name
            for name in self.assignments
            if label.route == "canvas" and name.rpartition("_")[0] == label.name.rpartition("_")[0]
        ]
        for name in dict.fromkeys([label.name, *others]):
            for decision in reversed(self.assignments.get(name, [])):
                # The assignment may be older than the roster, which may spell an id in another way.
                students = [next((s.id for s in self.directory.by_id(typed)), typed) for typed in decision.value]
                seen = [self._by_id[number] for number in decision.seen if number in self._by_id]
                is_alike = name == label.name and any(
                    (label.lms_id and source(o) == source(file)) or o.digest == file.digest for o in seen
                )
                is_theirs = set(matched) <= set(students) if matched else is_alike
                if file.id in decision.seen or (students and is_theirs):
                    return students
        return None

    def _without_replaced(self, files: list[Submission]) -> list[Submission]:
        """Grading the same files again with a section, or a doubtful folder's files one by one, replaces them."""
        filings, sources = defaultdict(list), defaultdict(set)
        for file in (file for file in files if file.origin):
            filings[file.origin, file.digest].append(file)
            sources[file.label.name].add(source(file))
        split, kept = split_folders({file.origin for file in files}), []
        for file in files:
            # With two sections, the one in which it meets a namesake is the slip.
            is_slip = file.section and len(sources[file.label.name]) > 1
            better = [
                other
                for other in filings[file.origin, file.digest]
                if other.label.name.endswith(f"/{file.label.name}")
                or (is_slip and other.section and len(sources[other.label.name]) == 1)
            ]
            for other in better:
                self.former_names[other.id].add(file.label.name)
            kept += [file] * (not better and not (file.several and file.origin in split))
        return kept


def source(file: Submission) -> str:
    """The folder that it was graded from. Downloads have none: a system's own id says who sent them."""
    return posixpath.dirname(file.origin)


def split_folders(origins: set[str]) -> set[str]:
    """Those whose contents have been graded as several submissions."""
    above = Counter(origin[: slash.start()] for origin in origins for slash in re.finditer("/", origin))
    return {folder for folder, count in above.items() if count > 1}


def _why_unplaced(label: Label) -> str:
    if label.route == "moodle":
        return "is no participant or group of the roster's; enrol from this assignment's own grading worksheet"
    if label.route == "canvas" and label.lms_id:
        return f"has the Canvas id {label.lms_id}, which the roster lacks; enrol from the Canvas gradebook"
    return "matches no id on the roster"
