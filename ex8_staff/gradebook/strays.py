"""Tells staff when a row in review holds work for another assignment.

This is worked out when rows are read, so the other assignment may be added after the work was graded.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.functions import foreign_names
from ex8_staff.gradebook.catalogue import Catalogue, asking_for, either
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Submission
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import read_work


@dataclass(frozen=True)
class _Stray:
    submission: int
    meant_for: str  # an assignment's name, or several


class Strays:
    """For one assignment. It reads a submission's work at most once for each version of the exercise."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._catalogue = Catalogue(course)
        self._foreign_names: dict[tuple[int, ExerciseFolder], set[str]] = {}

    def noted(self, rows: list[Row], folder: ExerciseFolder) -> list[Row]:
        """The same rows, with a hint for each such submission."""
        strays = self._found_in(rows, folder)
        noted = []
        for row in rows:
            hints = []
            for stray in strays.get(row.student.id, []):
                hints.append(f"Submission {stray.submission} looks like work for {stray.meant_for}.")
            noted.append(replace(row, hints=row.hints + hints) if hints else row)
        return noted

    def counted(self, rows: list[Row], folder: ExerciseFolder) -> Counter[str]:
        """How many such submissions there are, by what they are meant for. A group's counts once."""
        distinct = set()
        for strays in self._found_in(rows, folder).values():
            distinct.update(strays)
        return Counter(stray.meant_for for stray in distinct)

    def _found_in(self, rows: list[Row], folder: ExerciseFolder) -> dict[str, list[_Stray]]:
        """By student."""
        in_review = [row for row in rows if row.mark.status == "review"]
        if not in_review or not folder.is_checked:
            return {}
        entries = self._catalogue.entries()
        if len(entries) == 1:
            return {}
        found = defaultdict(list)
        for row in in_review:
            for hand_in in filter(_may_be_the_wrong_file, row.hand_ins):
                others = asking_for(self._names_in(hand_in.submission, folder), entries)
                if others:
                    found[row.student.id].append(_Stray(hand_in.submission.id, either(others)))
        return found

    def _names_in(self, submission: Submission, folder: ExerciseFolder) -> set[str]:
        key = (submission.id, folder)
        if key not in self._foreign_names:
            self._foreign_names[key] = foreign_names(read_work(self._course, submission.id), folder)
        return self._foreign_names[key]


def _may_be_the_wrong_file(hand_in: HandIn) -> bool:
    """It earns nothing, and either the grader has a doubt or it is a blank file."""
    if not hand_in.results or not hand_in.submission.digest:
        return False
    result = hand_in.results[-1]
    if "passed" in result.statuses.values():
        return False
    return bool(result.doubts) or (hand_in.submission.label.route != "endpoint" and hand_in.is_blank)
