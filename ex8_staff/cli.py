"""The ex8 command. Each command imports what it needs when it runs, because nbgrader and FastAPI load slowly."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ex8 import classic
from ex8.config import checked_endpoint
from ex8.errors import Ex8Error
from ex8_staff.paths import staff_config

FOLDER = click.Path(file_okay=False, path_type=Path)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Ex8Error as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            raise click.ClickException(f"{error.filename}: {error.strerror}." if error.filename else str(error)) from None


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
