"""Turns an error in an exercise's code into a message for its author."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.exercise.packages import explain_failed_import


class Unbuildable(Exception):
    """What an author wrote runs, but no key can be made of it. The message says why."""


@contextmanager
def authors_fault(what: str, place: str = "") -> Iterator[None]:
    """An error in the block becomes an Ex8Error that starts with `what`. It names its line, or else `place`."""
    try:
        yield
    except Ex8Error:
        raise
    except Unbuildable as error:
        raise Ex8Error(f"{what}{place}: {error}.") from None
    except (Exception, SystemExit) as error:
        cause = error.__cause__ or error
        place = _last_place(traceback.extract_tb(cause.__traceback__)) or place
        explain_failed_import(cause, place)
        raise Ex8Error(f"{what}{place}: {type(cause).__name__}: {cause}") from None


def current_place() -> str:
    """The line of exercise.py that is being run, as in " (exercise.py, line 12)"."""
    return _last_place(traceback.StackSummary.extract(traceback.walk_stack(None), limit=5, lookup_lines=False)[::-1])


def _last_place(frames: Iterable[traceback.FrameSummary]) -> str:
    for frame in reversed(list(frames)):
        if Path(frame.filename).name == "exercise.py":
            return f" (exercise.py, line {frame.lineno})"
    return ""
