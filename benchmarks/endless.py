"""What endless loops cost a class that is graded from files, and students at the endpoint. See docs/benchmarks.md."""

import argparse
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil

from benchmarks.grading import write_class
from benchmarks.machine import set_up
from benchmarks.processes import cpu_seconds
from tests.support import EX8, GAUSSIAN, SOLVED, ex8, serving, starting_with, table
from tests.visitors import Student, enrolled, score

ENDLESS = starting_with(GAUSSIAN, "while True: pass")
CLASS_SIZE = 31
LOOPING_STUDENTS = 5


def write_class_with_a_loop(out: Path) -> Path:
    """The student in the middle has the endless loop."""
    ex8("release", "--out", out)
    write_class(out, out / "class", CLASS_SIZE)
    path = out / "class" / f"student-{CLASS_SIZE // 2:04}" / "ex8" / "ex8.ipynb"
    notebook = nbformat.read(path, 4)
    [cell] = [cell for cell in notebook.cells if cell.id == "estimateGaussian"]
    cell.source = ENDLESS
    nbformat.write(notebook, path)
    return out / "class"


def count_graded(course: Path) -> int:
    if not (course / "grades.csv").exists():
        return 0
    return [row["status"] for row in table(course / "grades.csv").values()].count("graded")


def time_grading(name: str, work: Path, course: Path) -> None:
    started = time.perf_counter()
    process = psutil.Popen([EX8, "grade", work, "--course", course], stdout=subprocess.DEVNULL)
    cpu = 0.0
    others_at = None
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            cpu = max(cpu, cpu_seconds(process))
        if others_at is None and count_graded(course) == CLASS_SIZE - 1:
            others_at = time.perf_counter() - started
        time.sleep(0.2)
    seconds = time.perf_counter() - started
    assert process.returncode == 0 and count_graded(course) == CLASS_SIZE - 1
    print(f"{name}: {seconds:.1f} s, and {cpu:.1f} s of CPU")
    print(f"  The others' marks are in grades.csv after {others_at or seconds:.1f} s")


def time_submission(name: str, student: Student, cells: list[str]) -> None:
    started = time.perf_counter()
    assert score(student.submit(cells)) == 100
    print(f"  {name}: marked after {time.perf_counter() - started:.2f} s")


def time_resubmission(folder: Path) -> None:
    """A notebook sends all the cells that its kernel has run, so a mended one still holds its endless version."""
    tokens = enrolled(folder, LOOPING_STUDENTS + 1)
    with serving(folder) as (url, process):
        bystander, *looping = [Student(url, token) for token in tokens]
        time_submission("On an idle server, right work", bystander, SOLVED)
        server = psutil.Process(process.pid)
        cpu_before = cpu_seconds(server)
        for student in looping:
            student.send([SOLVED[0], ENDLESS, *SOLVED[2:]])
        time_submission(f"Right work, sent just after {LOOPING_STUDENTS} endless loops", bystander, SOLVED)
        time_submission("A mended resubmission, in the same kernel", looping[-1], [SOLVED[0], ENDLESS, *SOLVED[1:]])
        time_submission("A mended resubmission, after a restart", looping[-2], SOLVED)
        print(f"  The server took {cpu_seconds(server) - cpu_before:.1f} s of CPU meanwhile. Each loop will take 20 s.")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", choices=["files", "endpoint"])
    only = parser.parse_args().only
    print(set_up())
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        if only != "endpoint":
            work = write_class_with_a_loop(out)
            time_grading(f"ex8 grade, {CLASS_SIZE} students, one endless loop", work, out / "course")
            time_grading("The same again", work, out / "course")
        if only != "files":
            print("At the endpoint:")
            time_resubmission(out / "served")


if __name__ == "__main__":
    main()
