"""Tries edits until each wrong result has one that mends it, and traces those that have none.

The budget is in steps, so that any machine says the same.
"""

import ast
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

from ex8.calling.attempt import quietly
from ex8.calling.timelimit import TimeUp, call_within
from ex8.judging.key import Key
from ex8.judging.verdict import MAX_LINES, Line
from ex8.lines.bench import Bench, OutOfSteps
from ex8.lines.edits import Edit
from ex8.lines.goals import Goal, Goals
from ex8.lines.omissions import INCOMPLETE
from ex8.lines.recording import Recording
from ex8.lines.rounds import rounds
from ex8.lines.source import Excerpt, parsed
from ex8.lines.tracing import traced_lines

MAX_TRIALS, MAX_STEPS = 2000, 120_000
MAX_CHARACTERS = 20_000
# Of CPU time, for what steps cannot count, such as one huge product.
SCREEN_SECONDS, TRIAL_SECONDS, MAX_SECONDS = 0.08, 0.5, 3
Mends = dict[tuple[Excerpt, tuple[int, ...]], tuple[Edit, set[Goal]]]  # the best edit at each place


def find_lines(
    excerpts: list[Excerpt], name: str, key: Key, parts: list[int], names: dict[str, Any]
) -> dict[int, list[Line]]:
    """For those of the parts where it is sure. Whatever goes wrong here, it then just points at nothing."""
    found: dict[int, list[Line]] = {}
    if sum(len(excerpt.text) for excerpt in excerpts) <= MAX_CHARACTERS and _has_work(excerpts, key):
        found = {part: [] for part in parts}
        with quietly(), suppress(Exception, TimeUp, OutOfSteps):
            _search(call_within(TRIAL_SECONDS, lambda: Bench(excerpts, key, name)), key, parts, found)
        recording = cache(lambda: Recording(excerpts, names))
        for part in (part for part in key.task.parts if part.number in parts):
            # What one line lacks could as well be added on another, further along.
            if all(line.remark == INCOMPLETE for line in found.get(part.number, [])):
                with quietly(), suppress(Exception, TimeUp):
                    traced = call_within(1, partial(traced_lines, call_within(1, recording), name, key, part))
                    if not {_place(line) for line in traced} & {_place(line) for line in found.get(part.number, [])}:
                        _add(found, part.number, traced)
    return found


def _has_work(excerpts: list[Excerpt], key: Key) -> bool:
    """Whether its functions compute anything that the stub does not."""
    nodes = (
        (own, node) for own in excerpts for f in parsed(own) if isinstance(f, ast.FunctionDef) for node in ast.walk(f)
    )
    work = (ast.Assign, ast.AugAssign, ast.Return)
    return any(isinstance(node, work) and not key.is_given(own.line(node.lineno)) for own, node in nodes)


def _search(bench: Bench, key: Key, parts: list[int], found: dict[int, list[Line]]) -> None:
    def is_given(excerpt: Excerpt, number: int) -> bool:
        return key.is_given(excerpt.line(number))

    wanted, trials, end = [p for p in key.task.parts if p.number in parts], 0, time.process_time() + MAX_SECONDS
    goals = call_within(MAX_SECONDS, lambda: Goals(bench, key, wanted))
    for one_round in zip(*(rounds(f, partial(is_given, own)) for f, own in bench.functions.items()), strict=True):
        mends: Mends = {}
        for function, edit in (
            (f, edit) for f, edits in zip(bench.functions, one_round, strict=True) for edit in edits
        ):
            if not goals.open or trials > MAX_TRIALS or bench.steps > MAX_STEPS or time.process_time() > end:
                break
            place = bench.functions[function], edit.lines
            if (best := len(mends[place][1]) if place in mends else 0) < len(goals.open):
                trials += 1
                with bench.edited(function, edit), suppress(Exception, TimeUp, OutOfSteps):
                    likely = call_within(SCREEN_SECONDS, goals.screened)
                    if likely and (met := call_within(TRIAL_SECONDS, partial(goals.met_now, likely, best + 1))):
                        mends[place] = edit, met
        for goal, lines in _settled(mends, goals):
            _add(found, goal.part.number, lines)


def _place(line: Line) -> tuple[str, int]:
    return line.place, line.number


def _add(found: dict[int, list[Line]], part: int, lines: list[Line]) -> None:
    """The likelier kinds of slip are looked for first, so their lines come first."""
    shown: dict[tuple[str, int], Line] = {}
    for line in (*found.get(part, []), *lines):
        shown.setdefault(_place(line), line)
    if len(shown) <= MAX_LINES:  # more would be a guess
        found[part] = list(shown.values())


def _settled(mends: Mends, goals: Goals) -> Iterator[tuple[Goal, list[Line]]]:
    """Edits that mend the most come first, since what they mend needs no other. Their goals are closed."""
    while best := max((met & goals.open.keys() for _, met in mends.values()), key=len, default=None):
        equals = [(own, edit) for (own, _), (edit, met) in mends.items() if met & goals.open.keys() == best]
        fewest = min(len(edit.lines) for _, edit in equals)
        for goal in [goal for goal in goals.open if goal in best]:
            del goals.open[goal]
            yield (
                goal,
                [
                    own.quoted(number, edit.remark, goal.table)
                    for own, edit in equals
                    for number in edit.lines
                    if len(edit.lines) == fewest
                ],
            )
