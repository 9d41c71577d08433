"""The ex8 command. Each command imports what it needs when it runs, because nbgrader and FastAPI load slowly."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ex8 import classic
from ex8.config import checked_endpoint
from ex8.errors import Ex8Error
from ex8.words import counted
from ex8_staff.paths import staff_config

if TYPE_CHECKING:
    from ex8_staff.course.store import Course

FOLDER = click.Path(file_okay=False, path_type=Path)
COURSE = click.option(
    "--course", "folder", type=FOLDER, default="course", show_default=True, help="The course's folder."
)
MAX_LISTED = 15


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Ex8Error as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}." if error.filename else str(error)
            ) from None


def open_course(folder: Path, create: bool = False) -> "Course":
    from ex8_staff.course.store import Course

    return click.get_current_context().with_resource(Course(folder, create))


@click.group(cls=Commands)
@click.version_option(package_name="ex8")
def main() -> None:
    """Release, grade and serve the assignment on anomaly detection and recommender systems."""


@main.command()
@click.option("--from", "source", default=classic.URL, metavar="DIR", help="A folder or a mirror to take them from.")
def data(source: str) -> None:
    """Put the classic data files in Data/."""
    classic.fetch(source)


@main.command()
def build() -> None:
    """Regenerate ex8.ipynb, the public key and the practice data."""
    from ex8_staff.assignment.build import build

    click.echo("\n".join(f"Wrote {path}" for path in build()) or "Everything is up to date.")


@main.command()
@click.option("--out", type=FOLDER, default="release", show_default=True)
def release(out: Path) -> None:
    """Write the handout and an nbgrader course."""
    from ex8_staff.assignment.release import release

    config = staff_config()
    click.echo("Building the release, and grading its solution with nbgrader…")
    release(out, config)
    click.echo(f"The solution earns {sum(config.points.values()):g}, which is full marks.")
    click.echo(f"For students: {out / 'ex8.zip'} (unzipped in {out / 'ex8'})")
    click.echo(f"For staff only, with the solution: {out / 'nbgrader'}")


@main.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@COURSE
@click.option("--again", is_flag=True, help="Regrade even what has not changed, say after installing a package.")
@click.option("--unconfined", is_flag=True, help="Run student code with your own rights. Only the time limit holds.")
def grade(path: Path, folder: Path, again: bool, unconfined: bool) -> None:
    """Grade a notebook, a folder or a zip."""
    from ex8_staff.grading.batch import grade_path
    from ex8_staff.reports.folder import write_reports

    if path.resolve() == folder.resolve():
        raise Ex8Error("The submissions and the course need a folder each.")
    config, course = staff_config(), open_course(folder, create=True)
    try:
        tally = grade_path(path, course, config, not unconfined, again)
    except KeyboardInterrupt:
        raise Ex8Error("Stopped. The finished results are kept, and the same command grades the rest.") from None
    click.echo(f"{counted(tally.total(), 'submission')}: {', '.join(f'{n} {what}' for what, n in tally.items())}.")
    rows = write_reports(course)
    statuses = ", ".join(f"{n} {status}" for status, n in Counter(row.status for row in rows).most_common())
    click.echo(f"The course has {counted(len(rows), 'student')}: {statuses}.")
    noted = sorted(
        (row for row in rows if row.notes and row.status != "missing"), key=lambda row: row.status == "graded"
    )
    for row in noted[:MAX_LISTED]:
        click.echo(f"  {row.student.id} ({row.status}): {' '.join(row.note.split())}")
    if len(noted) > MAX_LISTED:
        click.echo(f"  … and {len(noted) - MAX_LISTED} more with a note.")
    click.echo(f"Open {folder / 'report.html'}. The marks are in grades.csv, and the students' pages in feedback/.")


@main.command()
@click.argument("student")
@click.argument("marks", nargs=-1, metavar="[PART=POINTS]...")
@click.option("--reason", required=True, help="Kept with the mark, and shown to the student.")
@COURSE
def override(student: str, marks: list[str], reason: str, folder: Path) -> None:
    """Set marks by hand, as in 3=20. PART=auto withdraws one. With no marks, accept a row that is under review."""
    from ex8_staff.course.overrides import record_override
    from ex8_staff.course.students import existing_student
    from ex8_staff.reports.folder import write_reports

    course = open_course(folder)
    student = existing_student(course, student)
    record_override(course, student, marks, reason)
    [row] = [row for row in write_reports(course) if row.student.id == student]
    click.echo(
        f"{student}: {'no total until every part has a mark' if row.total is None else f'{row.total:g}'} ({row.status})."
    )
