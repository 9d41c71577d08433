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

from benchmarks.machine import measured, set_up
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
    cells = [next(cell for cell in notebook.cells if cell.id == name) for name in FIRST_THREE]
    solutions = []
    for number, functions in zip(range(count), itertools.cycle(itertools.product(*styles))):
        solutions.append([starting_with(function, f"author = {number}") for function in functions])
        if number % 10 >= 10 - wrong:
            which = number // 10 % 3
            solutions[-1][which] = starting_with(wrong_mutant(functions[which], number), f"author = {number}")
        for cell, function in zip(cells, solutions[-1], strict=True):
            cell.source = function
        if not number:
            NotebookClient(notebook, resources={"metadata": {"path": release / "ex8"}}).execute()
        (folder := submitted / f"student-{number:04}" / "ex8").mkdir(parents=True)
        (folder / "ex8.ipynb").write_text(nbformat.v4.writes(notebook), encoding="utf-8")
    return solutions


def wrong_mutant(code: str, seed: int) -> str:
    shuffled = random.Random(seed).sample(every := mutants(code), len(every))
    return next(mutant for mutant in shuffled if "wrong" in {verdict.status for verdict in mark(mutant, PUBLIC_KEYS)})


def own_code_seconds(solutions: list[list[str]], cases: dict[str, list[Inputs]]) -> float:
    """CPU time of nothing but the calls of the students' functions."""
    functions = [
        (define(code)[name], cases[name])
        for solution in solutions
        for name, code in zip(FIRST_THREE, solution, strict=True)
    ]
    started = time.process_time()
    for function, inputs in functions:
        for case in inputs:
            function(*case.values())
    return time.process_time() - started


def graded(folder: Path, right: int) -> tuple[float, float, float]:
    course = folder.with_name(f"course-of-{folder.name}")
    figures = measured([EX8, "grade", folder, "--course", course])
    assert [row["total"] for row in table(course / "grades.csv").values()].count("100") == right
    return figures


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--sample", type=int, default=9, help="how many of them nbgrader grades")
    options = parser.parse_args()
    print(set_up())
    cases = {name: key.inputs for name, key in draw_keys("benchmark").items()}
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        ex8("release", "--out", out)
        write_class(out, out / "nbgrader/submitted", options.sample)
        theirs = (
            measured([sys.executable, "-m", "nbgrader", "autograde", "ex8"], cwd=out / "nbgrader")[0] / options.sample
        )
        print(f"nbgrader autograde: {theirs:.2f} s a submission, on a sample of {options.sample}")
        for size in options.sizes:
            write_class(out, out / f"class-{size}", size)
            wall, _, memory = graded(out / f"class-{size}", size)
            ratio = theirs * size / wall
            print(
                f"ex8 grade, {size}: {wall:.1f} s, {1000 * wall / size:.0f} ms each, {ratio:.0f} times, {memory:.0f} MB"
            )
        write_class(out, out / "mixed", 200, wrong=3)
        wall, _, memory = graded(out / "mixed", 140)
        print(f"ex8 grade, 200, 30% wrong: {wall:.1f} s, {theirs * 200 / wall:.0f} times, {memory:.0f} MB")
        own = own_code_seconds(write_class(out, out / "quick", 1000, QUICK), cases)
        cpu = graded(out / "quick", 1000)[1]
        print(f"CPU for each of 1000 quick answers: {cpu:.1f} ms, of which {cpu - own:.1f} ms is not their own code")


if __name__ == "__main__":
    main()
