"""What the confined child does: run one function's statements, call it, and write down the answers."""

import __future__

import json
import linecache
import random
import re
import sys
import time
from dataclasses import dataclass, replace
from functools import partial
from io import BufferedIOBase
from types import ModuleType
from typing import Any

from ex8.answers import Failure, Run, failed_run
from ex8.attempt import attempt, describe, quietly
from ex8.key import inputs_from_json
from ex8.parts import TASKS
from ex8.timelimit import TimeUp, call_within

READY = b"ready\n"
REHEARSAL = "def estimateGaussian(X): return np.sum(X @ X.T), np.linspace(0, 1, 3)"


@dataclass(frozen=True)
class Step:
    """One top-level statement of the student's."""

    place: str
    line: int
    code: str
    binds: tuple[str, ...]
    syntax_error: str = ""
    broken_line: str = ""

    def syntax_failure(self) -> Failure:
        return Failure("syntax", self.syntax_error, trace=self.broken_line)


class _NoShell:
    """Stands in for get_ipython(), so that a magic inside a function does nothing."""

    def __getattr__(self, name: str) -> Any:
        return lambda *_, **__: None


def serve(requests: BufferedIOBase, replies: BufferedIOBase) -> None:
    """Two lines of JSON in (the code, then the inputs) and one out, until the parent has had enough."""
    random.seed(0)  # here, because a fork reseeds it
    replies.write(READY)
    replies.flush()
    for line in requests:
        job, inputs = json.loads(line), json.loads(requests.readline())
        run = _run(job["function"], [Step(**step) for step in job["steps"]], inputs, job["seconds"])
        replies.write(json.dumps(run, default=vars).encode() + b"\n")
        replies.flush()


def rehearse() -> None:
    """Python sets much up on first use. Doing that once, before forking, spares every child."""
    steps = [Step("cell 1", 1, "import numpy as np", ("np",)), Step("cell 1", 2, REHEARSAL, ("estimateGaussian",))]
    for _ in range(10):
        json.dumps(_run("estimateGaussian", steps, [{"X": [[1.0]]}] * 10, 10), default=vars)


def _run(function: str, steps: list[Step], inputs: list[dict[str, Any]], seconds: float) -> Run:
    deadline = time.monotonic() + seconds
    namespace, failures = _set_up(steps, deadline, seconds)
    if not callable(namespace.get(function)):
        return failed_run(failures.get(function) or failures.get("*") or Failure("undefined"), len(inputs))
    cases = [inputs_from_json(case) for case in inputs]
    run = attempt(namespace[function], TASKS[function], cases, deadline - time.monotonic(), shared=True)
    for answer in run.answers:
        if answer.failure:
            answer.failure = _root_cause(answer.failure, failures)
            if answer.failure.kind == "timeout":
                answer.failure.message = f"{seconds:g} s"
    return run


def _set_up(steps: list[Step], deadline: float, seconds: float) -> tuple[dict[str, Any], dict[str, Failure]]:
    """Run the statements, going on after errors. Returns the names, and why each missing one is missing."""
    namespace = vars(module := ModuleType("__main__"))
    namespace.update(display=print, get_ipython=_NoShell)
    sys.modules["__main__"] = module
    failures: dict[str, Failure] = {}
    with quietly():
        for step in steps:
            try:
                failure = step.syntax_failure() if step.syntax_error else None
                if not failure:  # A slow statement may not matter, so it cannot have all the time that is left.
                    call_within((deadline - time.monotonic()) / 2, partial(_execute, step, namespace))
            except TimeUp:
                failure = Failure("timeout", f"{seconds:g} s", trace=f"{step.place}, line {step.line}, which it needs")
            except BaseException as error:
                failure = _root_cause(describe(_from_their_code(error)), failures)
            if failure:
                failures |= dict.fromkeys(step.binds, failure)
    return namespace, failures


def _execute(step: Step, namespace: dict[str, Any]) -> None:
    filename = f"<{step.place}>"
    lines = linecache.cache.setdefault(filename, (0, None, [], filename))[2]  # type: ignore[misc]
    own = [f"{line}\n" for line in step.code.split("\n")]
    lines += ["\n"] * (step.line - 1 - len(lines))
    lines[step.line - 1 : step.line - 1 + len(own)] = own
    exec(compile("\n" * (step.line - 1) + step.code, filename, "exec", __future__.annotations.compiler_flag), namespace)


def _from_their_code(error: BaseException) -> BaseException:
    """Drop this module's frames: describe() hides only the student side's."""
    trace = error.__traceback__
    while trace and not trace.tb_frame.f_code.co_filename.startswith("<"):
        trace = trace.tb_next
    return error.with_traceback(trace)


def _root_cause(failure: Failure, failures: dict[str, Failure]) -> Failure:
    """A NameError may only mean that the statement which sets the name failed."""
    missing = re.match(r"name '(\w+)'", failure.message) if failure.error == "NameError" else None
    if not missing or not (cause := failures.get(missing[1]) or failures.get("*")):
        return failure
    if cause.kind == "data" or cause.error in ("PermissionError", "FileNotFoundError"):
        return Failure("data", missing[1], trace=failure.trace)
    if cause.kind != "raised" or "(so the notebook's " in cause.message:
        return cause
    return replace(cause, message=f"{cause.message[:200]} (so the notebook's {missing[1]} is missing)")
