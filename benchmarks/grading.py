"""Times ex8 grade beside nbgrader autograde. The method is in docs/benchmarks.md."""

import argparse
import itertools
import random
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks.machine import Usage, measured, set_up
from benchmarks.mutants import mutants
from ex8.parts import Inputs
from tests.support import EX8, FIRST_THREE, PUBLIC_KEYS, RIGHT, define, draw_keys, ex8, mark, starting_with, table

# Plain loops in cofiCostFunc are left out: they would slow the training that only nbgrader runs.
USUAL = [
    [RIGHT[f"gaussian-{style}"] for style in ("vectorised", "loops", "mixed")],
    [RIGHT[f"threshold-{style}"] for style in ("vectorised", "loops", "mixed")],
    [RIGHT[f"cofi-{style}"] for style in ("vectorised", "einsum", "mixed")],
]
# With code that takes almost no time, what remains is ours, and noise in the subtraction is small.
QUICK = [[RIGHT["gaussian-vectorised"]], [RIGHT["threshold-midpoints"]], [RIGHT["cofi-vectorised"]]]


def write_class(
    release: Path, submitted: Path, count: int, styles: list[list[str]] = USUAL, wrong: int = 0
) -> list[list[str]]:
    """Solved handouts with their saved pictures, no two with the same code. Returns each one's three functions.

    In `wrong` of every ten, one function is a mutant that loses points.
    """
    notebook = nbformat.read(release / "ex8/ex8.ipynb", 4)
    cells = {cell.id: cell for cell in notebook.cells}
    combinations = list(itertools.product(*styles))
    solutions = []
    for number in range(count):
        functions = list(combinations[number % len(combinations)])
        if number % 10 >= 10 - wrong:
            which = number // 10 % 3
            functions[which] = wrong_mutant(functions[which], number)
        functions = [starting_with(function, f"author = {number}") for function in functions]
        solutions.append(functions)

        for name, function in zip(FIRST_THREE, functions, strict=True):
            cells[name].source = function
        if number == 0:  # the others keep its outputs
            NotebookClient(notebook, resources={"metadata": {"path": release / "ex8"}}).execute()
        folder = submitted / f"student-{number:04}" / "ex8"
        folder.mkdir(parents=True)
        (folder / "ex8.ipynb").write_text(nbformat.v4.writes(notebook), encoding="utf-8")
    return solutions


def wrong_mutant(code: str, seed: int) -> str:
    """A random mutant of the code, among those that are judged wrong."""
    every = mutants(code)
    for mutant in random.Random(seed).sample(every, len(every)):
        if any(verdict.status == "wrong" for verdict in mark(mutant, PUBLIC_KEYS)):
            return mutant
    raise ValueError("no mutant of it is wrong")


def seconds_in_students_code(solutions: list[list[str]], cases: dict[str, list[Inputs]]) -> float:
    """CPU time of nothing but the calls of the students' functions."""
    functions = []
    for solution in solutions:
        for name, code in zip(FIRST_THREE, solution, strict=True):
            functions.append((name, define(code)[name]))
    started = time.process_time()
    for name, function in functions:
        for case in cases[name]:
            function(*case.values())
    return time.process_time() - started


def graded(folder: Path, right: int) -> Usage:
    """Run ex8 grade on a class, of whom `right` must get full marks."""
    course = folder.with_name(f"course-of-{folder.name}")
    usage = measured([EX8, "grade", folder, "--course", course])
    totals = [row["total"] for row in table(course / "grades.csv").values()]
    assert totals.count("100") == right
    return usage


def report_nbgrader(out: Path, sample: int) -> float:
    """Returns its seconds for one submission."""
    write_class(out, out / "nbgrader/submitted", sample)
    usage = measured([sys.executable, "-m", "nbgrader", "autograde", "ex8"], cwd=out / "nbgrader")
    seconds = usage.wall_seconds / sample
    print(f"nbgrader autograde: {seconds:.2f} s a submission, on a sample of {sample}")
    return seconds


def report_right_class(out: Path, size: int, nbgrader_seconds: float) -> None:
    write_class(out, out / f"class-{size}", size)
    wall, _, memory = graded(out / f"class-{size}", size)
    ratio = nbgrader_seconds * size / wall
    print(f"ex8 grade, {size}: {wall:.1f} s, {1000 * wall / size:.0f} ms each, {ratio:.0f} times, {memory:.0f} MB")


def report_mixed_class(out: Path, nbgrader_seconds: float) -> None:
    write_class(out, out / "mixed", 200, wrong=3)
    wall, _, memory = graded(out / "mixed", 140)
    print(f"ex8 grade, 200, 30% wrong: {wall:.1f} s, {nbgrader_seconds * 200 / wall:.0f} times, {memory:.0f} MB")


def report_overhead(out: Path) -> None:
    """With 1000 submissions, the seconds for all are the milliseconds for each."""
    cases = {name: key.inputs for name, key in draw_keys("benchmark").items()}
    solutions = write_class(out, out / "quick", 1000, QUICK)
    theirs = seconds_in_students_code(solutions, cases)
    cpu = graded(out / "quick", 1000).cpu_seconds
    print(f"CPU for each of 1000 quick answers: {cpu:.1f} ms, of which {cpu - theirs:.1f} ms is not their own code")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--sample", type=int, default=9, help="how many of them nbgrader grades")
    options = parser.parse_args()
    print(set_up())
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        ex8("release", "--out", out)
        nbgrader_seconds = report_nbgrader(out, options.sample)
        for size in options.sizes:
            report_right_class(out, size, nbgrader_seconds)
        report_mixed_class(out, nbgrader_seconds)
        report_overhead(out)


if __name__ == "__main__":
    main()
