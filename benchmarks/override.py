"""Times ex8 override in a large class, start-up included. The method is in docs/benchmarks.md."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.machine import set_up
from benchmarks.processes import Took, median, timed
from benchmarks.scale import simulate
from tests.support import EX8, POINTS, ex8

ROUNDS = 3


def time_overrides(folder: Path, points: dict[object, int]) -> Took:
    config = folder.with_name("new-points.json")
    config.write_text(json.dumps({"points": points}))
    ex8("add", "--config", config, "--course", folder)  # which also brings the files up to date
    times = []
    for mark in range(ROUNDS):
        times.append(timed([EX8, "override", "student-05", f"1={mark}", "--reason", "Simulated", "--course", folder]))
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--students", type=int, default=3000)
    students = parser.parse_args().students
    print(set_up())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "course")
        simulate(folder, students, attempts=1, assignments=1)
        start_up = median([timed([EX8, "history", "--course", folder]) for _ in range(ROUNDS)])
        print(f"Start-up alone, as for ex8 history: {start_up}")
        print(f"ex8 override among {students}, with a written question: {time_overrides(folder, POINTS | {'q1': 4})}")
        print(f"ex8 override among {students}, with code alone: {time_overrides(folder, POINTS)}")


if __name__ == "__main__":
    main()
