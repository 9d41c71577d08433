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
from ex8_staff.cli import assignments, authoring, backups, exports, history, lms, marks, people, queries, serving

# These run nobody's work, and nearly all that they make lives until they end.
BOOKKEEPING = ("assign", "deadline", "history", "merge", "move", "override", "roster", "undo", "withdraw")


class Commands(click.Group):
    """Sets the process up for any command, and turns an error that is meant for people into a message."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as a program, whose process ends with the command."""
        atexit.register(gc.freeze)  # or the last collection would walk every imported module
        if len(sys.argv) > 1 and sys.argv[1] in BOOKKEEPING:
            gc.set_threshold(1_000_000)  # or a tenth of their time goes on looking for garbage
        else:
            gc.set_threshold(20_000)  # with the default of 700, a tenth of the start-up does
        return super().__call__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a student's name
            sys.stdout.reconfigure(errors="backslashreplace")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the course's database is closed whole
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our arrays are small, and idle threads spin
        try:
            return super().invoke(ctx)
        except Ex8Error as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:  # as with `| head`. Click ends quietly.
            raise
        except OSError as error:
            message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
            raise click.ClickException(message) from None


@click.group(
    cls=Commands,
    commands=[
        authoring.new,
        authoring.data,
        authoring.build,
        authoring.release,
        authoring.gradescope,
        assignments.add,
        assignments.open_to_students,
        assignments.deadline,
        people.roster,
        people.withdraw,
        people.merge,
        people.token,
        people.staff,
        marks.grade,
        marks.override,
        marks.assign,
        marks.submissions,
        marks.move,
        queries.questions,
        queries.reply,
        history.history,
        history.undo,
        exports.export,
        exports.quiz,
        lms.lms,
        serving.serve,
        backups.backup,
        backups.restore,
    ],
)
@click.version_option(package_name="ex8")
def main() -> None:
    """Write, release and grade a notebook exercise: the current folder's, or else ex8's own."""
