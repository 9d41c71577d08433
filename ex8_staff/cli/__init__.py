"""The ex8 command. Each command imports what it needs when it runs, because nbgrader and FastAPI load slowly."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import Any

import click

from ex8.errors import Ex8Error
from ex8_staff.cli import authoring, endpoint, marks


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a student's name
            sys.stdout.reconfigure(errors="backslashreplace")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the course's database is closed whole
        atexit.register(gc.freeze)  # or the last collection would walk every imported module
        gc.set_threshold(20_000)  # with the default of 700, a tenth of the start-up goes on collecting
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small, and idle threads spin
        try:
            return super().invoke(ctx)
        except Ex8Error as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:  # as with `| head`. Click ends quietly.
            raise
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}." if error.filename else str(error)
            ) from None


@click.group(
    cls=Commands,
    commands=[
        *(authoring.new, authoring.data, authoring.build, authoring.release, authoring.gradescope),
        *(marks.grade, marks.assign, marks.override, marks.export, marks.quiz),
        *(endpoint.roster, endpoint.token, endpoint.deadline, endpoint.serve, endpoint.staff),
    ],
)
@click.version_option(package_name="ex8")
def main() -> None:
    """Write, release and grade a notebook exercise: the current folder's, or else ex8's own."""
