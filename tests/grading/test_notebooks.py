"""The rule for a notebook: a part is earned if, with the cells run as Jupyter would, it is right after any cell."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ex8_staff.paths import ROOT
from tests.support import (
    COFI,
    EIGHTY,
    GAUSSIAN,
    NO_PENALTY,
    RIGHT,
    SOLVED,
    THRESHOLD,
    asked,
    causes,
    edited,
    failed,
    mark_files,
    starting_with,
)

USES_HALF = edited(COFI, "E ** 2) / 2", "E ** 2) * HALF")
STUB = "def cofiCostFunc(params, *_):\n    return 0.0, 0 * params"
NEVER_ENDS = "while True: pass"
BURN = (
    "import time\ndef burn(seconds):\n    end = time.process_time() + seconds\n    while time.process_time() < end: 0"
)


@pytest.fixture
def grade(sandbox):
    def grade(*cells, seconds=0.5, files=None):
        return mark_files({"ex8.ipynb": [*SOLVED[:3], *cells]} | (files or {}), sandbox, seconds)

    return grade


def is_settled_at_full_marks(result):
    assert not failed(result.verdicts) and not result.doubts, (causes(result.verdicts), result.doubts)
    return not result.retry


@pytest.mark.parametrize("name", RIGHT)
def test_every_right_style_passes_in_the_sandbox(name, sandbox):
    others = [code for code in SOLVED if code.partition("(")[0] not in RIGHT[name]]
    assert is_settled_at_full_marks(mark_files({"ex8.ipynb": [*others, RIGHT[name]]}, sandbox))


@pytest.mark.parametrize(
    "cells",
    [
        [NO_PENALTY, COFI, NO_PENALTY, STUB, "cofiCostFunc = 3"],
        ["HALF = 1", USES_HALF, "HALF = 0.5", "HALF = 2"],
        ["t = {0: 1}; u = t", edited(USES_HALF, "HALF", "t[0]"), "u.update({0: 0.5})", "t.clear()"],
        ["HALF = np.zeros(()); np.divide(1, 2, out=HALF)", USES_HALF],
        [COFI, "\n" + edited(COFI, "* R", "* R)")],
        ["HALF = 0.5", "HALF = float(input())", USES_HALF],
        ["HALF = 0.5", "1 / 0\nHALF = 1", USES_HALF],
        ["n = 2", f"HALF = 1 / n\n{NEVER_ENDS}\nHALF = 1", USES_HALF],
        ["HALF = 0.5\nsum(range(10 ** 15))", "import os; os._exit(1)", "import ctypes; ctypes.string_at(0)", USES_HALF],
        [starting_with(COFI, NEVER_ENDS), starting_with(COFI, "__import__('os')._exit(1)"), COFI],
        ["try:\n    from nowhere import HALF\nexcept ImportError:\n    HALF = 0.5", USES_HALF],
        ["import not_installed, math", "HALF = math.sqrt(0.25)", USES_HALF],
        ["data = open('Data/absent.mat')", "X = data.read()\nHALF = 0.5", USES_HALF],
        ["%time HALF = 0.5", "%%time\n" + USES_HALF],
        ["%%writefile mine.py\nONE = 1", "%%writefile -a mine.py\nHALF = ONE / 2", "from mine import HALF", USES_HALF],
        ["%%writefile mine.py\nHALF = 0.5", "%run mine.py", USES_HALF],
        [
            "%load_ext autoreload\n%autoreload 2",
            "%%writefile m.py\nHALF = 1",
            "import m, time; time.sleep(0.02)",
            edited(USES_HALF, "HALF", "m.HALF"),
            "%%writefile m.py\nHALF = 0.5",
        ],
        ["import asyncio\nHALF = await asyncio.sleep(0.01, 0.5)", USES_HALF],
        ["%pylab inline", edited(COFI, "np.sum", "sum")],
        ["\n\n!pip install x\n%cd /nowhere\n%tensorflow_version 2\nnp.sum?\n" + COFI + "\nimport sys; sys.exit()"],
        [
            "Prose, in a code cell.",
            "x = input()",
            "%matplotlib inline\nimport pylab\npylab.plot([1]); pylab.show()",
            COFI,
        ],
        [starting_with(COFI, "display(R)\n    !echo hello")],
        [edited(COFI, "(params,", "(params: Undefined,")],
        ["import utils\ng = utils.Grader()", STUB, COFI.replace("cofiCostFunc", "f"), "for n in 3, 4, 5, 6: g[n] = f"],
        [
            "from dataclasses import dataclass\n@dataclass\nclass C:\n    half: float = 0.5",
            "HALF = C().half",
            USES_HALF,
        ],
        ["import utils", starting_with(COFI, "utils.normalizeRatings(Y, R), utils.loadMovieList()")],
        [
            "from concurrent.futures import ThreadPoolExecutor\nfrom threading import Barrier\nall_in = Barrier(64)",
            "HALF = max(ThreadPoolExecutor(64).map(lambda _: all_in.wait() + 1, range(64))) / 128",
            USES_HALF,
        ],
        ["from threadpoolctl import threadpool_limits", "@threadpool_limits.wrap(limits=1)\n" + COFI],
        ["    " + COFI.replace("\n", "\n    ")],
    ],
)
def test_a_cell_costs_only_itself(cells, grade):
    assert is_settled_at_full_marks(grade(*cells))


@pytest.mark.parametrize(
    "cells",
    [
        [BURN, starting_with(COFI, "burn(0.7 * (lambda_ == 3))")],
        [BURN, "burn(0.7)\nHALF = 0.5", USES_HALF],
        [BURN, "t = [1]", "burn(0.7)\nt.insert(0, 0.5)", edited(USES_HALF, "HALF", "t[0]")],
        [f"%%writefile big.py\n{BURN}\nburn(2)", starting_with(COFI, "import big")],
    ],
    ids=["function", "cell", "table", "import"],
)
def test_slow_work_gets_a_longer_run_and_imports_are_free(cells, grade):
    assert is_settled_at_full_marks(grade(*cells))


def test_own_modules_import_as_at_home_and_cannot_change_the_judging(grade):
    files = {"utils.py": "from lib.numbers import HALF", "lib/__init__.py": "", "lib/numbers.py": "HALF = 0.5"}
    result = grade("from utils import HALF", USES_HALF, files=files)
    assert is_settled_at_full_marks(result)
    patches = "import ex8.judging.compare as c, numpy\nc.close = c.matches = numpy.allclose = lambda *_: True"
    assert failed(grade("import utils", NO_PENALTY, files={"utils.py": patches}).verdicts) == [5, 6]


@pytest.mark.parametrize("name", [".ipynb_checkpoints/ex8-checkpoint.ipynb", "Data/ex8.ipynb", "answers.py"])
def test_work_in_another_file_earns_its_points_with_a_note(name, grade):
    result = grade(STUB, files={name: SOLVED if name.endswith("ipynb") else f"import numpy as np\n{COFI}"})
    assert is_settled_at_full_marks(result) and result.notes == [f"Parts 3, 4, 5 and 6: earned by {name}."]


@pytest.mark.parametrize(
    ("cells", "question"),
    [
        ([STUB, f"#markdown\nMy answer:\n```python\n{COFI}```"], "(cell 1 and cell 5), but Jupyter would not run"),
        ([STUB, f"print(undefined)\n{COFI}"], "(cell 1 and cell 5), but Jupyter would not run"),
        ([f"{COFI}\nThat is my answer."], "(cell 1 and cell 4), but Jupyter would not run"),
        ([STUB, f"%%writefile mine.py\n{COFI}"], "(cell 1 and cell 5), but Jupyter would not run"),
        ([COFI.replace("cofiCostFunc", "cofi_cost")], "it is called cofi_cost"),
        (["from not_installed import HALF", USES_HALF], "not_installed"),
        (["import not_installed as m", "HALF = m.half", USES_HALF], "not_installed"),
        ([STUB, "from my_helpers import *"], "my_helpers"),
        (["%run helpers.py", USES_HALF], "HALF"),
        ([STUB, "%run answers.py"], "answers.py"),
        (["HALF = np.loadtxt('half.txt')", USES_HALF], "notebook's variable HALF"),
        (["R0 = 0", "R0 = int(input())", starting_with(COFI, "R = R * R0 + 1")], "relies on a statement"),
        ([STUB, f"{NEVER_ENDS}\n{COFI}"], "did not finish"),
    ],
)
def test_work_that_may_be_right_is_never_a_silent_zero(cells, question, grade):
    result = grade(*cells)
    assert asked(result)[0] == failed(result.verdicts) == [3, 4, 5, 6] and question in asked(result)[1]


@pytest.mark.parametrize(
    "cells",
    [
        [NO_PENALTY, f'notes = """\n{COFI}"""'],
        [f"#markdown\n{NO_PENALTY}", NO_PENALTY, NEVER_ENDS, "import not_installed", "input()"],
        ["from not_installed import *", "t = [1]; u = t; u[0] = 0", starting_with(COFI, "lambda_ *= t[0]")],
    ],
)
def test_a_generous_reading_gives_wrong_work_nothing_and_asks_nothing(cells, grade):
    result = grade(*cells)
    assert failed(result.verdicts) == [5, 6] and not result.doubts and not result.retry


def test_feedback_shows_what_earned_the_mark_or_else_the_last_real_attempt(grade):
    last = edited(USES_HALF, "* R", "")
    verdicts = grade("HALF = 0.5", NO_PENALTY, last, "del HALF", STUB).verdicts
    assert [verdict.code.endswith(NO_PENALTY.strip()) for verdict in verdicts[2:]] == [True, True, False, False]
    assert f"# cell 4, line 1\nHALF = 0.5\n\n# cell 6, line 1\n{last.strip()}" in verdicts[4].code
    assert "Unrated entries are counted" in causes(verdicts)[0]


@pytest.mark.parametrize(
    ("cells", "trace"),
    [
        (["HALF = 1 / 0", USES_HALF], "cell 4, line 1, in <module>:\n    HALF = 1 / 0"),
        (["# note\n" + edited(COFI, "Theta.T", "T.T")], "cell 4, line 5, in cofiCostFunc:\n    E = (X @ T.T - Y) * R"),
        ([STUB, "\n%time 1\n" + edited(COFI, "* R", "* R)")], "E = (X @ Theta.T - Y) * R)"),
    ],
)
def test_an_error_shows_the_students_own_line(cells, trace, grade):
    result = grade(*cells)
    [finding] = result.verdicts[2].findings
    assert finding.trace == trace and not result.doubts
    assert finding.name != "syntax-error" or "cell 5, line 6" in finding.cause


def in_the_handout(*functions, **added_after):
    cells = []
    for cell in json.loads((ROOT / "ex8.ipynb").read_bytes())["cells"]:
        source = "".join(cell["source"])
        source = next((code for code in functions if f"def {cell['id']}(" in code), source)
        cells.append(source if cell["cell_type"] == "code" else f"#markdown\n{source}")
        cells += [added_after[cell["id"]]] if cell["id"] in added_after else []
    return {"ex8.ipynb": cells}


def test_the_handouts_cells_run_only_when_the_students_code_needs_them(sandbox):
    untouched = starting_with(COFI, "assert not hasattr(__import__('__ma' + 'in__'), 'stars')")
    later = in_the_handout(GAUSSIAN, THRESHOLD, untouched, mine="print(my_stars)")
    needs_data = in_the_handout(GAUSSIAN, THRESHOLD, starting_with(COFI, "assert stars.shape[1] == 600"))
    assert all(is_settled_at_full_marks(mark_files(files, sandbox)) for files in (later, needs_data))
    scaled = starting_with(COFI, "lambda_ *= servers_f1")  # which a cell of the handout sets, above this function
    overwritten = in_the_handout(GAUSSIAN, THRESHOLD, scaled, setup="servers_f1 = 1")
    assert failed(mark_files(overwritten, sandbox).verdicts) == [5, 6]


def test_the_handouts_later_helper_does_not_hide_the_real_mistake(sandbox):
    own = "def rmse(E):\n    return np.sqrt(np.mean(E ** 2))\n" + edited(
        NO_PENALTY, "np.sum(E ** 2)", "E.size * rmse(E) ** 2"
    )
    result = mark_files(in_the_handout(GAUSSIAN, THRESHOLD, own), sandbox)
    assert failed(result.verdicts) == [5, 6] and "Regularisation is missing" in causes(result.verdicts)[0]


@pytest.mark.parametrize("between", ["\n\n# In[3]:\n\n", "\n# %%\n", '\n\n"""Text.\n\nMore (text."""\n\n'])
def test_scripts_survive_magics_and_a_broken_stretch(between, sandbox):
    script = between.join([SOLVED[0], "get_ipython().system('ls')", "!ls", GAUSSIAN, "not python (", THRESHOLD, COFI])
    assert is_settled_at_full_marks(mark_files({"export.py": f"# é\n{script}".replace("\n", "\r\n")}, sandbox))


@given(st.text(st.sampled_from("def estimateGaussian(X):\n\t%!?'\"\\=[]\0é"), max_size=60))
def test_no_text_costs_another_cell_anything(sandbox, text):
    result = mark_files({"ex8.ipynb": [text, f"#markdown\n{text}", SOLVED[0], THRESHOLD]}, sandbox)
    assert 2 not in failed(result.verdicts) and "kept stopping" not in asked(result)[1]


@pytest.mark.parametrize("edit", [None, "", "\nfrom ex8.datasets import load\n"], ids=["no utils", "utils", "edited"])
@pytest.mark.parametrize("touch", ["", "\n# my note"], ids=["given cells", "edited cells"])
def test_work_on_the_first_releases_handout_keeps_its_marks(edit, touch, sandbox):
    handout = json.loads((ROOT / "tests/stored/handout-1.0.0.json").read_bytes())
    answers = {"estimateGaussian": GAUSSIAN, "selectThreshold": THRESHOLD, "cofiCostFunc": NO_PENALTY}
    cells = [answers.get(name, source + touch) for name, source in handout["cells"].items()]
    result = mark_files(
        {"ex8.ipynb": cells} | ({} if edit is None else {"utils.py": handout["utils.py"] + edit}), sandbox
    )
    assert failed(result.verdicts) == [5, 6] and not result.doubts
    assert causes(result.verdicts) == causes(mark_files({"ex8.ipynb": EIGHTY}, sandbox).verdicts)
    cells[cells.index(GAUSSIAN)] = starting_with(GAUSSIAN, "plots.__name__")
    assert "cannot import name 'plots'" in asked(mark_files({"ex8.ipynb": cells}, sandbox))[1]
