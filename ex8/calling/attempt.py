"""Calls a student's function on inputs and writes down what it does. Knows no right answer."""

import builtins
import inspect
import io
import logging
import os
import re
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from typing import Any

import numpy as np

from ex8.calling.answers import Answer, Failure, FailureKind, Run, failed_run
from ex8.calling.namespace import borrowed_variables
from ex8.calling.timelimit import TimeUp, calls_within
from ex8.calling.using import USAGE_FILE, changed_arguments, copied, results_of
from ex8.parts import Inputs, Task
from ex8.values.limits import MAX_ENTRIES
from ex8.values.whole import sendable

NOT_THE_STUDENTS = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    os.path.dirname(os.__file__),
    "<frozen",
    "<__array_function",
)
MAX_FRAMES = 3  # of a traceback that are shown
MAX_ECHOED = 2000  # entries of a notebook variable that a result is compared with
LIBRARIES = ("site-packages", "dist-packages")

Describe = Callable[[BaseException], Failure]


def describe(error: BaseException) -> Failure:
    """An exception as plain data, with the student's own lines."""
    message = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    return Failure("raised", message, type(error).__name__, _trace(error))


def attempt(
    function: Any,
    task: Task,
    cases: list[Inputs],
    seconds: float,
    order: Sequence[int] = (),
    limits: Sequence[int] = (),
    describe_error: Describe = describe,
) -> Run:
    """Call the function on each case, in this order. Each gets `seconds`, and its limit of entries for each result."""
    order = order or range(len(cases))
    limits = limits or [MAX_ENTRIES] * len(cases)
    with quietly():
        calls = (partial(_answer, function, task, cases[index], limits[index], describe_error) for index in order)
        in_order = _answers_within(seconds, calls, len(cases))
        if in_order[0].failure:
            mismatch = signature_mismatch(function, task)
            if mismatch:
                return failed_run(Failure("signature", mismatch), len(cases))

        by_case = dict(zip(order, in_order, strict=True))
        answers = [by_case[index] for index in range(len(cases))]
        borrowed = borrowed_variables(function)
        return Run(answers, list(borrowed), _echoed(task, answers, borrowed))


def _answers_within(seconds: float, calls: Iterator[Callable[[], Answer]], count: int) -> list[Answer]:
    """After a time-out or an interrupt, the remaining calls are not made, and have its failure."""
    answers: list[Answer] = []
    try:
        calls_within(seconds, calls, answers)
    except (TimeUp, KeyboardInterrupt) as stop:
        kind: FailureKind = "timeout" if isinstance(stop, TimeUp) else "interrupted"
        stopped = Answer(failure=Failure(kind, f"{seconds:g} s", trace=_trace(stop)))
        answers += [stopped] * (count - len(answers))
    return answers


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _no_keyboard(*_: object) -> str:
    raise EOFError("input() was called, but nobody types while a function is marked")


@contextmanager
def quietly() -> Iterator[None]:
    """Printing and warnings cost nothing, and must not escape: nbgrader fails a cell that writes to stderr."""
    usual_input = builtins.input
    usual_level = logging.root.manager.disable
    sink = _Sink()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        builtins.input = _no_keyboard
        logging.disable()  # a handler may hold on to the real stderr
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            builtins.input = usual_input
            logging.disable(usual_level)


def signature_mismatch(function: Callable[..., Any], task: Task) -> str:
    """Why the function cannot take the task's arguments, or nothing if it can."""
    if task.usage or task.is_variable:
        return ""
    in_order = [name for name in task.arguments if name not in task.keyword_only]
    try:
        inspect.signature(function, follow_wrapped=False).bind(*in_order, **dict.fromkeys(task.keyword_only))
    except TypeError as error:
        return str(error)
    except ValueError:  # compiled functions may have no signature
        pass
    return ""


def _answer(function: Any, task: Task, inputs: Inputs, limit: int, describe_error: Describe) -> Answer:
    given = copied(inputs)
    try:
        results = results_of(function, task, given)
        if isinstance(results, Failure):
            return Answer(failure=results)
        values = [sendable(result, limit) for result in results]
        return Answer(values, changed=changed_arguments(task, inputs, given))
    except (TimeUp, KeyboardInterrupt):
        raise
    except BaseException as error:  # sys.exit too
        return Answer(failure=describe_error(error))


def _echoed(task: Task, answers: list[Answer], borrowed: dict[str, Any]) -> dict[str, str]:
    """Each result that equals a notebook variable in every case, with that variable's name."""
    echoed = {}
    for name, variable in borrowed.items():
        if not isinstance(variable, (np.ndarray, np.number, float, int, list)):
            continue
        for index, output in enumerate(task.outputs):
            if _is_always(variable, index, answers):
                echoed[output] = name
    return echoed


def _is_always(variable: Any, index: int, answers: list[Answer]) -> bool:
    if any(answer.failure for answer in answers):
        return False
    value = sendable(variable, MAX_ECHOED)
    return all(answer.values[index] == value for answer in answers)


def _trace(error: BaseException) -> str:
    """The student's last lines in the traceback, without ours or a library's."""
    steps = []
    for frame, line_number in traceback.walk_tb(error.__traceback__):
        if "__tracebackhide__" not in frame.f_globals:
            steps.append((frame, line_number))
    frames = traceback.StackSummary.extract(steps)
    shown = [_frame_text(frame) for frame in frames if _is_students(frame.filename)]
    without_repeats = dict.fromkeys(shown[-MAX_FRAMES:])
    return "\n".join(without_repeats)


def _is_students(filename: str) -> bool:
    return not filename.startswith(NOT_THE_STUDENTS) and not any(folder in filename for folder in LIBRARIES)


def _frame_text(frame: traceback.FrameSummary) -> str:
    text = f"line {frame.lineno}, in {frame.name}:\n    {frame.line}"
    name = os.path.basename(frame.filename)
    if name.startswith(USAGE_FILE):
        return f"the check's own lines, in {frame.name}:\n    {frame.line}"
    if name.startswith("<cell "):
        return f"{name[1:-1]}, {text}"
    if re.fullmatch(r"\D.*\.py", name):
        return f"{name}, {text}"
    return text  # a kernel names its cells with bare numbers, which say nothing
