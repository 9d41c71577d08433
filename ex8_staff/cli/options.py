"""What several commands share."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ex8.english import counted

if TYPE_CHECKING:
    from ex8_staff.actions.updating import Update
    from ex8_staff.gradebook.book import Gradebook, Row
    from ex8_staff.marks.ownership import Waiting
    from ex8_staff.store.course import Course

Command = TypeVar("Command", bound=Callable[..., Any])
MAX_LISTED = 15
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
COURSE = click.option(
    "--course", "folder", type=FOLDER, default="course", show_default=True, help="The course's folder."
)
CONFIG = click.option("--config", type=FILE, help="Take the points and the time limit from this file.")


def _section(context: click.Context, option: click.Parameter, typed: str) -> str:
    if typed:
        from ex8_staff.actions.roster import checked_section

        return checked_section(typed)
    return ""


def section_option(help: str) -> Callable[[Command], Command]:
    return click.option("--section", default="", metavar="NAME", callback=_section, help=help)


def open_course(folder: Path, create: bool = False) -> "Course":
    """A new course takes its points from the config in the current folder."""
    from ex8_staff.gradebook.policy import OPEN_COURSE, take_config
    from ex8_staff.store.course import Course

    course = click.get_current_context().with_resource(Course(folder, create))
    os.environ[OPEN_COURSE] = str(folder.resolve())
    if course.get("points") is None and (said := take_config(course)):
        click.echo(said)
    return course


def put_in_force(course: "Course", update: "Update", config: Path | None = None) -> None:
    from ex8_staff.actions.updating import apply_update

    for line in apply_update(course, update, config):
        click.echo(line)


def refresh(course: "Course", book: "Gradebook | None" = None) -> list["Row"]:
    """Bring the course folder's files up to date, and say what work is still nobody's."""
    from ex8_staff.gradebook.book import Gradebook
    from ex8_staff.reports.folder import write_reports

    rows, waiting = write_reports(book or Gradebook(course))
    _say_waiting(waiting)
    return rows


def summarise(rows: list["Row"]) -> None:
    statuses = ", ".join(f"{n} {status}" for status, n in Counter(row.mark.status for row in rows).most_common())
    click.echo(f"The course has {counted(len(rows), 'student')}{': ' * bool(rows)}{statuses}.")
    noted = sorted((row for row in rows if row.note and row.hand_ins), key=lambda row: row.mark.status == "graded")
    _say_some([f"{row.student.id} ({row.mark.status}): {' '.join(row.note.split())}" for row in noted])


def _say_waiting(waiting: list["Waiting"]) -> None:
    if waiting:
        click.echo(
            f"Work under {counted(len(waiting), 'name')} counts for nobody until you run ex8 assign NAME STUDENT:"
        )
        _say_some(list(map(str, waiting)))


def _say_some(lines: list[str]) -> None:
    for line in lines[:MAX_LISTED]:
        click.echo(f"  {line}")
    if len(lines) > MAX_LISTED:
        click.echo(f"  … and {len(lines) - MAX_LISTED} more, which the report lists.")
