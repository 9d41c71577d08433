"""Turns an error in an exercise's code into a message for its author."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import extract_tb

from ex8.errors import Ex8Error
from ex8_staff.exercise.packages import explain_failed_import


@contextmanager
def authors_fault(what: str) -> Iterator[None]:
    """An error in the block becomes an Ex8Error that starts with `what`, and names the line in exercise.py."""
    try:
        yield
    except Ex8Error:
        raise
    except (Exception, SystemExit) as error:
        cause = error.__cause__ or error
        explain_failed_import(cause, _place_of(cause))
        raise Ex8Error(f"{what}{_place_of(cause)}: {type(cause).__name__}: {cause}") from None


def _place_of(error: BaseException) -> str:
    for frame in reversed(extract_tb(error.__traceback__)):
        if Path(frame.filename).name == "exercise.py":
            return f" (exercise.py, line {frame.lineno})"
    return ""
