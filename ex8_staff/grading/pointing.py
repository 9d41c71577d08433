"""Has a confined child look for the lines to point at, once the marks are settled."""

import threading
from contextlib import suppress
from dataclasses import replace

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8.judging.verdict import MAX_LINES, Line, Verdict
from ex8.lines.verdicts import wanting_lines, with_lines
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.keys import search_key_text
from ex8_staff.sandbox.protocol import Attempt, Search
from ex8_staff.sandbox.runner import Sandbox

_one_key_at_a_time = threading.Lock()  # so that threads do not each work out the same one


def pointing_at_lines(
    verdicts: list[Verdict], attempt: Attempt, parts: list[int], folder: ExerciseFolder, sandbox: Sandbox
) -> list[Verdict]:
    if attempt.code and (wanted := [part for part in wanting_lines(verdicts) if part in parts]):
        with suppress(Ex8Error, ChildProcessError):
            with _one_key_at_a_time:
                key = search_key_text(folder, attempt.task)
            found = sandbox.ask(Search(attempt.code, attempt.name, wanted, key)).lines
            bounded = {part: list(map(_bounded, found[part][:MAX_LINES])) for part in wanted if part in found}
            return with_lines(verdicts, bounded, folder.exercise.tasks[attempt.task])
    return verdicts


def _bounded(line: Line) -> Line:
    """Student code ran in the child that sent it."""
    place, text, remark, table = (clipped(own) for own in (line.place, line.text, line.remark, line.table))
    return replace(line, place=place, text=text, remark=remark, table=table)
