"""Work that is right on the student's computer never leaves ours settled with less, and a plain mistake does."""

import json
import os
import platform
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from pydantic import TypeAdapter

from ex8.calling.answers import Run, inputs_to_json
from ex8.judging.evidence import Evidence
from ex8_staff.grading.pool import Pool
from ex8_staff.paths import ROOT
from ex8_staff.running.runner import Sandbox
from tests.support import COFI, FOLDER, PUBLIC_KEYS, SOLVED, THRESHOLD, asked, causes, failed, mark_files

SETUP = next(source for source, name in FOLDER.notebook.given_cells.items() if name == "setup")
RETURN = "return X.mean(0), X.var(0)"
# The Python and the NumPy of each.
HOMES = {
    "1.24": ("3.10", "numpy==1.24.*"),
    "1.26": ("3.11", "numpy==1.26.*"),
    "colab": ("3.13", "numpy==2.1.*"),
    "newest": ("3.13", "numpy"),
    "3.14": ("3.14", "numpy"),
}
NUMPY_1 = ("1.24", "1.26")
BEFORE_2_4 = (*NUMPY_1, "colab")
NEW_PYTHONS = ("colab", "newest", "3.14")


def gaussian(*lines):
    return "\n    ".join(["def estimateGaussian(X):", *lines])


def files(*cells, **modules):
    return {"ex8.ipynb": [SOLVED[0], *cells, THRESHOLD, COFI]} | {f"{name}.py": text for name, text in modules.items()}


@dataclass
class Answer:
    """Part 1, and the homes in which it is right."""

    homes: tuple[str, ...]
    cells: list[str]
    modules: dict[str, str] = field(default_factory=dict)

    def mark(self, sandbox):
        return mark_files(files(*self.cells, **self.modules), sandbox)


def body(homes, *lines):
    return Answer(homes, [gaussian(*lines)])


SPREAD = "def spread(column):\n    e = (column - column.mean())[:, None]\n    return float(e.T @ e) / len(e)"
USES_SPREAD = gaussian("return X.mean(0), [spread(column) for column in X.T]")
NESTED_QUOTES = 'def count(X):\n    d = {"m": len(X)}\n    return float(f"{d["m"]:.1f}")'
USES_COUNT = gaussian("return X.sum(0) / count(X), X.var(0)")
EARN_THE_MARKS = {
    "float of a 1 by 1 array": Answer(BEFORE_2_4, [SPREAD, USES_SPREAD]),
    "the same in a module": Answer(BEFORE_2_4, ["from mine import spread", USES_SPREAD], {"mine": SPREAD}),
    "the same above the function": Answer(BEFORE_2_4, [f"one = int(np.ones((1, 1)))\n{gaussian(RETURN + ' * one')}"]),
    "one entry in a slot": body(
        BEFORE_2_4,
        "mu, x = np.zeros(X.shape[1]), np.ones(len(X)) / len(X)",
        "for k in range(len(mu)): mu[k] = x @ X[:, [k]]",
        "return mu, X.var(0)",
    ),
    "one entry for math": body(BEFORE_2_4, "import math", f"{RETURN} * math.sqrt(np.ones(1))"),
    "float of a matrix": body(BEFORE_2_4, f"{RETURN} * float(np.matrix([[1.0]]))"),
    "np.sum of a generator": body(BEFORE_2_4, "return np.sum(row for row in X) / len(X), X.var(0)"),
    "np.trapz and np.in1d": body(BEFORE_2_4, f"{RETURN} * np.trapz([1, 1]) * np.in1d([[1]], [1])"),
    "np.float_": body(NUMPY_1, "X = X.astype(np.float_)", RETURN),
    "other removed names": body(NUMPY_1, "X = np.asfarray(X) * np.product([1]) * np.math.cos(1 / np.Inf)", RETURN),
    "a removed name imported": Answer(NUMPY_1, [f"from numpy import NaN, mat\n{gaussian('mat(NaN)', RETURN)}"]),
    "the method ptp": body(NUMPY_1, "X.ptp(axis=0)", RETURN),
    "max after a star import": Answer(NUMPY_1, ["from numpy import *", gaussian(f"{RETURN} * max(1 / Inf, 1)")]),
    "product before a star import": Answer(
        NEW_PYTHONS, ["from itertools import product\nfrom numpy import *", gaussian("list(product([1], [2]))", RETURN)]
    ),
    "nested quotes": Answer(NEW_PYTHONS, [NESTED_QUOTES, USES_COUNT]),
    "nested quotes in a module": Answer(NEW_PYTHONS, ["from mine import count", USES_COUNT], {"mine": NESTED_QUOTES}),
    "f-strings of every new kind": body(
        NEW_PYTHONS,
        """text = "a" f"{"\\n".join("bc")!r:>{len("12345678")}}" f'{f'{1 + # one\n 1}'}{{}}'""",
        """assert text == "a  'b\\\\nc'2{}", text""",
        RETURN,
    ),
    "type parameters": Answer(NEW_PYTHONS, [f"type Table = list[\nfloat]\ndef estimateGaussian[T](X: T):\n {RETURN}"]),
    "except without brackets": body(("3.14",), "try: 1 / 0", "except KeyError, ZeroDivisionError: pass", RETURN),
    "an annotation that is never read": Answer(
        ("3.14",), ["from mine import count", USES_COUNT], {"mine": "def count(X: Table):\n    return len(X)"}
    ),
    "a pool of threads": body(
        tuple(HOMES),
        "from multiprocessing.pool import ThreadPool",
        "with ThreadPool(4) as pool: return pool.map(np.mean, X.T), pool.map(np.var, X.T)",
    ),
}
MAY_ASK = {
    "a removed method": body(NUMPY_1, "np.zeros(1).itemset(0, 1)", RETURN),
    "a removed class": body(NUMPY_1, "np.VisibleDeprecationWarning", RETURN),
    "copy=False": body(NUMPY_1, "np.array([1], copy=False)", RETURN),
    "a small integer type": body(NUMPY_1, "np.ones(2, np.uint8) * -1", RETURN),
    "a removed keyword": body(BEFORE_2_4, "np.reshape(X, newshape=-1)", RETURN),
    "the truth of an empty array": body(BEFORE_2_4, "if np.zeros(0): pass", RETURN),
    "a NumPy truth as an index": body(BEFORE_2_4, f"{RETURN} * [0, 1][np.True_]"),
    "an error above the function": Answer(BEFORE_2_4, [f"np.reshape([1], newshape=1)\n{gaussian(RETURN)}"]),
    "a constant that fails": Answer(BEFORE_2_4, ["one = np.reshape([1], newshape=1)", gaussian(f"{RETURN} * one")]),
    "a newer NumPy's name": body(("newest",), "np.minmax", RETURN),
    "a newer Python's function": body(NEW_PYTHONS, "import math", f"{RETURN} * math.sumprod([1], [1])"),
    "a newer Python's method": body(NEW_PYTHONS, "len(X).is_integer()", RETURN),
    "a t-string": body(("3.14",), 't"{X}"', RETURN),
    "a thousand threads": body(
        tuple(HOMES),
        "import concurrent.futures, threading",
        "gate, pool = threading.Event(), concurrent.futures.ThreadPoolExecutor(1000)",
        "if vars(estimateGaussian).setdefault('first', gate) is not gate: gate.set()",  # once is enough
        "try: [pool.submit(gate.wait) for _ in range(1000) if not gate.is_set()]",
        "finally: gate.set(); pool.shutdown()",
        RETURN,
    ),
}
MISTAKES = {
    "three entries in a slot": gaussian("np.zeros(2)[0] = np.ones(3)", RETURN),
    "float of three entries": gaussian("float(np.ones(3))", RETURN),
    "a misspelt name": gaussian("return np.meen(X, 0), X.var(0)"),
    "a misspelt keyword": gaussian("return np.sum(X, axes=0), X.var(0)"),
    "a method that never was": gaussian("return X.average(0), X.var(0)"),
    "a missing bracket": gaussian('print(f"{X}")', "return X.mean(0, X.var(0)"),
    "a broken f-string": gaussian('print(f"{X")', RETURN),
    "Python 2": gaussian('print f"{X}"', RETURN),
    "wrong with nested quotes": gaussian('print(f"{"a"}")', "return X.mean(0), X.std(0)"),
    "wrong with an old name": gaussian("return X.mean(0), X.std(0, dtype=np.float_)"),
    "wrong after a star import": "from numpy import *\n" + gaussian("return X.mean(0), X.std(0) * max(0, 1)"),
}


@pytest.mark.parametrize("name", EARN_THE_MARKS)
def test_work_that_is_right_elsewhere_earns_its_marks(name, sandbox):
    result = EARN_THE_MARKS[name].mark(sandbox)
    assert not failed(result.verdicts), causes(result.verdicts)
    assert not result.doubts


@pytest.mark.parametrize("name", MAY_ASK)
def test_where_the_marks_cannot_be_given_a_person_is_asked_and_told_our_versions(name, sandbox):
    result = MAY_ASK[name].mark(sandbox)
    parts, question = asked(result)
    assert parts == failed(result.verdicts), causes(result.verdicts)
    assert not parts or f"Python {platform.python_version()} and NumPy {np.__version__}" in question


@pytest.mark.parametrize("name", MISTAKES)
def test_a_plain_mistake_is_settled(name, sandbox):
    result = mark_files(files(MISTAKES[name]), sandbox)
    assert failed(result.verdicts) == [1]
    assert not result.doubts


def test_a_traceback_keeps_its_line_below_newer_syntax_and_shows_none_of_ours(sandbox):
    result = mark_files(files(gaussian('f"{1 +\n1}"', "np.sum(X, axis=5)")), sandbox)
    assert result.verdicts[0].findings[0].trace == "cell 2, line 4, in estimateGaussian:\n    np.sum(X, axis=5)"


def test_a_wall_that_a_library_reports_in_its_own_words_goes_to_review(sandbox):
    saves = "def save():\n    try: open('../cache', 'w')\n    except OSError as error: raise RuntimeError('no cache')"
    assert asked(mark_files(files(saves, gaussian("save()", RETURN)), sandbox))[0] == [1]


def test_numba_with_a_cache_is_not_settled_as_wrong(sandbox):
    """Where Numba is not installed, that is the reason for the question."""
    compiled = "@njit(cache=True)\ndef total(column):\n    return np.sum(column)"
    uses = gaussian("return [total(column.copy()) / len(X) for column in X.T], X.var(0)")
    result = mark_files(files("from numba import njit", compiled, uses), sandbox)
    assert asked(result)[0] == failed(result.verdicts)


DRIVE = "'/content/drive/MyDrive/ex8/{}.py'"
LOADERS = [
    f"from importlib.machinery import SourceFileLoader\nutils = SourceFileLoader('utils', {DRIVE}).load_module()",
    f"import importlib.util\nspec = importlib.util.spec_from_file_location('utils', {DRIVE})\n"
    "utils = importlib.util.module_from_spec(spec)\nspec.loader.exec_module(utils)",
]
USES_UTILS = gaussian("return utils.normalizeRatings(X.T, np.ones(X.T.shape))[1], X.var(0)")


@pytest.mark.parametrize("loader", LOADERS)
def test_utils_from_a_drive_is_the_handouts(loader, sandbox):
    result = mark_files(files(loader.format("utils"), USES_UTILS), sandbox)
    assert not failed(result.verdicts), causes(result.verdicts)


@pytest.mark.parametrize("loader", LOADERS)
def test_a_file_that_stayed_on_the_drive_is_named_as_the_cause(loader, sandbox):
    parts, question = asked(mark_files(files(loader.format("mine"), USES_UTILS), sandbox))
    assert parts == [1] and "/content/drive/MyDrive/ex8/mine.py" in question


def test_a_submodule_that_the_handout_imports_is_there_with_nothing_preloaded():
    cells = [SETUP, "import matplotlib", gaussian("matplotlib.pyplot.close()", RETURN), THRESHOLD, COFI]
    with Sandbox(confined=False) as cold:
        assert not failed(mark_files({"ex8.ipynb": cells}, cold).verdicts)


CLASS = {
    "plots": files("from matplotlib import pyplot as plt", gaussian("plt.close()", RETURN)),
    "leans on pyplot": files(SETUP, "import matplotlib", gaussian("matplotlib.pyplot.close()", RETURN)),
    "uses a magic": files("%matplotlib inline", gaussian(RETURN)),
    "leans on a magic": files(gaussian("len(In)", RETURN)),
    "leans on a library's import": files("import email", gaussian("email.feedparser", RETURN)),
    "has a tqdm of their own": files("from tqdm import count", USES_COUNT, tqdm="count = len"),
    "has that, and SciPy": files("import scipy\nfrom tqdm import count", USES_COUNT, tqdm="count = len"),
    "breaks NumPy": files("np.sum = np.float_ = None", gaussian(RETURN)),
    "is wrong": files(gaussian("return X.mean(0), X.std(0)")),
}


def outcome(name, sandbox):
    result = mark_files(CLASS[name], sandbox)
    return failed(result.verdicts), asked(result)[0]


def test_a_class_gets_the_same_marks_alone_and_together_in_any_order(sandbox):
    alone = {}
    for name in CLASS:
        with Sandbox() as fresh:
            alone[name] = outcome(name, fresh)
    for name in ("leans on pyplot", "has a tqdm of their own", "has that, and SciPy"):
        assert alone[name] == ([], []), name
    with Pool([], confined=True) as pool:
        for seed in range(3):
            together = {}
            pool.run_all(outcome, random.Random(seed).sample(list(CLASS), len(CLASS)), together.update)
            assert together == alone


# In a real environment: run each answer's cells, and write down what its function does on part 1's cases.
AT_HOME = """
import dataclasses, importlib, json, pathlib, sys
from ex8.calling.answers import inputs_from_json
from ex8.parts import Task
from ex8.calling.attempt import attempt

answers, task, cases = json.load(sys.stdin)
runs = {}
for name, (cells, modules) in answers.items():
    for module, text in modules.items():
        pathlib.Path(f"{module}.py").write_text(text)
        sys.modules.pop(module, None)
    importlib.invalidate_caches()
    names = {}
    for cell in ["import numpy as np", *cells]:
        exec(cell, names)
    run = attempt(names["estimateGaussian"], Task(*task), list(map(inputs_from_json, cases)), 60)
    runs[name] = dataclasses.asdict(run)
print(json.dumps(runs))
"""


def right_at_home(python, answers, folder):
    key = PUBLIC_KEYS["estimateGaussian"]
    code = {name: (answer.cells, answer.modules) for name, answer in answers.items()}
    request = json.dumps(
        [code, [key.task.name, key.task.arguments, key.task.outputs], list(map(inputs_to_json, key.inputs))]
    ).encode()
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    said = subprocess.check_output([python, "-B", "-c", AT_HOME], input=request, cwd=folder, env=environment)
    runs = TypeAdapter(dict[str, Run]).validate_json(said)
    return [name for name, run in runs.items() if not Evidence(key, run).failing(key.task.parts[0])]


def interpreter(version):
    from_pyenv = Path.home().glob(f".pyenv/versions/{version}.*/bin/python")
    for path in filter(None, [*from_pyenv, shutil.which(f"python{version}")]):
        if subprocess.run([path, "--version"], capture_output=True).returncode == 0:
            return path
    pytest.skip(f"Python {version} is not installed")


@pytest.mark.skipif("EX8_TEST_INSTALLS" not in os.environ, reason="set EX8_TEST_INSTALLS=1; it fetches NumPy")
@pytest.mark.parametrize("home", HOMES)
def test_those_answers_really_are_right_at_home(home, tmp_path):
    version, numpy = HOMES[home]
    subprocess.run([interpreter(version), "-m", "venv", "--without-pip", tmp_path], check=True)
    python = tmp_path / "bin/python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", numpy], check=True)
    answers = {name: answer for name, answer in (EARN_THE_MARKS | MAY_ASK).items() if home in answer.homes}
    assert right_at_home(python, answers, tmp_path) == list(answers)
