"""The Grader that students use in the notebook."""

import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ex8.calling.attempt import attempt
from ex8.config import FILE_NAME, Config, home, load_config
from ex8.english import named_parts
from ex8.errors import Ex8Error
from ex8.judging.judge import grader_fault, judge
from ex8.judging.key import Key
from ex8.judging.keyfile import own_assignment
from ex8.judging.verdict import Finding, Verdict
from ex8.lines.search import find_lines
from ex8.lines.source import excerpts_of
from ex8.lines.verdicts import wanting_lines, with_lines
from ex8.parts import Part
from ex8.report import Report
from ex8.submitting.client import NotSubmitted, submit
from ex8.submitting.session import code_to_submit
from ex8.validate import validate_notebook

Function = Callable[..., Any]


@dataclass
class _Entry:
    function: Function
    namespace: dict[str, Any]  # where it can be looked up by name, to notice a newer definition
    name: str


class Grader:
    """After `grader[3] = my_function`, `grader.check(3)` checks that part and `grader.grade()` marks them all."""

    def __init__(self) -> None:
        self.scores: dict[int, float | None] = {}
        self._config_path = home() / FILE_NAME
        self._entries: dict[int, _Entry] = {}
        self._assignment = own_assignment()
        load_config(self._config_path).worth(self._assignment.parts)  # so that a mistake in it shows at once

    def __setitem__(self, number: int, function: Function) -> None:
        wanted = self._part(number).function
        if not callable(function):
            raise Ex8Error(f"Register the function itself, without calling it: grader[{number}] = {wanted}")
        name = getattr(function, "__name__", "")
        if name in self._assignment.keys and name != wanted:
            raise Ex8Error(f"Part {number} marks {wanted}, not {name}.")
        namespace = getattr(function, "__globals__", {})
        name = next((known for known in (name, wanted) if namespace.get(known) is function), "")
        self._entries[number] = _Entry(function, namespace, name)

    def grade(self) -> None:
        """Mark every registered part, and submit if the course has an endpoint. `scores` then holds the points."""
        config, notes = load_config(self._config_path), self._refresh(list(self._assignment.parts))
        heading, submitted = "Self-check on this computer. Nothing is submitted.", None
        try:
            if endpoint := os.environ.get("EX8_ENDPOINT", config.endpoint):  # first, because a deadline may be near
                functions = [entry.function for entry in self._entries.values()]
                submitted = submit(
                    endpoint, code_to_submit(functions, self._config_path.parent, self._assignment.supplied)
                )
        except NotSubmitted as reason:
            heading = f"NOT submitted: {reason}.\nBelow is a local self-check only, which does not count."
        verdicts, total = self._mark(list(self._assignment.parts), config), "Total"
        if submitted:
            receipt = submitted.await_verdict()
            heading = receipt.heading()
            if receipt.verdicts:
                marked = {verdict.part: verdict for verdict in receipt.verdicts}  # the server skips practice parts
                notes += _differences([verdict for verdict in verdicts if verdict.part in marked], receipt.verdicts)
                verdicts, total = list(({v.part: v for v in verdicts} | marked).values()), "This submission"
            notes += receipt.notes
        self.scores = {verdict.part: verdict.points for verdict in verdicts}
        Report(verdicts, heading, notes, total=total).show()

    def check(self, number: int, hidden: bool = False) -> None:
        """Check one part on this computer. It raises unless the part passes, which is how nbgrader tells."""
        notes = self._refresh([number])
        [verdict] = self._mark([number], load_config(self._config_path), hidden)
        for finding in verdict.findings if hidden else []:
            finding.example = None  # nbgrader's feedback would show a hidden case to the student
        if verdict.status != "passed" or not hidden:
            Report([verdict], notes=notes).show()
        if verdict.status == "grader fault":
            raise Ex8Error(f"The grader failed on part {number}, so a person must mark it.")
        if verdict.status != "passed":
            raise Ex8Error(f"Part {number} does not pass yet.")

    def hint(self, number: int) -> None:
        """Check one part, and show the deeper hints too."""
        notes = self._refresh([number])
        Report(self._mark([number], load_config(self._config_path)), notes=notes, deeper=True).show()

    def validate(self, notebook: str | Path = "") -> None:
        """Run nbgrader on the saved notebook, from the top, in a fresh kernel."""
        if not os.environ.get("NBGRADER_EXECUTION"):  # or it would start itself again without end
            path = self._config_path.parent / (notebook or f"{self._assignment.name}.ipynb")
            print(validate_notebook(path, list(self._assignment.parts), load_config(self._config_path).cell_seconds))

    def _refresh(self, numbers: list[int]) -> list[str]:
        """Take up functions that were defined again after they were registered."""
        redefined = []
        for entry in (entry for number, entry in self._entries.items() if number in numbers):
            latest = entry.namespace.get(entry.name, entry.function)
            if latest is not entry.function and callable(latest):
                entry.function = latest
                redefined.append(entry.name)
        return [
            f"{name} was redefined since it was registered; the new one was marked."
            for name in dict.fromkeys(redefined)
        ]

    def _part(self, number: int) -> Part:
        if number not in list(parts := self._assignment.parts):
            raise Ex8Error(f"There is no part {number!r}. {named_parts(parts)} exist.")
        return parts[number]

    def _mark(self, numbers: list[int], config: Config, hidden: bool = False) -> list[Verdict]:
        points, verdicts = config.worth(self._assignment.parts), []
        groups: dict[tuple[int, str], list[Part]] = {}  # so that each function is called once for all its parts
        for part in map(self._part, numbers):
            if entry := self._entries.get(part.number):
                groups.setdefault((id(entry.function), part.function), []).append(part)
            else:
                hint = f"When you get there, run grader[{part.number}] = {part.function}, and so on."
                finding = Finding("unregistered", "No function is registered yet.", hint, status="not attempted")
                verdicts.append(Verdict(part.number, "not attempted", points[part.number], [finding], title=part.title))
        for (_, name), parts in groups.items():
            try:
                key = (own_assignment(hidden) if hidden else self._assignment).keys[name]
                function = self._entries[parts[0].number].function
                run = attempt(function, key.task, key.inputs, config.time_limit_seconds, key.order)
                own = judge(key, run, parts, points)
                verdicts += own if hidden else _pointing_at_lines(own, function, key)
            except Exception as error:
                verdicts += grader_fault(error, parts, points)
        return sorted(verdicts, key=lambda verdict: verdict.part)


def _pointing_at_lines(verdicts: list[Verdict], function: Function, key: Key) -> list[Verdict]:
    with suppress(Exception):  # the marks are settled, and stand without a line
        if parts := wanting_lines(verdicts):
            names = inspect.unwrap(function).__globals__
            return with_lines(
                verdicts, find_lines(excerpts_of(function), function.__name__, key, parts, names), key.task
            )
    return verdicts


def _differences(here: list[Verdict], there: list[Verdict]) -> list[str]:
    """Why the server's verdict is not the self-check's."""
    passed_here, passed_there = ({v.part for v in verdicts if v.status == "passed"} for verdicts in (here, there))
    reasons = {
        "passed on this computer, but not on the server. It runs the cells that this kernel has run, from the first, "
        "on new inputs, with no data files, no keyboard and only the course's packages. What it found is below.": (
            passed_here - passed_there
        ),
        "passed on the server, though what is registered now does not. A function counts if it was right after any "
        "cell that this kernel has run.": passed_there - passed_here,
    }
    return [f"{named_parts(parts)} {reason}" for reason, parts in reasons.items() if parts]
