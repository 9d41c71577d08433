"""The doubts about whose work a row holds."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from ex8.english import clipped, listed
from ex8_staff.formats.submissions.contents import stem
from ex8_staff.marks.hand_ins import Doubt
from ex8_staff.marks.ownership import Ownership
from ex8_staff.marks.roster import unmatched_students
from ex8_staff.model.records import Decision, Student, Submission
from ex8_staff.textfiles import hashed

COPY_MARK = re.compile(r" ?\(\d+\)$|[ -]+copy ?\d*$")  # what a browser or a file manager adds to a second copy
NEWER_WAITS = "More work has come under the same name, and waits to be assigned."
UNMATCHED = "They came from the LMS and match nobody on the roster. An instructor has still to say who they are."
MIXED = "mixed"  # starts the key of a doubt that leaves open whose code is in the row


class OwnershipDoubts:
    """Says, for each student, why some of their row's work may not be theirs."""

    def __init__(self, ownership: Ownership, decisions: list[Decision]) -> None:
        self._ownership = ownership
        self._waiting_names = {work.label.name for work in ownership.unplaced.values()}
        self._decided_names = set()
        for decision in decisions:
            if decision.kind in ("override", "extension", "time", "take out"):
                self._decided_names.add(decision.name)
        self._lookalikes: dict[str, list[str]] = defaultdict(list)  # by the name that they may be a copy of
        for student in ownership.students.values():
            if not student.enrolled and any(file.label.route == "file" for file in self._files_of(student)):
                self._lookalikes[COPY_MARK.sub("", student.id.casefold())].append(student.id)
        self._left_out = _left_out_of_canvas_groups(ownership)
        self._unmatched = {student.id for student in unmatched_students(ownership.students.values())}

    def doubts(self, student: Student, has_work: bool = True) -> list[Doubt]:
        """These keep the row in review."""
        placed_by_staff = self._ownership.placed_by_staff
        placed = [file for file in self._files_of(student) if file.id in placed_by_staff]
        matched = [file for file in self._files_of(student) if file.id not in placed_by_staff]
        doubts: list[Doubt] = []
        for file in matched:
            if file.names_inside and student.enrolled:
                doubts += self._classmates_work_inside(file)
            elif file.names_inside:
                doubts += _several_works_inside(file)
        if any(self._has_newer_work_waiting(file) for file in placed):
            doubts.append(Doubt(NEWER_WAITS))
        doubts += self._decisions_left_behind(student)
        if student.id in self._left_out:
            text = (
                f"{student.group} of another section handed in work, and {student.group} of theirs did not. "
                "Are the two one group? If so, assign that work to every member. If not, accept the row."
            )
            doubts.append(_doubt("group", text, student.group))
        if has_work and student.id in self._unmatched:  # their other row may have more work, or an extension
            doubts.append(Doubt(UNMATCHED))
        if not student.enrolled:
            merged_ids = {former.id for former in student.merged}
            doubts += _from_several_folders([file for file in matched if file.label.name not in merged_ids])
            doubts += self._copies(student)
        return doubts

    def hints(self, student: Student) -> list[str]:
        """These only tell staff what may be worth a look."""
        if not (student.enrolled and student.name):
            return []
        hints = []
        for file in self._files_of(student):
            label = file.label
            if label.route != "canvas" or self._ownership.owners[label.name] != [student.id]:
                continue
            if student not in self._ownership.directory.by_name(label.person):
                hints.append(f"{label.name} does not bear their name. If it is a group's, assign it to each member.")
        return list(dict.fromkeys(hints))

    def _files_of(self, student: Student) -> list[Submission]:
        return self._ownership.files.get(student.id, [])

    def _has_newer_work_waiting(self, file: Submission) -> bool:
        name = file.label.name
        return name in self._waiting_names and file in self._ownership.filed[name]

    def _classmates_work_inside(self, file: Submission) -> Iterator[Doubt]:
        """It quotes the names as the work has them, since an assistant may not know whose they are."""
        owners = self._ownership.owners[file.label.name]
        names = {stem(piece) for piece in re.split(r"[\n/]", file.names_inside)}
        others = []
        for name in sorted(names):
            if any(student.id not in owners for student in self._ownership.directory.by_id(name)):
                others.append(name)
        if others:
            text = (
                f"{file.label.name} holds work that is named for {listed(others)}. Is it all theirs? "
                "If so, accept the row. If not, assign it to nobody, and grade it without that."
            )
            yield _doubt(MIXED, text, file.names_inside)

    def _decisions_left_behind(self, student: Student) -> Iterator[Doubt]:
        """A decision stays with the name that it was made on, when the work is graded again under another."""
        former_names = set()
        for file in self._files_of(student):
            former_names |= self._ownership.former_names[file.id]
        for name in sorted(former_names & self._decided_names):
            if student.id not in self._ownership.students_named(name):
                text = (
                    f"As {name}, this work had an override or an extension, or was taken out of a mistake. "
                    "Do that again, or accept the row."
                )
                yield _doubt("renamed", text, name)

    def _copies(self, student: Student) -> Iterator[Doubt]:
        copies = sorted(set(self._lookalikes[student.id.casefold()]) - {student.id})
        if copies:
            text = f"Is {listed(copies)} the same student? If so, assign it all to one name. If not, accept the row."
            yield _doubt("copies", text, *copies)


def _left_out_of_canvas_groups(ownership: Ownership) -> set[str]:
    """The students with no work whose group's name is on work that went to another section.

    Canvas lets a group span sections, and names only the member who handed its work in.
    """
    left_out: set[str] = set()
    for files in ownership.filed.values():
        for file in files:
            label = file.label
            if label.route != "canvas" or label.folder or file.id in ownership.placed_by_staff:
                continue
            if not ownership.owners_of(file):
                continue
            for group in ownership.directory.groups.named_in(label):
                if not any(ownership.files.get(member.id) for member in group.members):
                    left_out.update(member.id for member in group.members if not member.withdrawn)
    return left_out


def _several_works_inside(file: Submission) -> Iterator[Doubt]:
    names = file.names_inside.split("\n")
    if len(names) > 1:
        text = (
            f"{file.label.name} holds {clipped(listed(names), 200)}. Are they all one student's? "
            "If so, accept the row. If not, grade that folder by itself, and give it a section."
        )
        yield _doubt(MIXED, text, file.names_inside)


def _from_several_folders(files: list[Submission]) -> Iterator[Doubt]:
    """With no roster, one name in two folders may be two people."""
    digests: dict[str, set[str]] = defaultdict(set)  # by folder
    for file in files:
        if file.source:
            digests[file.source].add(file.digest)
    different_contents = {frozenset(contents) for contents in digests.values()}
    if len(different_contents) < 2:
        return
    folders = [f"/{folder}" for folder in digests]
    above = posixpath.dirname(posixpath.commonpath(folders))
    places = sorted(posixpath.relpath(folder, above) for folder in folders)
    text = (
        f"Different work of this name came from {listed(places)}. Is it all one student's? "
        "If so, accept the row. If not, grade each again with a section of its own."
    )
    yield _doubt(MIXED, text, *sorted(digests))


def _doubt(kind: str, text: str, *about: str) -> Doubt:
    """An acceptance answers it only for as long as it is about the same things."""
    return Doubt(text, f"{kind}:{hashed(repr(about))[:16]}")
