"""Measures the lines that a self-check points at. The method is in docs/benchmarks.md."""

import argparse
import ast
import linecache
import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import tomllib

from ex8.config import Config
from ex8.grader import Grader
from ex8.judging.verdict import Finding
from ex8_staff.exercise.keys import key_text
from ex8_staff.paths import ROOT
from tests.exercises import cells_in, solved, write_exercise

FAULT = re.compile(r" *# FAULT\b.*")
ANSWER = "cell 0"  # the place of the wrong answer's code
FRAME = re.compile(r"(cell \d+), line (\d+)")

Place = tuple[str, int]


@dataclass
class Answer:
    name: str
    code: str
    faulty: set[int]
    cells: list[str]  # the solved ones, of which the code replaces some
    slip: str = ""


@dataclass
class Check:
    """What the self-check showed for one answer."""

    findings: list[Finding] = field(default_factory=list)
    seconds: float = 0  # of CPU time, for the slowest part

    @property
    def pointed_at(self) -> set[Place]:
        return {(line.place, line.number) for finding in self.findings for line in finding.lines}

    def last_line_of(self, place: Place) -> int:
        """A statement that runs over several lines is shown whole."""
        lines = [line for finding in self.findings for line in finding.lines if (line.place, line.number) == place]
        return place[1] + max(line.text.count("\n") for line in lines)

    @property
    def raised_at(self) -> set[Place]:
        frames = FRAME.findall("\n".join(finding.trace for finding in self.findings))
        return {(place, int(number)) for place, number in frames}


def answers_in(path: Path) -> Iterator[Answer]:
    """From an exercise's folder, or from a TOML file of answers to the bundled one. It enters the handout's folder."""
    if path.is_file():
        os.chdir(ROOT)
        for answer in tomllib.loads(path.read_text(encoding="utf-8"))["answer"]:
            yield Answer(answer["name"], answer["code"], set(answer["lines"]), ["import numpy as np\nimport utils"])
        return
    cells = cells_in((path / "cells.txt").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as handout:
        folder = write_exercise(Path(handout), (path / "exercise.py.txt").read_text(encoding="utf-8"), cells)
        Path(handout, "ex8_key.json").write_text(key_text(folder), encoding="utf-8")
        Path(handout, "grader_config.json").write_text("{}")
        os.chdir(handout)
        for answer in tomllib.loads((path / "wrong.toml").read_text(encoding="utf-8"))["answer"]:
            lines = answer["code"].split("\n")
            faulty = {number for number, line in enumerate(lines, 1) if FAULT.search(line)}
            code = FAULT.sub("", answer["code"])
            yield Answer(f"{path.name}/{answer['name']}", code, faulty, list(map(solved, cells)), answer["slip"])
        os.chdir(ROOT)


def self_check(answer: Answer) -> Check:
    """Check the parts of what the code defines, as a student would: one at a time."""
    names = {"__name__": "__main__"}
    for number, source in [*enumerate(answer.cells, 1), (0, answer.code)]:
        filename = f"<cell {number}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        exec(compile(source, filename, "exec"), names)
    written = {getattr(statement, "name", "") for statement in ast.parse(answer.code).body}
    grader = Grader()
    grader._registry.register_by_name(names)
    check = Check()
    for number, part in grader._exercise.parts.items():
        if part.function in written:
            started = cpu_seconds()
            [verdict] = grader._mark([number], Config())
            check.seconds = max(check.seconds, cpu_seconds() - started)
            check.findings += verdict.findings
    return check


def cpu_seconds() -> float:
    """This process's, and that of the forks in which it has searched."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def outcomes(answer: Answer, check: Check) -> list[str]:
    faulty = {(ANSWER, number) for number in answer.faulty}
    others = set()
    for place in check.pointed_at:
        numbers = range(place[1], check.last_line_of(place) + 1)
        if place[0] != ANSWER or answer.faulty.isdisjoint(numbers):
            others.add(place)
    if others != check.pointed_at or faulty & check.raised_at:
        return ["a faulty line", "a needless line beside it"] if others else ["a faulty line"]
    if others:
        return ["only other lines"]
    if check.raised_at:
        return ["only where it raised"]
    return ["no line" if check.findings else "it passes"]


def describe(answer: Answer, check: Check, outcome: str) -> None:
    print(f"\n{answer.name}: {outcome}. {answer.slip}")
    for cause in dict.fromkeys(finding.cause for finding in check.findings):
        print(f"  {cause}")
    remarks = {(line.place, line.number): line.remark for finding in check.findings for line in finding.lines}
    for number, line in enumerate(answer.code.split("\n"), 1):
        signs = ("F" if number in answer.faulty else " ") + (">" if (ANSWER, number) in remarks else " ")
        if line.strip() and '"""' not in line:
            print(f"  {signs} {line}   {remarks.get((ANSWER, number), '')}".rstrip())


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", type=Path, nargs="+", help="exercises' folders in benchmarks/slips/, or TOML files")
    parser.add_argument("--misses", action="store_true", help="print each answer that is not shown just its line")
    parser.add_argument("--only", default="", help="a pattern for the answers' names")
    options = parser.parse_args()

    tally: Counter[str] = Counter()
    times = []
    for path in [path.resolve() for path in options.sets]:
        for answer in answers_in(path):
            if not re.search(options.only, answer.name):
                continue
            check = self_check(answer)
            times.append(check.seconds)
            found = outcomes(answer, check)
            tally.update(found)
            if options.misses and found != ["a faulty line"]:
                describe(answer, check, found[-1])

    print()
    for kind, count in tally.most_common():
        print(f"{kind}: {count} of {len(times)} ({count / len(times):.1%})")
    median, p95 = np.percentile(times, [50, 95])
    print(f"The slowest part's check: median {median:.2f} s, p95 {p95:.2f} s of CPU time")


if __name__ == "__main__":
    main()
