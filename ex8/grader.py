"""The Grader that students use in the notebook."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ex8.attempt import attempt
from ex8.client import NotSubmitted, submit
from ex8.config import Config, home, load_config
from ex8.errors import Ex8Error
from ex8.judge import grader_fault, judge
from ex8.key import hidden_keys, read_keys
from ex8.parts import PARTS, TASKS, Part
from ex8.report import Report
from ex8.session import code_to_submit
from ex8.validate import validate_notebook
from ex8.verdict import Finding, Verdict
from ex8.words import named_parts

Function = Callable[..., Any]


@dataclass
class _Entry:
    function: Function
    namespace: dict[str, Any]  # where it can be looked up by name, to notice a newer definition
    name: str


class Grader:
    """After `grader[3] = cofiCostFunc`, `grader.check(3)` checks that part and `grader.grade()` marks them all."""

    def __init__(self) -> None:
        self.scores: dict[int, float | None] = {}
        self._config_path = home() / "grader_config.json"
        self._entries: dict[int, _Entry] = {}
        load_config(self._config_path)  # so that a mistake in it shows at once

    def __setitem__(self, number: int, function: Function) -> None:
        task = _part(number).task
        if not callable(function):
            raise Ex8Error(f"Register the function itself, without calling it: grader[{number}] = {task.name}")
        name = getattr(function, "__name__", "")
        if name in TASKS and name != task.name:
            raise Ex8Error(f"Part {number} marks {task.name}, not {name}.")
        namespace = getattr(function, "__globals__", {})
        name = next((known for known in (name, task.name) if namespace.get(known) is function), "")
        self._entries[number] = _Entry(function, namespace, name)

    def grade(self) -> None:
        """Mark every registered part, and submit if the course has an endpoint. `scores` then holds the points."""
        config, notes = load_config(self._config_path), self._refresh(list(PARTS))
        heading, submitted = "Self-check on this computer. Nothing is submitted.", None
        try:
            if endpoint := os.environ.get("EX8_ENDPOINT", config.endpoint):  # first, because a deadline may be near
                functions = [entry.function for entry in self._entries.values()]
                submitted = submit(endpoint, code_to_submit(functions, self._config_path.parent))
        except NotSubmitted as reason:
            heading = f"NOT submitted: {reason}.\nBelow is a local self-check only, which does not count."
        verdicts, total = self._mark(list(PARTS), config), "Total"
        if submitted:
            receipt = submitted.await_verdict()
            heading = receipt.heading()
            if receipt.verdicts:
                notes += _differences(verdicts, receipt.verdicts)
                verdicts, total = receipt.verdicts, "This submission"
            notes += receipt.notes
        self.scores = {verdict.part: verdict.points for verdict in verdicts}
        Report(verdicts, heading, notes, total=total).show()

    def check(self, number: int, hidden: bool = False) -> None:
        """Check one part on this computer. It raises unless the part passes, which is how nbgrader tells."""
        notes = self._refresh([number])
        [verdict] = self._mark([_part(number).number], load_config(self._config_path), hidden)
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
        Report(self._mark([_part(number).number], load_config(self._config_path)), notes=notes, deeper=True).show()

    def validate(self, notebook: str | Path = "ex8.ipynb") -> None:
        """Run nbgrader on the saved notebook, from the top, in a fresh kernel."""
        if not os.environ.get("NBGRADER_EXECUTION"):  # or it would start itself again without end
            print(validate_notebook(self._config_path.parent / notebook, load_config(self._config_path).cell_seconds))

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

    def _groups(self, numbers: list[int]) -> list[tuple[Function, list[Part]]]:
        """Each registered function once, with its parts."""
        groups: dict[tuple[int, str], tuple[Function, list[Part]]] = {}
        for number in sorted(self._entries.keys() & numbers):
            function, part = self._entries[number].function, PARTS[number]
            groups.setdefault((id(function), part.task.name), (function, []))[1].append(part)
        return list(groups.values())

    def _mark(self, numbers: list[int], config: Config, hidden: bool = False) -> list[Verdict]:
        verdicts = []
        for function, parts in self._groups(numbers):
            task = parts[0].task
            try:
                key = (hidden_keys() if hidden else read_keys())[task.name]
                run = attempt(function, task, key.inputs, config.time_limit_seconds)
                verdicts += judge(key, run, parts, config.points)
            except Exception as error:
                verdicts += grader_fault(error, parts, config.points)
        return _with_unregistered(verdicts, numbers, config.points)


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


def _with_unregistered(verdicts: list[Verdict], numbers: list[int], points: dict[int, float]) -> list[Verdict]:
    missing = [number for number in numbers if number not in {verdict.part for verdict in verdicts}]
    if missing:
        hint = f"When you get there, run grader[{missing[0]}] = {PARTS[missing[0]].task.name}, and so on."
        finding = Finding("unregistered", "No function is registered yet.", hint)
        verdicts = verdicts + [Verdict(number, "not attempted", points[number], [finding]) for number in missing]
    return sorted(verdicts, key=lambda verdict: verdict.part)


def _part(number: int) -> Part:
    if number not in list(PARTS):
        raise Ex8Error(f"There is no part {number!r}. {named_parts(PARTS)} exist.")
    return PARTS[number]
