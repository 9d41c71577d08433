"""Finding the three functions in any notebook, with their top-to-bottom meaning."""

import builtins

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ex8_staff.grading.marker import Marker
from ex8_staff.paths import ROOT
from ex8_staff.submissions.extract import extract
from ex8_staff.submissions.read import Cell, read_cells
from tests.support import (
    COFI,
    GAUSSIAN,
    NO_PENALTY,
    POINTS,
    RIGHT,
    SOLVED,
    THRESHOLD,
    causes,
    edited,
    failed,
    starting_with,
)

USES_HALF = edited(COFI, "E ** 2) / 2", "E ** 2) * HALF")
NEVER_ENDS = "while True: pass"


def numbered(cells):
    return [Cell(f"cell {number}", source) for number, source in enumerate(cells, 1)]


@pytest.fixture
def grade(keys, sandbox):
    return lambda *cells: Marker(keys, POINTS, 10).mark(extract(numbered([*SOLVED[:3], *cells])), sandbox)


@pytest.mark.parametrize("name", RIGHT)
def test_every_right_style_passes_in_the_sandbox(name, grade):
    assert not failed(grade(COFI, RIGHT[name]).verdicts)


@pytest.mark.parametrize(
    "cells",
    [
        [NO_PENALTY, COFI],
        ["HALF = 1", USES_HALF, "HALF = 0.5"],
        ["HALF = 0.5", "HALF = float(input())", USES_HALF],
        ["n = 2", "HALF = 1 / n", f"n = 3\n{NEVER_ENDS}", USES_HALF],
        ["HALF = 0.25; HALF *= 2; print(missing)", USES_HALF],
        ["HALF = 0", "for _ in range(2):\n    HALF += 0.25", USES_HALF],
        ["t = {}", "t['a'] = []", "t['a'].append(0.5)", "HALF = t['a'][0]", USES_HALF],
        ["def setup():\n    global HALF\n    HALF = 0.5", "setup()", USES_HALF],
        ["t = []", "def fill(x):\n    x.append(0.5)", "fill(t)", "HALF = t[0]", USES_HALF],
        ["t = {}", "def fill():\n    t[0] = 0.5", "fill()", "HALF = t[0]", USES_HALF],
        ["n = 2", "def f():\n    return 1 / n", "HALF = f()", "n = 9", USES_HALF],
        ["try:\n    from nowhere import HALF\nexcept ImportError:\n    HALF = 0.5", USES_HALF],
        ["import not_installed, math", "HALF = math.sqrt(0.25)", USES_HALF],
        ["%time HALF = 0.5", "%%time\n" + USES_HALF],
        ["%%writefile mine.py\nONE = 1", "%%writefile -a mine.py\nHALF = ONE / 2", "from mine import HALF", USES_HALF],
        ["%pylab inline", edited(COFI, "np.sum", "sum")],
        ["\n\n!pip install x\n%cd /nowhere\nnp.sum?\n" + COFI + "\ncofiCostFunc(1)\nimport sys; sys.exit()"],
        ["Prose, in a code cell.", "x = input()", COFI, f"def train():\n    cofiCostFunc\n    {NEVER_ENDS}", "train()"],
        [starting_with(COFI, "display(R)\n    !echo hello")],
        [edited(COFI, "(params,", "(params: Undefined,")],
        ["def my_cost" + COFI.removeprefix("def cofiCostFunc"), "cofiCostFunc = my_cost"],
        [
            "from dataclasses import dataclass\n@dataclass\nclass C:\n    half: float = 0.5",
            "HALF = C().half",
            USES_HALF,
        ],
        ["import utils", starting_with(COFI, "utils.normalizeRatings(Y, R)")],
        [
            "from concurrent.futures import ThreadPoolExecutor as T",
            "HALF = T().submit(lambda: 0.5).result()",
            USES_HALF,
        ],
        ["    " + COFI.replace("\n", "\n    ")],
    ],
)
def test_what_a_function_needs_runs_and_nothing_else_costs_anything(cells, grade):
    result = grade(*cells)
    assert not failed(result.verdicts), causes(result.verdicts)
    assert not result.undecided and NEVER_ENDS not in result.code["cofiCostFunc"]


def test_the_handouts_other_cells_are_never_needed():
    cells = read_cells("ex8.ipynb", (ROOT / "ex8.ipynb").read_bytes())
    uses_everything = starting_with(COFI, f"plt, utils, {', '.join(dir(builtins))}")
    steps = extract([*cells, Cell("the last cell", uses_everything)])["cofiCostFunc"].steps
    assert [step.binds for step in steps] == [("np",), ("plt",), ("utils",), ("cofiCostFunc",)]


def test_the_last_definition_wins_even_if_worse(grade):
    assert failed(grade(COFI, NO_PENALTY).verdicts) == [5, 6]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["HALF = 0.5", USES_HALF, "for HALF in range(5): pass"], "a later cell changes"),
        ([edited(COFI, "np.sum(E ** 2)", "sum(E.ravel() ** 2)"), "sum = 0"], "a later cell changes"),
        ([NO_PENALTY, COFI.replace("cofiCostFunc", "better"), "grader[5] = grader[6] = better"], "registers better"),
    ],
)
def test_a_pass_that_the_student_may_have_seen_goes_to_review(cells, reason, grade):
    result = grade(*cells)
    assert result.undecided == failed(result.verdicts) != [] and reason in result.notes[0]
    assert not grade("HALF = 1", USES_HALF, "HALF = 2").undecided


def test_a_failed_statement_shows_only_the_students_line(grade):
    [finding] = grade("HALF = 1 / 0", USES_HALF).verdicts[2].findings
    assert finding.trace == "cell 4, line 1, in <module>:\n    HALF = 1 / 0"


def test_a_syntax_error_has_its_cell_and_line(grade):
    broken = "\n%time 1\n" + edited(COFI, "* R", "* R)")
    alone, after_good = grade(broken), grade(COFI, broken)
    assert failed(alone.verdicts) == [3, 4, 5, 6] and not alone.undecided
    assert "cell 4, line 6" in causes(alone.verdicts)[0]
    assert not failed(after_good.verdicts) and after_good.undecided and "cell 5, line 6" in after_good.notes[0]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["from not_installed import HALF", USES_HALF], "not_installed"),
        (["import not_installed as m", "HALF = m.half", USES_HALF], "not_installed"),
        (["from my_helpers import *"], "my_helpers"),
        (["%run helpers.py", USES_HALF], "%run"),
        (["HALF = np.loadtxt('half.txt')", USES_HALF], "notebook's variable HALF"),
    ],
)
def test_something_needed_but_missing_here_goes_to_review(cells, reason, grade):
    result = grade(*cells)
    assert result.undecided == failed(result.verdicts) == [3, 4, 5, 6] and reason in result.notes[0]


def test_an_exception_names_its_cell_and_line(grade):
    [finding] = grade("# note\n" + edited(COFI, "Theta.T", "Thta.T")).verdicts[2].findings
    assert finding.trace == "cell 4, line 5, in cofiCostFunc:\n    E = (X @ Thta.T - Y) * R"


@pytest.mark.parametrize("between", ["\n\n# In[3]:\n\n", "\n# %%\n", '\n\n"""Text.\n\nMore (text."""\n\n'])
def test_scripts_survive_magics_and_a_broken_stretch(between, keys, sandbox):
    script = between.join([SOLVED[0], "get_ipython().system('ls')", "!ls", GAUSSIAN, "not python (", THRESHOLD, COFI])
    cells = read_cells("export.py", f"# é\n{script}".replace("\n", "\r\n").encode("cp1252"))
    assert not failed(Marker(keys, POINTS, 10).mark(extract(cells), sandbox).verdicts)


NAMES = st.sampled_from("abc")
STATEMENTS = st.one_of(
    st.builds("{} = {}".format, NAMES, st.integers(0, 9)),
    st.builds("{} = {} + 2 * {}".format, NAMES, NAMES, NAMES),
    st.builds("{} += 1".format, NAMES),
    st.builds("def helper():\n    return {}".format, NAMES),
    st.builds("{} = helper()".format, NAMES),
    st.builds("if {} > 4:\n    {} = 1".format, NAMES, NAMES),
    st.builds("{} = sum([{} for _ in range(2)])".format, NAMES, NAMES),
    st.builds("del {}".format, NAMES),
    st.builds("def estimateGaussian(d={}):\n    return {}, d, helper()".format, NAMES, NAMES),
)


@given(st.lists(STATEMENTS, min_size=8, max_size=25))
def test_the_extract_means_what_the_whole_notebook_means(cells):
    def outcome(sources):
        names = {}
        for source in [*sources, "result = estimateGaussian()"]:
            try:
                exec(source, names)
            except NameError:
                continue
        return names.get("result")

    cells = ["a = b = c = 7", "def helper():\n    return a", "def estimateGaussian():\n    return b, helper()", *cells]
    assert outcome(step.code for step in extract(numbered(cells))["estimateGaussian"].steps) == outcome(cells)


@given(st.text(st.sampled_from("def estimateGaussian(X):\n\t%!?'\"\\=[]\0é"), max_size=60))
def test_no_text_upsets_the_extractor(text):
    assert "selectThreshold" in extract(numbered([text, THRESHOLD]))["selectThreshold"].code
