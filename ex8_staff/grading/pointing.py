"""Has a confined child look for the lines to point at, once the marks are settled."""

import threading
from dataclasses import replace

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8.judging.verdict import MAX_LINES, Line, Verdict
from ex8.lines.verdicts import wanting_lines, with_lines
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.keys import search_key_text
from ex8_staff.running.messages import Attempt
from ex8_staff.running.runner import Sandbox
from ex8_staff.running.searching import Search

_one_key_at_a_time = threading.Lock()  # so that threads do not each work out the same one


def pointing_at_lines(
    verdicts: list[Verdict], attempt: Attempt, parts: list[int], folder: ExerciseFolder, sandbox: Sandbox
) -> list[Verdict]:
    """The verdicts, with lines added to those on `parts` where the search finds any. No mark changes."""
    wanted = [part for part in wanting_lines(verdicts) if part in parts]
    task = folder.exercise.tasks[attempt.task]
    if not attempt.code or not wanted or task.is_variable:
        return verdicts
    try:
        with _one_key_at_a_time:
            key = search_key_text(folder, attempt.task)
        found = sandbox.ask(Search(attempt.code, attempt.name, wanted, key)) or {}
    except (Ex8Error, ChildProcessError):
        return verdicts
    lines = {}
    for part in wanted:
        if part in found:
            lines[part] = [_bounded(line) for line in found[part][:MAX_LINES]]
    return with_lines(verdicts, lines, task)


def _bounded(line: Line) -> Line:
    """Cut to a printable size. Student code ran in the child that sent it."""
    return replace(
        line, place=clipped(line.place), text=clipped(line.text), remark=clipped(line.remark), table=clipped(line.table)
    )
