"""The options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
COURSE = click.option(
    "--course", "folder", type=FOLDER, default="course", show_default=True, help="The course's folder."
)
ASSIGNMENT = click.option(
    "--assignment", metavar="NAME", help="Which one.  [default: this folder's exercise, or the only one]"
)
CONFIG = click.option("--config", type=FILE, help="Take the points and the time limit from this file.")
ZONE = click.option("--zone", help="A time zone, such as Europe/Berlin. Later commands reuse it.")


def section_option(help: str) -> Callable[[Command], Command]:
    """--section, with what it means for one command."""
    return click.option("--section", default="", metavar="NAME", callback=_checked_section, help=help)


def _checked_section(context: click.Context, option: click.Parameter, typed: str) -> str:
    if not typed:
        return ""
    from ex8_staff.formats.rosters import checked_section

    return checked_section(typed)
