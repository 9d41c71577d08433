"""Measures the lines that a self-check points at. The method is in docs/benchmarks.md."""

import argparse
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import tomllib

from ex8.config import Config
from ex8.grader import Grader
from tests.support import TASKS, define


@dataclass
class Check:
    """What the self-check showed for one answer."""

    pointed_at: set[int] = field(default_factory=set)  # the lines that the search found
    in_tracebacks: set[int] = field(default_factory=set)
    seconds: float = 0  # for the slowest part


def self_check(code: str) -> Check:
    """Check each part of the one function that the code defines, as a student would: one at a time."""
    grader = Grader()
    names = define(code)
    [task] = [task for task in TASKS.values() if task.name in names]
    check = Check()
    for part in task.parts:
        grader[part.number] = names[task.name]
        started = time.perf_counter()
        [verdict] = grader._mark([part.number], Config())
        check.seconds = max(check.seconds, time.perf_counter() - started)
        for finding in verdict.findings:
            for line in finding.lines:
                check.pointed_at.add(line.number)
            for number in re.findall(r"line (\d+)", finding.trace):
                check.in_tracebacks.add(int(number))
    return check


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("answers", type=Path, help="TOML: each [[answer]] has a name, its code, and the lines at fault")
    text = parser.parse_args().answers.read_text(encoding="utf-8")
    answers = tomllib.loads(text)["answer"]

    tally: Counter[str] = Counter()
    times = []
    for answer in answers:
        check = self_check(answer["code"])
        times.append(check.seconds)
        shown = check.pointed_at | check.in_tracebacks
        if shown & set(answer["lines"]):
            tally["a right line"] += 1
            continue
        print(f"  {answer['name']}: at fault {answer['lines']}, shown {sorted(shown)}")
        if check.pointed_at:
            tally["only other lines"] += 1
        else:
            tally["no line, or where it raised"] += 1

    for kind, count in tally.most_common():
        print(f"{kind}: {count} of {len(answers)} ({count / len(answers):.0%})")
    median, p95 = np.percentile(times, [50, 95])
    print(f"The slowest part's check: median {median:.2f} s, p95 {p95:.2f} s")


if __name__ == "__main__":
    main()
