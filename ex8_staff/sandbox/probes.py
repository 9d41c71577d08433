"""In the confined child: runs a function on small inputs, and offers questions whose answers it has seen."""

import ast
import random
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ex8.calling.answers import inputs_from_json
from ex8.calling.timelimit import TimeUp, call_within
from ex8.judging.key import bare
from ex8.lines.budget import OutOfSteps
from ex8.lines.edits import copy_with, slots
from ex8.lines.recording import Recording
from ex8.lines.source import Excerpt, parsed
from ex8.lines.watching import Step
from ex8_staff.sandbox.protocol import Offer, Probe, Subject

MAX_NUMBERS, MAX_EDITS, OF_EACH_KIND = 6, 40, 2


def offers(subject: Subject) -> Offer:
    chance, (imports, listing) = random.Random(subject.seed), _without_prose(subject.code)

    def seen(lines: list[str], inputs: dict[str, Any]) -> dict[Step, Any]:
        """The value of each step when it first ran."""
        recording = Recording([Excerpt("", 1, imports), Excerpt("listing", 1, "\n".join(lines))], {})
        with suppress(Exception, TimeUp, OutOfSteps):  # what comes before an error still stands
            call_within(1, partial(recording.call, subject.name, inputs_from_json(inputs), 3000))
        repeated.update(step.line for step, values in recording.values.items() if len(values) > 1)
        return {step: values[0] for step, values in recording.values.items() if not step.is_frame}

    def is_own(step: Step) -> bool:
        return bare(listing[step.line - 1]) not in subject.stub

    def named(step: Step) -> str:
        when = f"the first time that line {step.line} runs" if step.line in repeated else f"on line {step.line}"
        return (
            f"the value that `{min(step.replaces)}` gets {when}" if len(step.replaces) == 1 else f"`{step.text}` {when}"
        )

    def some(found: list[Probe]) -> list[Probe]:
        return chance.sample(found[:3], min(len(found), OF_EACH_KIND))  # the early steps take least arithmetic

    repeated: set[int] = set()
    arrays = {step: value for step, value in seen(listing, subject.shaped).items() if isinstance(value, np.ndarray)}
    shapes = [
        Probe("shape", step.line, f"What is the shape of {named(step)}?", [[str(arrays[step].shape)]])
        for step in sorted(arrays, key=lambda step: (not is_own(step), -arrays[step].ndim, chance.random()))
    ]
    own = {step: value for step, value in seen(listing, subject.tiny).items() if is_own(step)}
    values = [Probe("value", s.line, f"What is {named(s)}?", rows) for s in own if (rows := _on_paper(own[s]))]
    removals = []
    for line, text, lines in islice(_with_a_piece_removed(listing, {step.line for step in own}), MAX_EDITS):
        before, after = ([(s, v) for s, v in run.items() if s.line == line] for run in (own, seen(lines, subject.tiny)))
        for (_, old), (step, new) in zip(before, after, strict=False):
            if (rows := _on_paper(new)) and rows != _on_paper(old):
                question = f"Suppose that line {line} lost a piece, and read `{text}`. What would be {named(step)}?"
                removals.append(Probe("removal", line, question, rows))
    return Offer(listing, [*some(shapes), *some(values), *some(removals)])


def _without_prose(code: str) -> tuple[str, list[str]]:
    """The imports, and the other lines less docstrings, comments and blanks."""
    imports, kept, lines = [], [], code.split("\n")
    for top in parsed(Excerpt("", 1, code)):
        if isinstance(top, (ast.Import, ast.ImportFrom)):
            imports.append(ast.unparse(top))
            continue
        texts = (n for n in ast.walk(top) if isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))
        prose = {number for node in texts for number in _span(node)}
        kept += [lines[n - 1] for n in _span(top) if n not in prose and lines[n - 1].strip()[:1] not in ("", "#")]
    return "\n".join(imports), kept


def _span(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _with_a_piece_removed(listing: list[str], among: set[int]) -> Iterator[tuple[int, str, list[str]]]:
    """A line's number, its new text, and the whole listing with that."""
    for statement in (node for top in parsed(Excerpt("", 1, "\n".join(listing))) for node in ast.walk(top)):
        if isinstance(statement, (ast.Assign, ast.AugAssign, ast.Return)) and statement.lineno in among:
            for slot in list(slots(statement)):
                match old := slot.get():
                    case ast.BinOp(op=op, left=left, right=right) if not isinstance(op, ast.MatMult):
                        shorter = right if isinstance(left, ast.Constant) else left
                    case ast.Call(keywords=[*others, _]):
                        shorter = copy_with(old, keywords=others)
                    case _:
                        continue
                slot.set(shorter)
                text, span = ast.unparse(statement), _span(statement)
                slot.set(old)
                changed = [listing[span[0] - 1][: statement.col_offset] + text, *[""] * (len(span) - 1)]
                yield span[0], text, [*listing[: span[0] - 1], *changed, *listing[span[-1] :]]


def _on_paper(value: Any) -> list[list[str]]:
    """Its rows, if it is a few round numbers that are not all 0."""
    with suppress(TypeError, ValueError):
        array = np.atleast_2d(value)
        numbers = array.astype(float)
        is_round = np.allclose(numbers, numbers.round(2), rtol=0, atol=1e-9) and 0 < np.abs(numbers).max() < 1000
        if array.size <= MAX_NUMBERS and array.ndim == 2 and is_round:
            return [[str(x) if isinstance(x, bool) else f"{round(x, 2) + 0:g}" for x in row] for row in array.tolist()]
    return []
