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
    """A new course draws a new seed. Where the label allows it, `review` is as good as the marks."""
    with tempfile.TemporaryDirectory() as course:
        subprocess.run([EX8, "grade", folder / "class", "--course", course], check=True, capture_output=True)
        rows = table(Path(course, "grades.csv"))
    return [
        student
        for student, label in table(folder / "expected.csv").items()
        if (rows[student]["status"], label.get("may_review")) != ("review", "yes")
        if rows[student]["status"] != "graded" or any(rows[student][f"part{n}"] != label[f"part{n}"] for n in POINTS)
    ]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folders", type=Path, nargs="+", help="each holds class/ and expected.csv")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--busy", action="store_true", help="keep every core busy with something else")
    options = parser.parse_args()
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores() * options.busy)]
    try:
        for folder in options.folders:
            missed = Counter(student for _ in range(options.seeds) for student in misses(folder))
            size = len(table(folder / "expected.csv"))
            print(
                f"{folder.name}: {size - len(missed)} of {size} right under each of {options.seeds} seeds",
                *missed.items(),
            )
    finally:
        for hog in hogs:
            hog.kill()


if __name__ == "__main__":
    main()
