"""What commands on a course have in common: opening it, choosing the assignment, acting, and saying what came of it."""

from collections import Counter
from pathlib import Path

import click

from ex8.english import counted, listed
from ex8.errors import Ex8Error
from ex8_staff.actions import exercises
from ex8_staff.actions.performing import Author, Done, perform
from ex8_staff.actions.undoing import count_graded_uploads
from ex8_staff.exercise.folder import authors_folder, load
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.term import Term
from ex8_staff.marks.rows import Row
from ex8_staff.model.actions import WHOLE_COURSE, Change
from ex8_staff.paths import BUNDLED
from ex8_staff.reports.stamps import Pages, pages_on_disk, write_and_stamp
from ex8_staff.store.assignments import Assignment
from ex8_staff.store.course import Course
from ex8_staff.store.tokens import mend_tokens_file

MAX_LISTED = 15


def open_term(folder: Path, create: bool = False) -> Term:
    """It is closed when the command ends. It may have no assignment yet."""
    course = click.get_current_context().with_resource(Course(folder, create))
    mend_tokens_file(course)
    return Term(course)


def open_ready_term(folder: Path, create: bool = False) -> Term:
    """As open_term(), with an assignment to stand in if there is none."""
    term = open_term(folder, create)
    if not term.names():
        exercises.add_placeholder(term)
    return term


def chosen_book(term: Term, named: str | None) -> Gradebook:
    """Of the assignment that is named, or else of the current folder's exercise, or else of the course's only one."""
    assignment = _chosen(term, named)
    if assignment.name not in term.names():
        raise Ex8Error(
            f"This folder's exercise, {assignment.name}, is not in the course. Add it with ex8 add, "
            f"or name one with --assignment: {listed(term.names())}."
        )
    return term.book(assignment.name)


def prepared_update(term: Term, named: str | None) -> exercises.Update:
    """For the assignment that chosen_book() would take. The current folder's exercise may be new to the course."""
    assignment = _chosen(term, named)
    source = authors_folder()
    if source and named and exercises.assignment_from(term.course, source) != assignment:
        source = None
    return exercises.prepare(assignment, source)


def put_in_force(term: Term, update: exercises.Update, config: Path | None = None) -> None:
    """And say what that changes."""
    names_before = term.names()
    for line in exercises.apply(term, update, Author.at_this_computer(), config):
        click.echo(line)
    if len(names_before) == 1 and len(term.names()) == 2:  # the first one's files move to a folder of their own
        write_and_stamp(term.first_book(), pages={})


def act(term: Term, change: Change) -> Done:
    """Carry out the change, say what it did, and bring the course's files up to date."""
    names_before = term.names()
    pages = {book.assignment.name: pages_on_disk(book) for book in term.books(change.assignment)}
    done = perform(term, change, Author.at_this_computer())
    click.echo(done)
    files_may_move = term.names() != names_before
    if files_may_move:
        refresh(term)
    else:
        for book in term.books(change.assignment):
            _write_files(term, book, pages.get(book.assignment.name, {}))
    return done


def refresh(term: Term, scope: str = WHOLE_COURSE) -> None:
    """Write one assignment's files afresh, or all, and say what work is still nobody's."""
    for book in term.books(scope):
        _write_files(term, book, pages={})


def write_marks_so_far(term: Term, assignment: str, still_to_grade: int) -> None:
    """So that slow work keeps nobody else's mark from the files."""
    book = term.book(assignment)
    write_and_stamp(book, pages={})
    rest = counted(still_to_grade, "submission")
    click.echo(f"Some work is slow, with {rest} to go. The other marks are in {book.assignment.folder / 'grades.csv'}.")


def summarise(rows: list[Row]) -> None:
    """How many rows have each status, and the notes of the first few, unsettled ones first."""
    counts = Counter(row.mark.status for row in rows).most_common()
    statuses = ", ".join(f"{count} {status}" for status, count in counts)
    students = counted(len(rows), "student")
    click.echo(f"The course has {students}: {statuses}." if rows else f"The course has {students}.")
    noted = [row for row in rows if row.note and row.hand_ins]
    noted.sort(key=lambda row: row.mark.status == "graded")
    say_some([f"{row.student.id} ({row.mark.status}): {' '.join(row.note.split())}" for row in noted])


def say_some(lines: list[str], rest_is: str = "which the report lists") -> None:
    """The first few, indented, and a count of the others."""
    for line in lines[:MAX_LISTED]:
        click.echo(f"  {line}")
    if len(lines) > MAX_LISTED:
        click.echo(f"  … and {len(lines) - MAX_LISTED} more, {rest_is}.")


def _chosen(term: Term, named: str | None) -> Assignment:
    names = term.names()
    source = authors_folder()
    here = exercises.assignment_from(term.course, source) if source and named not in names else None
    if named:
        for name in [*names, here.name] if here else names or [load(BUNDLED).exercise.name]:
            if name.casefold() == named.strip().casefold():
                return Assignment(term.course, name)
        raise Ex8Error(f"The course has no assignment {named!r}. It has {listed(names) or 'none'}.")
    if here:
        return here
    if len(names) > 1:
        raise Ex8Error(f"Say which assignment with --assignment NAME. The course has {listed(names)}.")
    return Assignment(term.course, names[0] if names else load(BUNDLED).exercise.name)


def _write_files(term: Term, book: Gradebook, pages: Pages) -> None:
    count_graded_uploads(term, book.assignment.name)
    waiting = write_and_stamp(book, pages)
    if waiting:
        names = counted(len(waiting), "name")
        click.echo(f"Work under {names} counts for nobody until you run ex8 assign NAME STUDENT:")
        say_some([str(work) for work in waiting])
