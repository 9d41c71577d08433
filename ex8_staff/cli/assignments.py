"""Commands that set an assignment: add it, open it, and give it a deadline."""

from pathlib import Path

import click

from ex8.errors import Ex8Error
from ex8_staff.cli.options import ASSIGNMENT, CONFIG, COURSE, ZONE


@click.command()
@click.argument(
    "source", metavar="[DIR]", type=click.Path(exists=True, file_okay=False, path_type=Path), required=False
)
@COURSE
@CONFIG
def add(source: Path | None, folder: Path, config: Path | None) -> None:
    """Check the exercise in DIR, or the current one, and add it to the course or update it."""
    from ex8_staff.actions import exercises
    from ex8_staff.cli.session import open_term, put_in_force, refresh
    from ex8_staff.exercise.folder import DEFINITION, SOURCE, authors_folder, is_an_exercise, load
    from ex8_staff.paths import BUNDLED
    from ex8_staff.store.assignments import Assignment

    bundled = load(BUNDLED)
    source = source.resolve() if source else authors_folder()
    if source in (bundled.path, bundled.home.resolve()):
        source = None
    if source and not is_an_exercise(source):
        raise Ex8Error(f"{source} holds no {DEFINITION} and {SOURCE}. ex8 new starts an exercise.")
    term = open_term(folder, create=True)
    if source:
        assignment = exercises.assignment_from(term.course, source)
    else:
        assignment = Assignment(term.course, bundled.exercise.name)
    update = exercises.prepare(assignment, source)
    if update.problem:
        raise Ex8Error(update.problem)
    put_in_force(term, update, config)
    refresh(term, assignment.name)
    click.echo(f"The course goes by this version of {assignment.name}. ex8 grade or ex8 serve marks work by it.")


@click.command(name="open")
@click.argument("when", default="now")
@ZONE
@COURSE
@ASSIGNMENT
def open_to_students(when: str, zone: str | None, folder: Path, assignment: str | None) -> None:
    """Let students see an assignment, and submit to it.

    WHEN is "now", a time such as "2027-03-01 09:00", or "never" to hide it again.
    """
    from ex8_staff.actions.settings import set_opening
    from ex8_staff.cli.session import act, chosen_book, open_ready_term

    term = open_ready_term(folder)
    act(term, set_opening(chosen_book(term, assignment), when, zone))


@click.command()
@click.argument("when")
@ZONE
@click.option("--late-per-day", metavar="PERCENT|none", help="Count late work, less this for each day begun.")
@click.option("--grace-days", type=float, metavar="N", help="Days after the deadline that cost nothing.")
@click.option("--student", help="Give this student an extension, and leave the class's deadline alone.")
@COURSE
@ASSIGNMENT
def deadline(
    when: str,
    zone: str | None,
    late_per_day: str | None,
    grace_days: float | None,
    student: str | None,
    folder: Path,
    assignment: str | None,
) -> None:
    """Set the deadline and the late policy, or an extension.

    WHEN is written as "2027-03-15 23:59", or is "none", or "lms" for Canvas's due dates. Late work does not count
    until you give --late-per-day. An option that you leave out stays as it was.
    """
    from ex8_staff.actions.decisions import extend
    from ex8_staff.actions.settings import set_deadline
    from ex8_staff.cli.session import act, chosen_book, open_ready_term

    gives_a_policy = late_per_day is not None or grace_days is not None
    if student and gives_a_policy:
        raise click.UsageError("The late policy is the whole class's. Leave it out of an extension.")
    term = open_ready_term(folder, create=not student)
    book = chosen_book(term, assignment)
    if student:
        act(term, extend(book, book.students_called(student), when, zone))
        return
    before = book.policy.deadline
    penalty = None
    if late_per_day is not None:
        penalty = _penalty(late_per_day)
    elif before:
        penalty = before.late_per_day
    if grace_days is None and before:
        grace_days = before.grace_days
    act(term, set_deadline(book, when, zone, penalty, grace_days or 0))


def _penalty(typed: str) -> float | None:
    """None if late work is not to count."""
    from ex8_staff.actions.typed_times import means_none

    if means_none(typed):
        return None
    try:
        return float(typed)
    except ValueError:
        raise click.UsageError('--late-per-day takes a number, or "none" if late work is not to count.') from None
