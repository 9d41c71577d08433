"""The self-check: marks the registered functions on the student's computer."""

import inspect
import platform
import re
from contextlib import suppress

import numpy as np

from ex8.calling.attempt import attempt
from ex8.calling.namespace import functions_in
from ex8.claims import MAX_FINGERPRINTS, Claim, fingerprints
from ex8.judge import judge
from ex8.judging.key import Key
from ex8.judging.stubs import is_untouched
from ex8.judging.verdict import Finding, Verdict
from ex8.lines.modules import excerpts_from_modules
from ex8.lines.search import find_lines
from ex8.lines.source import excerpts_of
from ex8.lines.verdicts import INHERITED, wanting_lines, with_lines
from ex8.notebook.forking import in_a_fork
from ex8.notebook.registry import Function
from ex8.parts import Part

VERSIONS = f"Python {platform.python_version()} and NumPy {np.__version__}"


def grouped_by_function(parts: list[Part], functions: dict[int, Function]) -> list[list[Part]]:
    """The parts that have a function, grouped so that each function is called once for all its parts."""
    groups: dict[tuple[int, str], list[Part]] = {}
    for part in parts:
        if part.number in functions:
            identity = id(functions[part.number]), part.task
            groups.setdefault(identity, []).append(part)
    return list(groups.values())


def unregistered(part: Part, worth: float) -> Verdict:
    """The verdict on a part that has no function."""
    cause = f"The cell that defines {part.function} has not been run."
    finding = Finding("unregistered", cause, status="not attempted")
    return Verdict(part.number, "not attempted", worth, [finding], title=part.title)


def check_function(
    function: Function, key: Key, parts: list[Part], points: dict[int, float], seconds: float
) -> list[Verdict]:
    """Call the function on the key's cases, and judge these parts of it."""
    run = attempt(function, key.task, key.inputs, seconds, key.order, key.limits)
    return judge(key, run, parts, points, _is_the_stub(function, key))


def _is_the_stub(function: Function, key: Key) -> bool:
    with suppress(Exception):  # any callable may be registered, and its mark stands without this
        return is_untouched([excerpt.text for excerpt in excerpts_of(function)], key.task.name, key.stub)
    return False


def pointing_at_lines(verdicts: list[Verdict], function: Function, key: Key, all_keys: list[Key]) -> list[Verdict]:
    """The same verdicts, with the lines to look at where any can be found."""
    with suppress(Exception):  # the marks are settled, and stand without a line
        parts = wanting_lines(verdicts)
        if parts and not key.task.is_variable:
            namespace = next(functions_in(function, function.__module__)).__globals__
            excerpts = excerpts_from_modules(function, key) + excerpts_of(function)
            lines = find_lines(excerpts, function.__name__, key, parts, namespace, all_keys, in_a_fork)
            return with_lines(verdicts, lines, key.task)
    return verdicts


def part_to_mend(verdict: Verdict) -> int:
    """The failed part itself or, if its feedback blames functions that it calls, the first part that they fail."""
    blamed = []
    for finding in verdict.findings:
        if finding.name == INHERITED:
            blamed += re.findall(r"fails part (\d+)", finding.cause)
    return min(map(int, blamed), default=int(verdict.part))


def claim_of(part: int, function: Function) -> Claim:
    """A record that the part passed here. Staff need it if their verdict differs."""
    return Claim(part, platform.python_version(), np.__version__, _fingerprints_of(function))


def _fingerprints_of(function: Function) -> tuple[str, ...]:
    try:
        found = fingerprints(excerpt.text for excerpt in excerpts_of(inspect.unwrap(function)))
    except Exception:  # any callable may be registered, and its mark stands without this
        return ()
    return tuple(sorted(found)[:MAX_FINGERPRINTS])
