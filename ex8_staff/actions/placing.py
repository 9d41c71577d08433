"""What staff say about whose work is whose: all that is filed under a name, or one submission."""

import difflib
from collections import Counter

from ex8.english import counted, listed
from ex8.errors import Ex8Error
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.model.actions import Change
from ex8_staff.model.records import Decision, Submission
from ex8_staff.store.submissions import read_senders, read_submissions


def assign(book: Gradebook, typed_name: str, typed_students: list[str]) -> Change:
    """Give the work filed under a name to these students, who may be none."""
    name = _filed_name(book, typed_name)
    students = _students(book, typed_students)
    sends_for_a_group = name in students
    if not book.ownership.filed.get(name) and not sends_for_a_group and name in read_senders(book.assignment):
        raise Ex8Error(
            f"{name} sent their work themselves, so none is filed under that name. "
            "If two rows are one person, merge them. Otherwise move each submission."
        )
    summary = f"The work filed under {name} goes to {listed(students) or 'nobody'}."
    return Change("assign", summary, book.assignment.name, decisions=[_placement(book, name, students)])


def unassign(book: Gradebook, typed_name: str) -> Change:
    """Withdraw all that staff have said about the work filed under a name."""
    name = _filed_name(book, typed_name)
    if not book.ownership.placements.has(name):
        raise Ex8Error(f"The work filed under {name} has not been assigned.")
    summary = f"The work filed under {name} is no longer assigned."
    return Change("assign", summary, book.assignment.name, decisions=[Decision(0, name, "assign")])


def assign_by_name(book: Gradebook) -> Change:
    """Give each piece of waiting work to the one student who bears the full name that it came with."""
    namesakes = {}
    for work in book.ownership.unplaced.values():
        bearers = book.ownership.directory.by_name(work.label.plain_name)
        namesakes[work.label.name] = [student.id for student in bearers]
    times_named: Counter[str] = Counter()
    for students in namesakes.values():
        times_named.update(students)
    decisions = []
    for name, students in namesakes.items():
        if len(students) == 1 and times_named[students[0]] == 1:
            decisions.append(_placement(book, name, students))
    summary = f"{counted(len(decisions), 'name')} assigned, each to the one student who bears it."
    return Change("assign", summary, book.assignment.name, decisions=decisions)


def move(book: Gradebook, submission_id: int, typed_students: list[str]) -> Change:
    """Give one submission to these students, whoever it was filed under or sent by. With none, it is set aside."""
    submission = submission_numbered(book, submission_id)
    name = submission.label.name
    students = _students(book, typed_students)
    outcome = f"goes to {listed(students)}" if students else "is set aside"
    change = Change("move", f"Submission {submission_id}, of {name}, {outcome}.", book.assignment.name)
    if not book.ownership.is_moved_to(submission, students):
        change.decisions.append(Decision(0, name, "move", students, seen=(submission_id,)))
    return change


def submission_numbered(book: Gradebook, number: int) -> Submission:
    """Raises Ex8Error unless the assignment holds it."""
    found = read_submissions(book.course, [number]) if 0 < number < 2**31 else []
    if not found or found[0].assignment != book.assignment.name or not book.ownership.holds(found[0]):
        raise Ex8Error(f"{book.assignment.name} has no submission {number}.")
    return found[0]


def _filed_name(book: Gradebook, typed: str) -> str:
    names = {*book.ownership.owners, *book.ownership.directory.students}
    if typed in names:
        return typed
    alike = [name for name in names if name.casefold() == typed.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    nearest = listed(difflib.get_close_matches(typed, names)) or "none"
    raise Ex8Error(f"No work is filed under {typed!r}. The nearest: {nearest}.")


def _students(book: Gradebook, typed_students: list[str]) -> list[str]:
    """With no roster, any plain text is a student."""
    students = []
    for typed in typed_students:
        if book.ownership.has_roster:
            students += book.students_called(typed)
        elif typed.strip() and typed.isprintable():
            students.append(typed)
        else:
            raise Ex8Error("A student's id must be plain text.")
    return list(dict.fromkeys(students))


def _placement(book: Gradebook, name: str, students: list[str]) -> Decision:
    """It is about the work that waits under the name or, if none does, about all of it."""
    filed = [file.id for file in book.ownership.filed.get(name, [])]
    waiting = [number for number in filed if number in book.ownership.unplaced]
    return Decision(0, name, "assign", students, seen=tuple(waiting or filed))
