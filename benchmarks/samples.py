"""Grades a class whose marks are known, under many seeds. The method is in docs/benchmarks.md."""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ex8_staff.grading.pool import cores
from tests.support import EX8, POINTS, table


def misses(folder: Path) -> list[str]:
    """The students who do not get their labelled marks in a new course, which draws a new seed."""
    with tempfile.TemporaryDirectory() as course:
        subprocess.run([EX8, "grade", folder / "class", "--course", course], check=True, capture_output=True)
        rows = table(Path(course, "grades.csv"))
    expected = table(folder / "expected.csv")
    return [student for student, label in expected.items() if not is_as_labelled(rows[student], label)]


def is_as_labelled(row: dict[str, str], label: dict[str, str]) -> bool:
    """Where the label allows it, `review` is as good as the marks."""
    if row["status"] == "review":
        return label.get("may_review") == "yes"
    return row["status"] == "graded" and all(row[f"part{part}"] == label[f"part{part}"] for part in POINTS)


def report(folder: Path, seeds: int) -> None:
    missed: Counter[str] = Counter()
    for _ in range(seeds):
        missed.update(misses(folder))
    size = len(table(folder / "expected.csv"))
    print(f"{folder.name}: {size - len(missed)} of {size} right under each of {seeds} seeds", *missed.items())


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", type=Path, nargs="+", help="each holds class/ and expected.csv")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--busy", action="store_true", help="keep every core busy with something else")
    options = parser.parse_args()
    hogs = []
    if options.busy:
        hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores())]
    try:
        for folder in options.folders:
            report(folder, options.seeds)
    finally:
        for hog in hogs:
            hog.kill()


if __name__ == "__main__":
    main()
