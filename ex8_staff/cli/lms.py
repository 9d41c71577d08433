"""Commands about the LMS that the course is connected to."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.cli.options import COURSE

if TYPE_CHECKING:  # the commands import these only when they run, so that ex8 --help is quick
    from ex8_staff.lti.records import LmsClass


@click.group()
def lms() -> None:
    """See and steer what goes to your LMS. The server sends the marks."""


@lms.command()
@COURSE
def status(folder: Path) -> None:
    """List the LMS's columns by number, with the marks that are not there and why."""
    from ex8_staff.cli.session import open_ready_term, say_some
    from ex8_staff.lti.records import is_paused, read_classes
    from ex8_staff.lti.status import lms_status, who_charges

    term = open_ready_term(folder)
    classes = read_classes(term.course)
    found = lms_status(term, classes)
    if is_paused(term.course):
        click.echo("This course was restored from a backup, and sends nothing until you run ex8 lms resume.")
    columns = _numbered_columns(classes)
    if not columns:
        click.echo("No connected class has a column yet. The server's LMS page says what to do.")
    for number, (lms_class, url) in columns.items():
        assignment = lms_class.columns[url].assignment
        marks = found.columns[url]
        click.echo(f"{number}. {lms_class.title}, {lms_class.name_of(url)}: gets {assignment or 'no marks'}. {marks}")
        if assignment in term.names():
            click.echo(f"  {who_charges(term.book(assignment).policy)}")
        lines = marks.failed + marks.out_of_date + marks.held
        say_some([f"{line.student}: {line.text}" for line in lines], "which the LMS page lists")
    if found.unmatched:
        click.echo(f"From the LMS, and matching nobody on the roster: {listed(found.unmatched)}. See ex8 merge --help.")
    if columns and found.unknown:
        click.echo(f"Not known to the LMS: {listed(found.unknown)}.")


@lms.command()
@click.argument("number", type=int)
@click.argument("assignment")
@COURSE
@click.option("--keep", is_flag=True, help='With "none": leave the marks that the column has.')
def column(number: int, assignment: str, folder: Path, keep: bool) -> None:
    """Give a column the marks of ASSIGNMENT, or "none". ex8 lms status gives its NUMBER."""
    from ex8_staff.actions.connecting import choose_column
    from ex8_staff.cli.session import act, chosen_book, open_ready_term
    from ex8_staff.lti.records import EMPTY_IT, KEEP_ITS_MARKS, read_classes

    if keep and assignment != "none":
        raise click.UsageError('--keep goes only with "none".')
    term = open_ready_term(folder)
    columns = _numbered_columns(read_classes(term.course))
    if number not in columns:
        raise Ex8Error(f"There is no column {number}. ex8 lms status lists them.")
    if assignment == "none":
        gets = KEEP_ITS_MARKS if keep else EMPTY_IT
    else:
        gets = chosen_book(term, assignment).assignment.name
    lms_class, url = columns[number]
    act(term, choose_column(term, lms_class.id, url, gets))


@lms.command()
@COURSE
@click.option("--stop", is_flag=True, help="No longer follow it.")
def roster(folder: Path, stop: bool) -> None:
    """Enrol who has joined and withdraw who has left: now, and every hour while the server runs."""
    from ex8_staff.actions.connecting import follow_roster, stop_following_roster
    from ex8_staff.cli.session import act, open_ready_term

    term = open_ready_term(folder)
    act(term, stop_following_roster(term) if stop else follow_roster(term))


@lms.command()
@COURSE
def resume(folder: Path) -> None:
    """Let a course that was restored from a backup send marks. Stop any other copy first."""
    from ex8_staff.actions import connecting
    from ex8_staff.actions.performing import Author
    from ex8_staff.cli.session import open_ready_term
    from ex8_staff.lti.records import read_classes

    term = open_ready_term(folder)
    said = connecting.resume(term, Author.at_this_computer())
    click.echo(f"{said} {connecting.what_is_to_be_sent(term, read_classes(term.course))}")


def _numbered_columns(classes: "dict[str, LmsClass]") -> "dict[int, tuple[LmsClass, str]]":
    """Each live column of a connected class, with its address."""
    columns = []
    for lms_class in classes.values():
        for url, its_column in lms_class.columns.items():
            if lms_class.is_approved and not its_column.is_gone:
                columns.append((lms_class, url))
    return dict(enumerate(columns, 1))
