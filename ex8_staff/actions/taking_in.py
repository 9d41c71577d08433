"""ex8 grade: stores what is under a path, then grades whatever in the course is due."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.find import Found, find_submissions
from ex8_staff.formats.submissions.layout import CourseFacts
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.formats.submissions.wrong_files import why_it_is_not_work
from ex8_staff.grading.pool import Pool
from ex8_staff.marks.matching import Directory
from ex8_staff.marks.refiling import split_folders
from ex8_staff.model.records import Label, Submission
from ex8_staff.queue.due import Grading
from ex8_staff.store import ledger
from ex8_staff.store.course import Course

STORED_AT_ONCE = 25


def find(course: Course, folder: ExerciseFolder, path: Path, section: str, resources: ExitStack) -> list[Found]:
    roster = Directory(student for student in ledger.read_students(course) if student.enrolled)
    split = split_folders({submission.origin for submission in ledger.read_files(course)})

    def is_student(name: str) -> bool:
        """Or a group."""
        label = Label(f"{section}/{name}" if section else name)
        return bool(roster.owners(label, section) or roster.groups.named_in(label))

    found = find_submissions(path, course.folder, resources, CourseFacts(folder, is_student, split.__contains__))
    # A file that is given by itself, and bears no student's id, may simply be the wrong one.
    if path.is_file() and len(found) == 1 and not (found[0].label.lms_id or is_student(found[0].label.name)):
        reason = why_it_is_not_work(read_work(found[0].files, folder.exercise.name), path.name, folder)
        if reason:
            raise Ex8Error(f"{reason}, so nothing was stored.")
    return found


def store(course: Course, folder: ExerciseFolder, found: list[Found], section: str) -> Iterator[ledger.Stored]:
    """Yields a few at a time, once they are stored."""
    for start in range(0, len(found), STORED_AT_ONCE):
        some = found[start : start + STORED_AT_ONCE]
        yield ledger.add_files(course, [_read(each, folder, section) for each in some])


def _read(found: Found, folder: ExerciseFolder, section: str) -> ledger.Filed:
    label = found.label
    if section:
        label = replace(label, name=f"{section}/{label.name}")
    origin = found.origin
    if label.lms_id and not found.names_inside:  # a system's own id says whose it is, whichever download it came in
        origin = f"{label.route} {label.lms_id}"
    return ledger.Filed(label, read_work(found.files, folder.exercise.name), section, origin, found.names_inside)


def grade_due(course: Course, pool: Pool, storing: Iterable[ledger.Stored], again: bool) -> Counter[str]:
    """Returns how many submissions were new, regraded and, of those just given, unchanged."""
    grading, kinds = Grading(course), dict[int, str]()

    def due() -> Iterator[Submission]:
        newest, ungraded = ledger.newest_submission(course) or 0, {own.id for own in ledger.read_queue(course)}
        for submission in ledger.read_due(course, "any other" if again else grading.fingerprint):
            kinds[submission.id] = "new" if submission.id in ungraded else "regraded"
            yield submission
        for stored in storing:
            for submission in ledger.read_queue(course, after=newest):
                kinds[newest := submission.id] = "new"
                yield submission
            kinds.update({number: "unchanged" for number in stored.already_here if number not in kinds})

    pool.run_all(grading.result, due(), grading.keep)
    return Counter(sorted(kinds.values()))
