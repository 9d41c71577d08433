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
from itertools import islice
from typing import Any

import numpy as np

from ex8.calling.answers import MAX_NUMBERS, Answer, Failure, FailureKind, Run, Value, condensed, copied, failed_run
from ex8.calling.namespace import borrowed_variables
from ex8.calling.timelimit import TimeUp, calls_within
from ex8.english import counted
from ex8.parts import Inputs, Task

NOT_THE_STUDENTS = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    os.path.dirname(os.__file__),
    "<frozen",
    "<__array_function",
)
MAX_LONG = 10**6  # numbers in a result that is condensed
LIBRARIES = ("site-packages", "dist-packages")

Describe = Callable[[BaseException], Failure]


def describe(error: BaseException) -> Failure:
    """An exception as plain data, with the student's own lines."""
    message = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    return Failure("raised", message, type(error).__name__, _trace(error))


def attempt(
    function: Callable[..., Any],
    task: Task,
    cases: list[Inputs],
    seconds: float,
    order: Sequence[int] = (),
    describe_error: Describe = describe,
) -> Run:
    """Each case gets `seconds`. After a time-out or an interrupt, the rest have its failure."""
    order, given = order or range(len(cases)), list[Answer]()
    with quietly():
        try:
            calls = (partial(_answer, function, task, cases[index], describe_error) for index in order)
            calls_within(seconds, calls, given)
        except (TimeUp, KeyboardInterrupt) as stop:
            kind: FailureKind = "timeout" if isinstance(stop, TimeUp) else "interrupted"
            given += [Answer(failure=Failure(kind, f"{seconds:g} s", trace=_trace(stop)))] * (len(cases) - len(given))
        if given[0].failure and (mismatch := signature_mismatch(function, task)):
            return failed_run(Failure("signature", mismatch), len(cases))
        by_case, borrowed = dict(zip(order, given, strict=True)), borrowed_variables(function)
        answers = [by_case[index] for index in range(len(cases))]
        return Run(answers, list(borrowed), _echoed(task, answers, borrowed))


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _no_keyboard(*_: object) -> str:
    raise EOFError("input() was called, but nobody types while a function is marked")


@contextmanager
def quietly() -> Iterator[None]:
    """Printing and warnings cost nothing, and must not escape: nbgrader fails a cell that writes to stderr."""
    ask, disabled, sink = builtins.input, logging.root.manager.disable, _Sink()
    with redirect_stdout(sink), redirect_stderr(sink), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        builtins.input = _no_keyboard
        logging.disable()  # a handler may hold on to the real stderr
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            builtins.input = ask
            logging.disable(disabled)


def signature_mismatch(function: Callable[..., Any], task: Task) -> str:
    try:
        inspect.signature(function, follow_wrapped=False).bind(*task.arguments)
    except TypeError as error:
        return str(error)
    except ValueError:  # compiled functions may have no signature
        pass
    return ""


def _answer(function: Callable[..., Any], task: Task, inputs: Inputs, describe_error: Describe) -> Answer:
    given = copied(inputs)
    try:
        result = function(*(given[name] for name in task.arguments))
        if len(task.outputs) == 1:
            result = [result]
        elif isinstance(result, Iterator):
            result = tuple(islice(result, len(task.outputs) + 8))
        if not (isinstance(result, (tuple, list)) or (isinstance(result, np.ndarray) and result.ndim)):
            return Answer(failure=Failure("result", "None" if result is None else f"one {type(result).__name__}"))
        if len(result) != len(task.outputs):
            found = "one array" if isinstance(result, np.ndarray) else counted(len(result), "value")
            return Answer(failure=Failure("result", found))
        values = [_value(item) for item in result]
    except (TimeUp, KeyboardInterrupt):
        raise
    except BaseException as error:  # sys.exit too
        return Answer(failure=describe_error(error))
    return Answer(values, changed=[name for name in inputs if _changed(inputs[name], given[name])])


def _changed(before: Any, after: Any) -> bool:
    if not isinstance(before, np.ndarray):
        return isinstance(before, (list, dict)) and repr(before) != repr(after)
    if before.shape != after.shape:
        return True
    if before.tobytes() == after.tobytes():
        return False
    # Adding a step and taking it away again leaves rounding errors, and is not a change.
    return before.dtype.kind != "f" or not np.abs(before - after).max() <= 1e-12 * np.abs(before).max()


def _value(item: Any) -> Value:
    if item is None:
        return Value(found="None")
    try:
        array = np.asarray(item)
        found = "" if 0 < array.size <= MAX_NUMBERS and array.ndim <= 8 else f"an array of shape {array.shape}"
        if array.size > MAX_LONG or array.ndim > 8 or not array.size:
            return Value(found=found)
        if array.dtype.kind in "SU" or (array.dtype.kind == "c" and array.imag.any()):
            return Value(found="text" if array.dtype.kind in "SU" else "complex")
        return Value.of(condensed(array), found)
    except (TypeError, ValueError, OverflowError):
        uneven = isinstance(item, (list, tuple))
        return Value(found="a list of pieces of different shapes" if uneven else f"a {type(item).__name__}")


def _echoed(task: Task, answers: list[Answer], borrowed: dict[str, Any]) -> dict[str, str]:
    return {
        output: name
        for name, value in borrowed.items()
        if isinstance(value, (np.ndarray, np.number, float, int, list))
        for index, output in enumerate(task.outputs)
        if all(answer.values and answer.values[index] == _value(value) for answer in answers)
    }


def _trace(error: BaseException) -> str:
    """The student's own last lines, without ours or a library's."""
    steps = traceback.walk_tb(error.__traceback__)
    shown = (step for step in steps if "__tracebackhide__" not in step[0].f_globals)
    frames = [
        frame
        for frame in traceback.StackSummary.extract(shown)
        if not frame.filename.startswith(NOT_THE_STUDENTS) and not any(part in frame.filename for part in LIBRARIES)
    ]
    lines = []
    for frame in frames[-3:]:
        name = os.path.basename(frame.filename)  # a kernel names its cells with bare numbers, which say nothing
        place = name[1:-1] if name.startswith("<cell ") else name if re.fullmatch(r"\D.*\.py", name) else ""
        lines.append(f"{place and place + ', '}line {frame.lineno}, in {frame.name}:\n    {frame.line}")
    return "\n".join(dict.fromkeys(lines))
