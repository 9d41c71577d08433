"""Takes in the work under a path, and grades whatever in the assignment is due."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.actions.performing import Author
from ex8_staff.actions.typed_times import typed_moment
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.find import Found, find_submissions
from ex8_staff.formats.submissions.layout import CourseFacts
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.formats.submissions.wrong_files import why_it_is_not_work
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.catalogue import either, meant_for_others
from ex8_staff.grading.pool import Pool
from ex8_staff.marks.matching import Directory
from ex8_staff.marks.ownership import moved_submissions
from ex8_staff.marks.refiling import split_folders
from ex8_staff.model.actions import Change
from ex8_staff.model.lateness import iso_time
from ex8_staff.model.records import Label, Result, Submission
from ex8_staff.queue.due import Grading
from ex8_staff.store import history, results, submissions
from ex8_staff.store.assignments import Assignment, zone_of

STORED_AT_ONCE = 25
ANY_GRADER = "no result has this fingerprint"
NO_ZONE = (
    "The hand-in time is read in the course's time zone, and there is none, so nothing was stored. "
    'Set the deadline first, or write the time with its offset, as in "2027-03-15 18:30+01:00".'
)


def find(assignment: Assignment, folder: ExerciseFolder, path: Path, section: str, resources: ExitStack) -> list[Found]:
    """The submissions under a path, with their files still unread."""
    students = history.read_roster(assignment.course, assignment.name).students.values()
    roster = Directory(student for student in students if student.enrolled)
    split = split_folders({file.origin for file in history.read_facts(assignment).standing().files})

    def is_student(name: str) -> bool:
        """Or a group."""
        label = Label(f"{section}/{name}" if section else name)
        return bool(roster.owners(label, section) or roster.groups.named_in(label))

    facts = CourseFacts(folder, is_student, split.__contains__)
    found = find_submissions(path, assignment.course.folder, resources, facts)
    # A file that is given by itself may simply be the wrong one.
    if path.is_file() and len(found) == 1 and not found[0].label.lms_id:
        work = read_work(found[0].files, folder.exercise.name)
        others = meant_for_others(work, folder, assignment.course)
        if others:
            raise Ex8Error(f"{path.name} is work for {either(others)}, not {assignment.name}, so nothing was stored.")
        reason = why_it_is_not_work(work, path.name, folder)
        if reason and not is_student(found[0].label.name):
            raise Ex8Error(f"{reason}, so nothing was stored.")
    return found


def handed_in_at(assignment: Assignment, found: list[Found], when: str) -> list[Found]:
    """Give one student's work, such as an emailed notebook, the time that staff typed."""
    if len(found) != 1:
        raise Ex8Error("A hand-in time goes with one student's work, so nothing was stored.")
    [work] = found
    if work.label.route != "file":
        raise Ex8Error("That work takes its time from the system that it came from, so nothing was stored.")
    zone = zone_of(assignment.course, assignment.settings())
    try:
        moment = typed_moment(when, zone)
    except Ex8Error:
        if zone:
            raise
        raise Ex8Error(NO_ZONE) from None
    return [replace(work, label=replace(work.label, handed_in=iso_time(moment)))]


@dataclass
class Upload:
    """Stores what was found as one action. If it is all in the course already, there is no action."""

    assignment: Assignment
    folder: ExerciseFolder
    name: str  # of the file or folder
    section: str
    by: Author
    action: int | None = None
    new: list[int] = field(default_factory=list)  # the ids of the submissions
    already_here: list[int] = field(default_factory=list)
    _recorded: set[int] = field(default_factory=set)  # those already here that the action is known to hold

    def store(self, found: list[Found]) -> None:
        """All of it."""
        for _ in self.store_in_steps(found):
            pass

    def store_in_steps(self, found: list[Found]) -> Iterator[None]:
        """Pauses after each few, so that grading can begin before all are stored."""
        for start in range(0, len(found), STORED_AT_ONCE):
            self.store_files([self._read(each) for each in found[start : start + STORED_AT_ONCE]])
            yield

    def store_files(self, files: list[submissions.Filed]) -> None:
        """In one write."""
        rows = submissions.rows_for(self.assignment, files)
        with self.assignment.course.writing(exclusive=True) as connection:
            batch = submissions.sort_files(connection, self.assignment, rows)
            self.already_here += batch.already_here
            if not batch.new and self.action is None:
                return
            if self.action is None:
                change = Change("upload", f"Took in the work in {self.name}.", self.assignment.name)
                self.action = history.record(connection, change, self.by.name)
            self.new += submissions.add_files(connection, self.assignment, self.action, batch.new)
            repeated = set(self.already_here) - set(self.new) - self._recorded
            submissions.add_repeats(connection, self.assignment, self.action, repeated)
            self._recorded |= repeated

    def _read(self, found: Found) -> submissions.Filed:
        label = found.label
        if self.section:
            label = replace(label, name=f"{self.section}/{label.name}")
        origin = found.origin
        if label.lms_id and not found.names_inside:  # a system's own id says whose it is, in any download
            origin = f"{label.route} {label.lms_id}"
        work = read_work(found.files, self.folder.exercise.name, self.folder.written)
        return submissions.Filed(label, work, self.section, origin, found.names_inside)


def remarks_on_moved(book: Gradebook, upload: Upload) -> list[str]:
    """Giving the same file again does not bring back a submission that staff have moved or set aside."""
    moved = moved_submissions(book.decisions)
    numbers = [number for number in upload.already_here if number in moved]
    if not numbers:
        return []
    return [f"Moved or set aside, and still so: submission {listed(numbers)}. The history can undo that."]


def grade_due(upload: Upload, pool: Pool, found: list[Found], again: bool) -> Counter[str]:
    """Store what was found while grading. Returns how many submissions were new, regraded and unchanged."""
    assignment = upload.assignment
    course = assignment.course
    grading = Grading(assignment)
    kinds: dict[int, str] = {}

    def due() -> Iterator[Submission]:
        ungraded = {submission.id for submission in results.read_ungraded(course)}
        for submission in results.read_due(assignment, ANY_GRADER if again else grading.fingerprint):
            kinds[submission.id] = "new" if submission.id in ungraded else "regraded"
            yield submission
        for _ in upload.store_in_steps(found):
            just_stored = [number for number in upload.new if number not in kinds]
            for submission in submissions.read_submissions(course, just_stored):
                kinds[submission.id] = "new"
                yield submission

    def keep(finished: Iterable[tuple[Submission, Result]]) -> None:
        grading.keep([results.Graded(submission, result) for submission, result in finished])

    pool.run_all(grading.result, due(), keep)
    for number in upload.already_here:
        kinds.setdefault(number, "unchanged")
    return Counter(sorted(kinds.values()))
