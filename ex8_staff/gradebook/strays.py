"""Tells staff when a row in review holds work for another assignment.

This is worked out when rows are read, so the other assignment may be added after the work was graded.
"""

from dataclasses import replace

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.functions import foreign_names
from ex8_staff.gradebook.catalogue import Catalogue, asking_for, either
from ex8_staff.marks.hand_ins import HandIn
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Submission
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import read_work


class Strays:
    """For one assignment. It reads a submission's work at most once for each version of the exercise."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._catalogue = Catalogue(course)
        self._foreign_names: dict[tuple[int, ExerciseFolder], set[str]] = {}

    def noted(self, rows: list[Row], folder: ExerciseFolder) -> list[Row]:
        """The same rows, with a hint for each such submission."""
        suspects = [_suspects(row) for row in rows]
        if not any(suspects) or not folder.is_checked:
            return rows
        entries = self._catalogue.entries()
        if len(entries) == 1:
            return rows
        noted = []
        for row, submissions in zip(rows, suspects, strict=True):
            hints = []
            for submission in submissions:
                others = asking_for(self._names_in(submission, folder), entries)
                if others:
                    hints.append(f"Submission {submission.id} looks like work for {either(others)}.")
            noted.append(replace(row, hints=row.hints + hints) if hints else row)
        return noted

    def _names_in(self, submission: Submission, folder: ExerciseFolder) -> set[str]:
        key = (submission.id, folder)
        if key not in self._foreign_names:
            self._foreign_names[key] = foreign_names(read_work(self._course, submission.id), folder)
        return self._foreign_names[key]


def _suspects(row: Row) -> list[Submission]:
    if row.mark.status != "review":
        return []
    return [hand_in.submission for hand_in in row.hand_ins if _may_be_the_wrong_file(hand_in)]


def _may_be_the_wrong_file(hand_in: HandIn) -> bool:
    """It earns nothing, and either the grader has a doubt or it is a blank file."""
    if not hand_in.results or not hand_in.submission.digest:
        return False
    result = hand_in.results[-1]
    if "passed" in result.statuses.values():
        return False
    return bool(result.doubts) or (hand_in.submission.label.route != "endpoint" and hand_in.is_blank)
