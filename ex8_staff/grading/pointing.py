"""Has a confined child look for the lines to point at, once the marks are settled."""

import threading
from dataclasses import replace

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8.judging.verdict import MAX_LINES, Line, Verdict
from ex8.lines.verdicts import wanting_lines, with_lines
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.keys import search_key_text
from ex8_staff.exercise.source import definition_of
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
            key = search_key_text(folder, (attempt.task, *_callees(attempt, folder)))
        found = sandbox.ask(Search(attempt.code, attempt.name, wanted, key)) or {}
    except (Ex8Error, ChildProcessError):
        return verdicts
    clues = {}
    for part in wanted:
        if part in found:
            lines = [_bounded(line) for line in found[part].lines[:MAX_LINES]]
            clues[part] = replace(found[part], lines=lines, cause=clipped(found[part].cause))
    return with_lines(verdicts, clues, task)


def _callees(attempt: Attempt, folder: ExerciseFolder) -> list[str]:
    """The other tasks whose functions and classes its code includes."""
    code = "\n".join(piece.text for piece in attempt.code)
    tasks = []
    for task in folder.exercise.tasks.values():
        if task.id != attempt.task and not task.is_variable and definition_of(task.name).search(code):
            tasks.append(task.id)
    return tasks


def _bounded(line: Line) -> Line:
    """Cut to a printable size. Student code ran in the child that sent it."""
    return replace(
        line, place=clipped(line.place), text=clipped(line.text), remark=clipped(line.remark), table=clipped(line.table)
    )
