"""Commands that set up a class, and run its endpoint."""

from pathlib import Path

import click

from ex8.english import counted
from ex8.errors import Ex8Error
from ex8_staff.cli.options import CONFIG, COURSE, EXISTING, open_course, put_in_force, refresh, section_option


@click.command()
@click.argument("file", type=EXISTING)
@COURSE
@section_option("Put this before each id, for sections whose ids repeat.")
@click.option("--remove", "is_removing", is_flag=True, help="Take the students in FILE off the roster instead.")
def roster(file: Path, folder: Path, section: str, is_removing: bool) -> None:
    """Enrol a class from a CSV file, and write its tokens."""
    from ex8_staff.actions.roster import enrol, read_roster, remove
    from ex8_staff.store.tokens import TOKENS_FILE

    listed, course = read_roster(file, section), open_course(folder, create=not is_removing)
    if is_removing:
        click.echo(remove(course, listed))
        refresh(course)
        return
    (new, absent), everyone = enrol(course, listed), len(listed.people)
    click.echo(f"{counted(everyone, 'student')} in {file}: {new} new, and {everyone - new} who keep their tokens.")
    click.echo(f"If they will submit from the notebook, send each their own token from {folder / TOKENS_FILE}.")
    if absent:
        click.echo(
            f"{counted(absent, 'earlier token')} still valid, but no longer in that file. ex8 token issues a new one."
        )
    refresh(course)


@click.command()
@click.argument("student")
@COURSE
def token(student: str, folder: Path) -> None:
    """Reissue one student's token. The old one stops working."""
    from ex8_staff.gradebook.book import Gradebook
    from ex8_staff.store.tokens import TOKENS_FILE, reissue

    book = Gradebook(open_course(folder))
    students = book.students_called(student)
    reissue(book.course, students)
    click.echo(f"The new token of {', '.join(students)} is in {folder / TOKENS_FILE}.")
    refresh(book.course)


@click.command()
@click.argument("when")
@click.option("--zone", help="A time zone, such as Europe/Berlin. Later commands reuse it.")
@click.option("--late-per-day", type=float, metavar="PERCENT", help="Count late work, less this for each day begun.")
@click.option("--grace-days", type=float, metavar="N", help="Days after the deadline that cost nothing.")
@click.option("--student", help="Give this student an extension, and leave the class's deadline alone.")
@COURSE
def deadline(
    when: str, zone: str | None, late_per_day: float | None, grace_days: float | None, student: str | None, folder: Path
) -> None:
    """Set the deadline and the late policy, or an extension.

    WHEN is written as "2027-03-15 23:59", or is "none". Late work does not count until you give
    --late-per-day. With neither that nor --grace-days, the policy stays as it was.
    """
    from ex8_staff.actions.deadline import set_deadline
    from ex8_staff.actions.decisions import Author, extend, record_setting
    from ex8_staff.gradebook.book import Gradebook

    if student and (late_per_day, grace_days) != (None, None):
        raise click.UsageError("The late policy is the whole class's. Leave it out of an extension.")
    course = open_course(folder, create=not student)
    if student:
        book = Gradebook(course)
        click.echo("\n".join(extend(book, each, when, zone, Author()) for each in book.students_called(student)))
    else:
        if (late_per_day, grace_days) == (None, None) and (before := course.get("deadline")):
            late_per_day, grace_days = before.get("late_per_day"), before.get("grace_days")
        click.echo(said := set_deadline(course, when, zone, late_per_day, grace_days or 0))
        record_setting(course, said.partition("\n")[0], Author())
    refresh(course)


@click.command()
@COURSE
@CONFIG
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Keep this, and put an HTTPS proxy in front.")
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="Processes that answer requests.")
@click.option("--new-password", is_flag=True, help="Replace the password of the account 'instructor'.")
def serve(folder: Path, config: Path | None, port: int, host: str, workers: int, new_password: bool) -> None:
    """Run the grading endpoint and the pages for staff and students."""
    from ex8_staff.sandbox.enclosure import require_walls

    require_walls()
    from ex8_staff.actions.updating import prepare_update
    from ex8_staff.server.app import check_port, grading, serve
    from ex8_staff.store.accounts import FIRST_ACCOUNT, PASSWORD_FILE, ensure_an_account

    check_port(host, port)
    course = open_course(folder, create=True)
    update = prepare_update(course)
    put_in_force(course, update, config)
    if update.problem:  # students must still be able to hand in
        click.echo(update.problem, err=True)
    with grading(folder):
        ensure_an_account(course, new_password)
        refresh(course)
        click.echo(f"Serving {folder} at http://{f'[{host}]' if ':' in host else host}:{port}. Ctrl-C stops it.")
        if (folder / PASSWORD_FILE).exists():
            click.echo(
                f"Open that address, and sign in as {FIRST_ACCOUNT} with the password in {folder / PASSWORD_FILE}."
            )
        serve(folder, host, port, workers)


@click.command()
@click.argument("name")
@COURSE
@click.option("--remove", is_flag=True, help="Close the account. Its decisions stay.")
def staff(name: str, folder: Path, remove: bool) -> None:
    """Make or reset a staff account, and print its password."""
    from ex8_staff.store import accounts

    course, name = open_course(folder, create=not remove), name.strip().lower()
    if not remove:
        click.echo(f"The password of {name} is {accounts.reset_account(course, name)}")
    elif name not in accounts.staff_names(course):
        raise Ex8Error(f"There is no account {name!r}.")
    else:
        accounts.remove_account(course, name)
        click.echo(f"{name} can no longer sign in.")
