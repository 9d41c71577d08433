"""Finds the lines for some failed parts: first by trying edits, then by tracing the values where that says little."""

import ast
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from ex8.calling.attempt import quietly
from ex8.calling.timelimit import TimeUp, call_within
from ex8.judging.key import Key
from ex8.judging.verdict import MAX_LINES, Line
from ex8.lines.budget import OutOfSteps
from ex8.lines.mending import EditSearch
from ex8.lines.omissions import INCOMPLETE
from ex8.lines.recording import Recording
from ex8.lines.source import Excerpt, parsed
from ex8.lines.tracing import traced_lines
from ex8.parts import Part

MAX_CHARACTERS = 20_000
TRACE_SECONDS = 1


def find_lines(
    excerpts: list[Excerpt], name: str, key: Key, parts: list[int], names: dict[str, Any]
) -> dict[int, list[Line]]:
    """The lines to look at in each of these parts of the function `name`. `names` are the notebook's variables.

    A part has no lines if the search is not sure, or goes wrong. The dict is empty if there is no work to search.
    """
    if sum(len(excerpt.text) for excerpt in excerpts) > MAX_CHARACTERS:
        return {}
    if not any(_has_work(excerpt, key) for excerpt in excerpts):
        return {}

    found: dict[int, list[Line]] = {number: [] for number in parts}
    wanted = [part for part in key.task.parts if part.number in parts]
    with quietly(), suppress(Exception, TimeUp, OutOfSteps):  # what it has found by then still stands
        for mended in EditSearch(excerpts, name, key, wanted).run():
            number = mended.part.number
            found[number] = _merged(found[number], mended.lines)

    make_recording = cache(partial(Recording, excerpts, names))  # at most once, and only if it is needed
    for part in wanted:
        lines = found[part.number]
        # Trace a part that has no line, or only lines that lack something: that could as well be added further along.
        if all(line.remark == INCOMPLETE for line in lines):
            traced = _traced(make_recording, name, key, part)
            if not any(_is_among(line, lines) for line in traced):
                found[part.number] = _merged(lines, traced)
    return found


def _has_work(excerpt: Excerpt, key: Key) -> bool:
    """Whether its functions compute anything that the stub does not."""
    for statement in parsed(excerpt):
        if not isinstance(statement, ast.FunctionDef):
            continue
        for node in ast.walk(statement):
            if not isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)):
                continue
            if not key.is_given(excerpt.line(node.lineno)):
                return True
    return False


def _traced(make_recording: Callable[[], Recording], name: str, key: Key, part: Part) -> list[Line]:
    try:
        with quietly():
            recording = call_within(TRACE_SECONDS, make_recording)
            return call_within(TRACE_SECONDS, partial(traced_lines, recording, name, key, part))
    except (Exception, TimeUp):
        return []


def _is_among(line: Line, others: list[Line]) -> bool:
    return any(line.place == other.place and line.number == other.number for other in others)


def _merged(earlier: list[Line], later: list[Line]) -> list[Line]:
    """Each line once. The likelier kinds of slip are looked for first, so their lines come first."""
    merged = list(earlier)
    for line in later:
        if not _is_among(line, merged):
            merged.append(line)
    if len(merged) > MAX_LINES:  # so many would be a guess
        return earlier
    return merged
