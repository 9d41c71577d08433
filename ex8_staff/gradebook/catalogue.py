"""What a course sets: enough of each assignment to tell which one some work is for, without reading any marks."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.functions import foreign_names
from ex8_staff.gradebook.policy import exercise_of
from ex8_staff.model.work import Work
from ex8_staff.store.assignments import assignments_of
from ex8_staff.store.course import Course


@dataclass
class Entry:
    """One assignment. Its exercise is loaded only if it is asked for."""

    course: Course
    name: str
    settings: dict[str, Any]

    @cached_property
    def folder(self) -> ExerciseFolder:
        return exercise_of(self.course, self.settings)

    def is_open(self, moment: float) -> bool:
        """Whether students see it then."""
        opens_at = self.settings.get("opens_at")
        return opens_at is not None and opens_at <= moment

    def functions_among(self, names: set[str]) -> set[str]:
        """Those of the names that it asks students to write."""
        return names.intersection(self.folder.exercise.answers)


class Catalogue:
    """Keeps the entries until staff next act. Threads may share it."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._kept: tuple[object, list[Entry]] = (None, [])

    def entries(self) -> list[Entry]:
        """As they are now, in the order in which they were added. Usually this costs one small read."""
        revisions = {name: value for name, value in self._course.settings().items() if name.startswith("revision/")}
        kept_at, entries = self._kept
        if revisions != kept_at:
            entries = [Entry(self._course, each.name, each.settings()) for each in assignments_of(self._course)]
            self._kept = (revisions, entries)
        return entries


def asking_for(names: set[str], entries: list[Entry]) -> list[Entry]:
    """The assignments that ask for any of these functions, less those that another explains better."""
    if not names:
        return []
    found = [entry.functions_among(names) for entry in entries]
    fitting = []
    for entry, functions in zip(entries, found, strict=True):
        is_outdone = any(functions < others for others in found)
        if functions and not is_outdone:
            fitting.append(entry)
    return fitting


def meant_for_others(work: Work, folder: ExerciseFolder, course: Course) -> list[Entry]:
    """The assignments that the work is for, if it writes none of this exercise's functions and defines theirs."""
    return asking_for(foreign_names(work, folder), Catalogue(course).entries())


def either(entries: list[Entry]) -> str:
    """Their names. Assignments that share their functions cannot be told apart, so all are named."""
    return " or ".join(entry.name for entry in entries)
