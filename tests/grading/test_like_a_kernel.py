"""Notebooks made of random habits get the marks that a real kernel finds for the same cells."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jupyter_client.manager import start_new_kernel

from ex8_staff.paths import ROOT
from tests.support import COFI, FOLDER, GAUSSIAN, NO_PENALTY, POINTS, edited, failed, mark_files, starting_with

GIVEN = {name: source for source, name in reversed(FOLDER.notebook.given_cells.items())}  # the current ones win
START = [GIVEN["setup"], "cfg = {'ddof': 1}; opts = cfg; half = np.ones(()); copies = 1; data = datasets.load()"]
STATEMENTS = [
    "def estimateGaussian(X):\n    return X.mean(0), X.var(0, **cfg)",
    "def estimateGaussian(X):\n    return X.mean(0), spread(X)",
    "def estimateGaussian(X):\n    return X.mean(0), X.var(0) * copies",
    "def estimateGaussian(X):\n    return 0 * X[0], 0 * X[0]",
    GAUSSIAN.replace("estimateGaussian", "fitted"),
    "def fitted(X):\n    return X.mean(0), X.std(0)",
    "def spread(X):\n    return X.var(0)",
    "def spread(X):\n    return X.std(0)",
    edited(COFI, "E ** 2) / 2", "E ** 2) * half"),
    edited(COFI, "np.sum(E ** 2)", "E.size * rmse(E) ** 2"),
    starting_with(COFI, "lambda_ *= cfg['ddof']"),
    NO_PENALTY,
    "def rmse(E):\n    return np.sqrt(np.mean(E ** 2))",
    "opts['ddof'] = 0",
    "opts.update(ddof=1)",
    "for table in [cfg]:\n    table['ddof'] = 0",
    "opts = dict(cfg)",
    "np.divide(1, 2, out=half)",
    "half *= 2",
    "grader[1] = fitted",
    "estimateGaussian = fitted",
    "estimateGaussian = estimateGaussian(np.eye(2))",
    "del spread",
    "np = None",
    "import numpy as np",
    "1 / 0",
    "print(undefined)",
    "raise SystemExit",
    "This is prose.",
    "%time copies = 1",
    "%matplotlib inline",
]
WHOLE_CELLS = [
    "input()",
    "import not_installed",
    "%%writefile mine.py\ndef spread(X):\n    return X.var(0)",
    "from mine import spread",
    "%%time\nopts['ddof'] = 0",
    f"#markdown\n{COFI}",
    "fleet = np.random.rand(50, 3)",
    *(GIVEN[name] for name in ("part1", "part3", "underflow", "lambda", "baseline")),
]
CELLS = st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=3).map("\n".join) | st.sampled_from(WHOLE_CELLS)

# After each cell, in the kernel: the Grader that students use, on what is named and what is registered.
PROBE = """
from pathlib import Path
from ex8.config import load_config
from ex8.grader import Grader
from ex8.judging.keyfile import load_exercise_key

PARTS, CONFIG = load_exercise_key().parts, load_config(Path("grader_config.json"))

def passing(names):
    named = Grader()
    for number, part in PARTS.items():
        if callable(names.get(part.function)):
            named[number] = names[part.function]
    graders = [named, names["grader"]]
    verdicts = [v for grader in graders for v in grader._mark(list(PARTS), CONFIG)]
    graders[1]._registry.refresh(list(PARTS))
    verdicts += graders[1]._mark(list(PARTS), CONFIG)
    return sorted({verdict.part for verdict in verdicts if verdict.status == "passed"})
"""


@pytest.fixture(scope="module")
def earned_in_a_kernel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    for name in ("utils.py", "grader_config.json", "ex8_key.json"):
        shutil.copy(ROOT / name, folder)
    for name in ("ex8", "ex8_exercise", "Data/practice"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / "probe.py").write_text(PROBE)
    manager, client = start_new_kernel(cwd=folder)

    def run(code, **options):
        reply = client.execute_interactive(
            code, allow_stdin=False, stop_on_error=False, output_hook=lambda _: None, timeout=60, **options
        )
        return reply["content"]

    def earned(cells):
        (folder / "mine.py").unlink(missing_ok=True)
        run("%reset -f\n__import__('sys').modules.pop('mine', 0)")
        found = set()
        for cell in (cell for cell in cells if not cell.startswith("#markdown")):
            run(cell)
            seen = run("", silent=True, user_expressions={"parts": "__import__('probe').passing(globals())"})
            found |= set(json.loads(seen["user_expressions"]["parts"]["data"]["text/plain"]))
        return found

    yield earned
    manager.shutdown_kernel(now=True)


@settings(max_examples=60)
@given(cells=st.lists(CELLS, min_size=5, max_size=12))
def test_our_marks_are_those_of_a_real_kernel(cells, earned_in_a_kernel, sandbox):
    result = mark_files({"ex8.ipynb": [*START, *cells]}, sandbox)
    assert set(POINTS) - set(failed(result.verdicts)) == earned_in_a_kernel([*START, *cells])
