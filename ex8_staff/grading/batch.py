"""ex8 grade: stores what is under a path, then grades whatever in the course is due."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ex8_staff.course import ledger
from ex8_staff.course.identity import split_folders
from ex8_staff.course.matching import Directory
from ex8_staff.course.records import Label, Submission
from ex8_staff.course.store import Course
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.grading.pool import Pool
from ex8_staff.grading.queue import Grading
from ex8_staff.submissions.find import Found, Known, find_submissions
from ex8_staff.submissions.read import read_work
from ex8_staff.submissions.work import Work

STORED_AT_ONCE = 25


def find(course: Course, folder: ExerciseFolder, path: Path, section: str, resources: ExitStack) -> list[Found]:
    roster = Directory(student for student in ledger.read_students(course) if student.enrolled)
    split = split_folders({submission.origin for submission in ledger.read_files(course)})

    def is_student(name: str) -> bool:
        return bool(roster.owners(Label(f"{section}/{name}" if section else name)))

    return find_submissions(path, course.folder, resources, Known(folder, is_student, split.__contains__))


def store(course: Course, folder: ExerciseFolder, found: list[Found], section: str) -> Iterator[list[int]]:
    """Yields the ids of a few at a time, once they are stored."""

    def read(own: Found) -> tuple[Label, dict[str, str], Work]:
        label = replace(own.label, name=f"{section}/{own.label.name}") if section else own.label
        # A system's own id says whose it is, so the same work in another download is the same submission.
        origin = f"{label.route} {label.lms_id}" if label.lms_id and not own.several else own.origin
        return (
            label,
            {"section": section, "origin": origin, "several": own.several},
            read_work(own.files, folder.exercise.name),
        )

    for start in range(0, len(found), STORED_AT_ONCE):
        yield ledger.add_files(course, map(read, found[start : start + STORED_AT_ONCE]))


def grade_due(course: Course, pool: Pool, storing: Iterable[list[int]], again: bool) -> Counter[str]:
    """Returns how many submissions were new, regraded and, of those just given, unchanged."""
    grading, kinds = Grading(course), dict[int, str]()

    def due() -> Iterator[Submission]:
        newest, ungraded = ledger.newest_submission(course) or 0, {own.id for own in ledger.read_queue(course)}
        for submission in ledger.read_due(course, "any other" if again else grading.fingerprint):
            kinds[submission.id] = "new" if submission.id in ungraded else "regraded"
            yield submission
        for ids in storing:
            for submission in ledger.read_queue(course, after=newest):
                kinds[newest := submission.id] = "new"
                yield submission
            kinds.update({number: "unchanged" for number in ids if number not in kinds})

    pool.run_all(grading.result, due(), grading.keep)
    return Counter(sorted(kinds.values()))
