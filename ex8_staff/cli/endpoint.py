"""Commands that run the grading endpoint."""

from pathlib import Path

import click

from ex8.words import counted
from ex8_staff.cli.options import COURSE, EXISTING, adopt_points, open_course
from ex8_staff.paths import staff_config


@click.command()
@click.argument("file", type=EXISTING)
@COURSE
def roster(file: Path, folder: Path) -> None:
    """Enrol a class from a CSV file, and write its tokens."""
    from ex8_staff.course.roster import enrol, read_roster
    from ex8_staff.course.tokens import TOKENS_FILE

    people = read_roster(file)
    new, absent = enrol(open_course(folder, create=True), people)
    click.echo(
        f"{counted(len(people), 'student')} in {file}: {new} new, and {len(people) - new} who keep their tokens."
    )
    click.echo(f"Send each student their own token from {folder / TOKENS_FILE}.")
    if absent:
        click.echo(
            f"{counted(absent, 'earlier token')} still valid, but no longer in that file. ex8 token issues a new one."
        )


@click.command()
@click.argument("student")
@COURSE
def token(student: str, folder: Path) -> None:
    """Reissue one student's token. The old one stops working."""
    from ex8_staff.course.students import existing_student
    from ex8_staff.course.tokens import TOKENS_FILE, issue_tokens

    course = open_course(folder)
    student = existing_student(course, student)
    with course.writing() as connection:
        issue_tokens(connection, folder, [student])
    click.echo(f"The new token of {student} is in {folder / TOKENS_FILE}.")


@click.command()
@click.argument("when")
@click.option("--zone", help="A time zone, such as Europe/Berlin. Later commands reuse it.")
@click.option("--student", help="Give this student an extension, and leave the class's deadline alone.")
@COURSE
def deadline(when: str, zone: str | None, student: str | None, folder: Path) -> None:
    """Set the deadline or an extension.

    WHEN is written as "2027-03-15 23:59", or is "none".
    """
    from ex8_staff.course.deadline import set_deadline
    from ex8_staff.course.students import existing_student

    course = open_course(folder)
    click.echo(set_deadline(course, when, zone, student and existing_student(course, student)))


@click.command()
@COURSE
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Keep this, and put an HTTPS proxy in front.")
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="Server processes.")
@click.option("--new-password", is_flag=True, help="Replace the instructor's password.")
def serve(folder: Path, port: int, host: str, workers: int, new_password: bool) -> None:
    """Run the grading endpoint and the instructor's page."""
    from ex8_staff.course.tokens import PASSWORD_FILE, ensure_password
    from ex8_staff.server.app import check_port, serve

    check_port(host, port)
    course = open_course(folder, create=True)
    adopt_points(course, staff_config())
    ensure_password(course, new_password)
    click.echo(f"Serving {folder} at http://{f'[{host}]' if ':' in host else host}:{port}. Ctrl-C stops it.")
    click.echo(f"That address is also the instructor's page. Its password is in {folder / PASSWORD_FILE}.")
    serve(folder, host, port, workers)
