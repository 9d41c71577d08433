"""Commands that make the assignment."""

from dataclasses import replace
from pathlib import Path

import click

from ex8 import classic
from ex8.config import Config, checked_endpoint
from ex8.errors import Ex8Error
from ex8_staff.cli.options import COURSE, FILE, FOLDER, follow_config, open_course, refresh
from ex8_staff.course.lateness import Deadline
from ex8_staff.paths import staff_config


@click.command()
@click.option("--from", "source", default=classic.URL, metavar="DIR", help="A folder or a mirror to take them from.")
def data(source: str) -> None:
    """Put the classic data files in Data/."""
    classic.fetch(source)


@click.command()
def build() -> None:
    """Regenerate ex8.ipynb, the key and the practice data."""
    from ex8_staff.assignment.build import build

    click.echo("\n".join(f"Wrote {path}" for path in build()) or "Everything is up to date.")


@click.command()
@click.option("--out", type=FOLDER, default="release", show_default=True, help="The folder to write into.")
@click.option("--endpoint", metavar="URL", help="The address of your ex8 serve, for students to submit to.")
def release(out: Path, endpoint: str | None) -> None:
    """Write the handout and an nbgrader course."""
    from ex8.client import is_safe
    from ex8_staff.assignment.release import release

    config = staff_config()
    try:
        config = replace(config, endpoint=checked_endpoint(endpoint)) if endpoint else config
    except ValueError as error:
        raise Ex8Error(f"--endpoint: {error}.") from None
    if config.endpoint and not is_safe(config.endpoint):
        raise Ex8Error(f"{config.endpoint} is plain HTTP, and notebooks refuse to send a token that way. Use https://.")
    click.echo("Building the release, and grading its solution with nbgrader…")
    release(out, config)
    click.echo(f"The solution earns {sum(config.points.values()):g}, which is full marks.")
    click.echo(f"For students: {out / 'ex8.zip'} (unzipped in {out / 'ex8'})")
    click.echo(f"For staff only, with the solution: {out / 'nbgrader'}")


@click.command()
@click.option("--out", type=FILE, default="autograder.zip", show_default=True, help="The zip to write.")
@COURSE
def gradescope(out: Path, folder: Path) -> None:
    """Build a Gradescope autograder, with the course's points and late policy if there is a course."""
    from ex8_staff.course.policy import Policy
    from ex8_staff.exports.gradescope.build import build_autograder

    config, deadline = staff_config(), None
    if folder.exists():
        follow_config(course := open_course(folder), None)
        policy = Policy.of(course.settings())
        config, deadline = Config(None, policy.points, policy.seconds), policy.deadline
        refresh(course)
    build_autograder(out, config, deadline)
    click.echo(f"Gradescope's own due dates hold. {(deadline or Deadline(0)).policy()}")
    click.echo(
        f"Upload {out} to a programming assignment worth {sum(config.points.values()):g} points. It holds the solution."
    )
