"""The questions about whose work a row holds."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from ex8.english import clipped, listed
from ex8_staff.course.entries import Doubt
from ex8_staff.course.identity import Identities, source
from ex8_staff.course.records import Decision, Student, Submission
from ex8_staff.submissions.contents import stem
from ex8_staff.textfiles import hashed

COPY_MARK = re.compile(r" ?\(\d+\)$|[ -]+copy ?\d*$")
NEWER_WAITS = "More work has come under the same name, and waits to be assigned."
MIXED = "mixed"  # starts the key of a question that leaves open whose code is in the row


class Whose:
    def __init__(self, identities: Identities, decisions: list[Decision]) -> None:
        self._identities = identities
        self._decided = {decision.name for decision in decisions if decision.kind in ("override", "extension", "time")}
        self._waiting = {label.name for label, _ in identities.unplaced.values()}
        self._lookalikes: dict[str, list[str]] = defaultdict(list)
        for student in identities.students.values():
            if not student.enrolled and any(f.label.route == "file" for f in identities.files.get(student.id, [])):
                self._lookalikes[COPY_MARK.sub("", student.id.casefold())].append(student.id)

    def doubts(self, student: Student) -> Iterator[Doubt]:
        files = self._identities.files.get(student.id, [])
        unvouched = [file for file in files if file.id not in self._identities.assigned]
        for file in (file for file in unvouched if file.several):
            yield from self._about_a_folder(student, file)
        if any(file.label.name in self._waiting for file in files if file.id in self._identities.assigned):
            yield Doubt(NEWER_WAITS)
        for name in {name for file in files for name in self._identities.former_names[file.id]} & self._decided:
            if student.id not in self._identities.students_named(name):
                text = f"As {name}, this work had an override or an extension. Give it again, or accept the row."
                yield _doubt("renamed", text, name)
        if not student.enrolled:
            yield from _about_namesakes([file for file in unvouched if source(file)])
            if copies := sorted(set(self._lookalikes[student.id.casefold()]) - {student.id}):
                yield _doubt(
                    "copies",
                    f"Is {listed(copies)} the same student? If so, assign it all to one name. If not, accept the row.",
                    *copies,
                )

    def hints(self, student: Student) -> Iterator[str]:
        for file in self._identities.files.get(student.id, []):
            label, directory = file.label, self._identities.directory
            is_alone = label.route == "canvas" and self._identities.owners[label.name] == [student.id]
            if is_alone and student.enrolled and student.name and student not in directory.by_name(label.person):
                yield f"{label.name} does not bear their name. If it is a group's, assign it to each member."

    def _about_a_folder(self, student: Student, file: Submission) -> Iterator[Doubt]:
        names, shown = file.several.split("\n"), clipped(listed(file.several.split("\n")), 200)
        if not student.enrolled:
            text = f"{file.label.name} holds {shown}. Are they all one student's? If so, accept the row."
            if len(names) > 1:
                yield _doubt(MIXED, f"{text} If not, grade that folder by itself, with --section.", file.several)
            return
        named = {
            other.id
            for name in names
            for piece in name.split("/")
            for other in self._identities.directory.by_id(stem(piece))
        }
        if others := sorted(named - set(self._identities.owners[file.label.name])):
            text = f"{file.label.name} holds work that is named for {listed(others)}. Is it all theirs?"
            yield _doubt(
                MIXED,
                f"{text} If so, accept the row. If not, assign it to nobody, and grade it without that.",
                file.several,
            )


def _about_namesakes(files: list[Submission]) -> Iterator[Doubt]:
    versions = defaultdict(set)
    for file in files:
        versions[source(file)].add(file.digest)
    if len({frozenset(digests) for digests in versions.values()}) > 1:
        above = posixpath.dirname(posixpath.commonpath([f"/{folder}" for folder in versions]))
        places = listed(sorted(posixpath.relpath(f"/{folder}", above) for folder in versions))
        text = f"Different work of this name came from {places}. Is it all one student's? If so, accept the row."
        yield _doubt(MIXED, f"{text} If not, grade each again with its own --section.", *sorted(versions))


def _doubt(kind: str, text: str, *about: str) -> Doubt:
    return Doubt(text, f"{kind}:{hashed(repr(about))[:16]}")
