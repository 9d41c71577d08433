"""Measures the solved notebook and its recommender on the classic data. The method is in docs/benchmarks.md."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks.machine import set_up
from tests.support import ex8

IN_THE_KERNEL = """
import contextlib, io, time

def seconds(call):
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        call()
    return time.perf_counter() - started

@threadpool_limits.wrap(limits=1)
def classic_recipe():
    Ynorm, _ = utils.normalizeRatings(all_stars, all_rated)
    movies, users = Ynorm.shape
    start = np.random.RandomState(0).standard_normal((movies + users) * 10)
    optimize.minimize(cofiCostFunc, start, (Ynorm, all_rated, users, movies, 10, 10.0), method="TNC", jac=True)

ours = np.median([seconds(lambda: train(all_stars, all_rated, baseline(all_stars, all_rated))) for _ in range(3)])
theirs = seconds(classic_recipe)
print(f"One training: {ours:.2f} s; the classic recipe: {theirs:.1f} s; ratio 1/{theirs / ours:.0f}")
print(f"grader.grade(): {max(seconds(grader.grade) for _ in range(5)):.2f} s, the slowest of 5")

splits, voted = [], []
for seed in range(10):
    hidden = rated * (np.random.RandomState(seed).uniform(size=rated.shape) < 0.2)
    splits.append(rmse(train(stars, rated - hidden, baseline(stars, rated - hidden)).predictions, hidden))
    with contextlib.redirect_stdout(io.StringIO()):
        voted.append(rmse(ensemble(stars, rated - hidden, good_lambda), hidden))
print(f"The average of ten models, over the same splits: mean {np.mean(voted):.4f}, worst {max(voted):.3f}")
print(f"Test RMSE over 10 random 80/20 splits: mean {np.mean(splits):.3f}, worst {max(splits):.3f}")
top_ten = films.best(model.predictions[:, 0], my_stars > 0)
print("Fewest raters in the sample viewer's top ten:", rated[top_ten].sum(axis=1).min())
"""


def printed(cell: nbformat.NotebookNode) -> str:
    return "".join(output.get("text", "") for output in cell.outputs)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("classic", type=Path, help="the folder with the classic files")
    classic = parser.parse_args().classic.resolve()
    print(set_up())
    with tempfile.TemporaryDirectory() as out:
        ex8("release", "--out", out)
        folder = os.path.join(out, "nbgrader/source/ex8")
        subprocess.run(
            [sys.executable, "-m", "ex8", "data", "--from", classic], cwd=folder, check=True, capture_output=True
        )
        notebook = nbformat.read(os.path.join(folder, "ex8.ipynb"), 4)
        started = time.perf_counter()
        NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
        print(f"The solved notebook, kernel start included: {time.perf_counter() - started:.1f} s")
        notebook.cells.append(nbformat.v4.new_code_cell(IN_THE_KERNEL))
        NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
        print(*(printed(cell) for cell in notebook.cells if cell.id in ("test", "rankings", notebook.cells[-1].id)))


if __name__ == "__main__":
    main()
