"""Measures the lines that a self-check points at. The method is in docs/benchmarks.md."""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

import numpy as np
import tomllib

from ex8.config import Config
from ex8.grader import Grader
from tests.support import TASKS, define


def checked(code: str) -> tuple[set[int], set[int], float]:
    """The lines that are pointed at, those that an exception quotes, and the seconds that one part's check takes."""
    grader, names = Grader(), define(code)
    [task] = [task for task in TASKS.values() if task.name in names]
    findings, seconds = [], 0.0
    for part in task.parts:
        grader[part.number], started = names[task.name], time.perf_counter()
        [verdict] = grader._mark([part.number], Config())
        findings, seconds = findings + verdict.findings, max(seconds, time.perf_counter() - started)
    quoted = {int(number) for finding in findings for number in re.findall(r"line (\d+)", finding.trace)}
    return {line.number for finding in findings for line in finding.lines}, quoted, seconds


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("answers", type=Path, help="TOML: each [[answer]] has a name, its code, and the lines at fault")
    answers = tomllib.loads(parser.parse_args().answers.read_text(encoding="utf-8"))["answer"]
    tally, times = Counter[str](), []
    for answer in answers:
        pointed, quoted, seconds = checked(answer["code"])
        is_right = (pointed | quoted) & set(answer["lines"])
        kind = "a right line" if is_right else "only other lines" if pointed else "no line, or where it raised"
        tally[kind] += 1
        times.append(seconds)
        if not is_right:
            print(f"  {answer['name']}: at fault {answer['lines']}, shown {sorted(pointed | quoted)}")
    for kind, count in tally.most_common():
        print(f"{kind}: {count} of {len(answers)} ({count / len(answers):.0%})")
    print("The slowest part's check: median {:.2f} s, p95 {:.2f} s".format(*np.percentile(times, [50, 95])))


if __name__ == "__main__":
    main()
