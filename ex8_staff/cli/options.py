"""What several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ex8.config import Config

if TYPE_CHECKING:
    from ex8_staff.course.store import Course

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
COURSE = click.option(
    "--course", "folder", type=FOLDER, default="course", show_default=True, help="The course's folder."
)


def adopt_points(course: "Course", config: Config) -> None:
    if (before := course.points()) != config.points:
        old, new = (", ".join(f"{value:g}" for value in points.values()) for points in (before, config.points))
        click.echo(f"The points change from {old} to {new}, for everyone in the course, as grader_config.json says.")
    course.set("points", config.points)


def open_course(folder: Path, create: bool = False) -> "Course":
    from ex8_staff.course.store import Course

    return click.get_current_context().with_resource(Course(folder, create))
