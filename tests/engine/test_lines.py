"""Pointing at the student's own line."""

import json
import re
import shutil
import sys

import nbformat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient

from benchmarks.mutants import mutants
from ex8.config import Config
from ex8.grader import Grader
from ex8.lines.search import ON_ONE_LINE, find_lines
from ex8.lines.source import Excerpt
from ex8.notebook.forking import in_a_fork
from ex8.report import Report
from ex8_staff.paths import ROOT
from tests.support import (
    COFI,
    GAUSSIAN,
    PUBLIC_KEYS,
    RIGHT,
    SOLVED,
    TASKS,
    define,
    edited,
    ex8,
    failed,
    mark,
    mark_files,
    save,
    serving,
    starting_with,
)  # fmt: skip
from tests.visitors import Student, enrolled

LOOPS = """def estimateGaussian(X):
    m, n = X.shape
    mu, sigma2 = X.mean(0), np.zeros(n)
    for j in range(n):
        total = 0
        i = 0
        while i < m:
            total += (X[i, j] - mu[j]) ** 2
            i += 1
        sigma2[j] = total / m
    return mu, sigma2
"""
NO_RESET = edited(LOOPS, "    for j in range(n):\n        total = 0", "    total = 0\n    for j in range(n):")
WITH_HELPER = "def spread(A):\n    return A.std(0)\n\ndef estimateGaussian(X):\n    return X.mean(0), spread(X)\n"
SQUARED_SUM = """def estimateGaussian(X):
    mu = X.mean(0)
    gaps = X - mu
    sigma2 = np.abs(gaps).sum(0) ** 2 / len(X)
    return mu, sigma2
"""
GRID = RIGHT["threshold-vectorised"]


def self_checked(code, names=None):
    """The verdicts on every part of the functions that the code defines."""
    grader = Grader()
    names = define(code, names)
    for task in TASKS.values():
        if task.name in names:
            for part in task.parts:
                grader[part.number] = names[task.name]
    return grader._mark(list(grader._registry.functions), Config())


def lines(verdicts):
    """The lines that a report on these verdicts shows."""
    shown = []
    for _, finding in Report(verdicts).findings():
        shown += finding.lines
    return shown


def first_word(line):
    return line.text.split()[0]


def is_quoted_from(code, line):
    return line.text == code.split("\n")[line.number - 1]


# The code, a piece of each line that should be shown, and a piece of the remark on them.
SLIPS = [
    (NO_RESET, ["total = 0"], "`total` keeps its value"),
    (edited(LOOPS, "total / m", "total / n"), ["total / n"], "Is `n` the name"),
    (edited(LOOPS, "total += ", "total = "), ["total = ("], "replaces whatever `total` held"),
    (edited(LOOPS, "        sigma2[j]", "    sigma2[j]"), ["sigma2[j]"], "indentation"),
    (edited(LOOPS, "range(n)", "range(m)"), ["range(m)"], "Is `m` the name"),  # it raises further on
    (edited(LOOPS, "sigma2[j] =", "sigma2 ="), ["sigma2 = total"], "the whole of `sigma2`"),
    (starting_with(COFI, "Y[R == 0] = 0; Y = Y + 0"), ["Y[R == 0]"], ""),
    (WITH_HELPER, ["A.std(0)"], "`std`"),
    (edited(GRID, "pval < epsilon", "pval > epsilon"), ["pval > epsilon"], "`>`"),
    (edited(GRID, "(tp + fp)", "tp + fp", "(tp + fn)", "tp + fn"), ["prec =", "rec ="], "done first"),
    (edited(COFI, "E ** 2) / 2", "E ** 2) / 3", "lambda_ * Theta", "lambda_ / Theta"), ["J =", "Theta_grad ="], "Look"),
]


@pytest.mark.parametrize(("code", "texts", "remark"), SLIPS, ids=[remark for *_, remark in SLIPS])
def test_the_self_check_and_the_class_grader_point_at_the_same_lines(code, texts, remark, sandbox):
    in_notebook = lines(self_checked(code))
    assert len(in_notebook) == len(texts), in_notebook
    for text, line in zip(texts, in_notebook, strict=True):
        assert text in line.text
        assert remark in line.remark
        assert is_quoted_from(code, line)

    in_class = lines(mark_files({"ex8.ipynb": [SOLVED[0], code]}, sandbox).verdicts)
    expected = [("cell 2", line.number, line.remark) for line in in_notebook]
    assert [(line.place, line.number, line.remark) for line in in_class] == expected


@given(st.sampled_from(mutants(GAUSSIAN) + mutants(COFI)))
def test_searching_changes_no_mark_and_quotes_at_most_three_of_the_students_lines(code):
    verdicts = self_checked(code)
    assert failed(verdicts) == failed(mark(code, PUBLIC_KEYS))
    for verdict in verdicts:
        assert sum(len(finding.lines) for finding in verdict.findings) <= 3
    for line in lines(verdicts):
        assert is_quoted_from(code, line)


def test_the_line_of_the_likelier_slip_comes_first():
    code = "def estimateGaussian(X):\n    mu = X.mean(0) + X[0]\n    sigma2 = X.std(0)\n    return mu, sigma2"
    found = find_lines([Excerpt("cell 1", 1, code)], "estimateGaussian", PUBLIC_KEYS["estimateGaussian"], [1], {}, [])
    assert [line.number for line in found[1].lines] == [3, 2]


def test_an_edit_that_spoils_a_right_result_is_no_repair():
    code = edited(COFI, "lambda_ / 2", "half", "lambda_ * X", "half * X", "lambda_ * Theta", "half * Theta")
    verdicts = self_checked(starting_with(code, "half = lambda_ / 2"))
    assert [first_word(line) for line in lines(verdicts)] == ["X_grad", "Theta_grad"]


def test_work_that_a_misspelt_name_keeps_from_the_result_is_wrong_and_is_shown_its_line():
    [verdict] = self_checked(edited(GRID, "    for eps", "    F1 = 0\n    for eps", " F1 = 2", " f1 = 2"))
    assert verdict.status == "wrong"
    assert "f1 = 2" in lines([verdict])[-1].text


def test_work_that_gives_only_zeros_is_wrong_and_not_unattempted():
    [verdict] = self_checked(edited(GRID, "pval < epsilon", "str(pval) == str(epsilon)"))
    assert verdict.status == "wrong"
    assert "only zeros" in verdict.findings[0].cause


def test_a_stub_is_not_attempted_and_has_no_line():
    notebook = json.loads((ROOT / "ex8.ipynb").read_bytes())
    cells = {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}
    verdicts = self_checked("\n".join(cells[name] for name in TASKS))
    assert {verdict.status for verdict in verdicts} == {"not attempted"}
    assert not lines(verdicts)


def test_a_later_part_that_is_not_written_yet_has_no_line():
    verdicts = self_checked(edited(COFI, " + lambda_ * X", "", " + lambda_ * Theta", ""))
    assert verdicts[3].status == "not attempted"
    assert not lines(verdicts)


@pytest.mark.parametrize(
    "effect",
    [
        "open('log', 'a').write('x')",
        "np.save('log', X)",
        "calls.append(1)",
        "np.random.rand()",
        "os.makedirs('d', 448, 1)",
    ],
)
def test_code_that_does_more_than_compute_is_traced_and_never_edited(effect, tmp_path, monkeypatch, sandbox):
    monkeypatch.chdir(tmp_path)
    setup = "import os, numpy as np\ncalls = []"
    names = define(setup)
    code = starting_with(SQUARED_SUM, effect)
    in_class = mark_files({"ex8.ipynb": [setup, code]}, sandbox).verdicts
    for verdicts in (self_checked(code, names), in_class):
        assert [(first_word(line), line.remark) for line in lines(verdicts)] == [("sigma2", ON_ONE_LINE)]
    assert len(names["calls"]) <= len(PUBLIC_KEYS["estimateGaussian"].cases) + 2


@pytest.mark.parametrize(("imports", "call"), [("import mine as m", "m.spread"), ("from mine import spread", "spread")])
def test_a_slip_in_the_students_own_module_is_shown_there(imports, call, tmp_path, monkeypatch, sandbox):
    module = "def spread(A):\n    gaps = A - A.mean(0)\n    return (gaps**2).sum(0)\n"
    code = f"def estimateGaussian(X):\n    return X.mean(0), {call}(X)"
    (tmp_path / "mine.py").write_text(module)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    in_notebook = self_checked(code, define(imports))
    del sys.modules["mine"]
    in_class = mark_files({"ex8.ipynb": [imports, code], "mine.py": module}, sandbox).verdicts
    for verdicts in (in_notebook, in_class):
        assert [(line.place, line.number) for line in lines(verdicts)] == [("mine.py", 3)]


def test_a_repeated_index_in_an_update_in_place_is_shown_its_line():
    code = """def sparseCost(params, movies, users, ratings, num_users, num_movies, num_features, lambda_=0.0):
    X, Theta = np.split(params.reshape(-1, num_features), [num_movies])
    errors = (X[movies] * Theta[users]).sum(1) - ratings
    J = (errors @ errors + lambda_ * params @ params) / 2
    X_grad, Theta_grad = lambda_ * X, lambda_ * Theta
    X_grad[movies] += errors[:, None] * Theta[users]
    np.add.at(Theta_grad, users, errors[:, None] * X[movies])
    return J, np.append(X_grad, Theta_grad)"""
    numpy_before = dict(vars(np))
    assert [first_word(line) for line in lines(self_checked(code))] == ["X_grad[movies]"]
    assert all(vars(np)[name] is value for name, value in numpy_before.items())  # no edit stores into a module


def test_a_mistake_that_no_small_edit_mends_is_traced_to_its_line():
    code = edited(COFI, "lambda_ * X", "lambda_ * X * R.sum(1)[:, None]")
    assert [first_word(line) for line in lines(self_checked(code))] == ["X_grad"]


def test_a_mistake_that_could_be_on_many_lines_is_shown_three():
    tangled = edited(SQUARED_SUM, "X - mu", "np.sort(X) - 3\n    gaps = gaps[1:] % 7\n    gaps = np.exp(gaps)")
    verdicts = self_checked(tangled)
    assert failed(verdicts) == [1]
    assert [line.number for line in lines(verdicts)] == [4, 5, 6]  # on the smallest case, line 3 is right by chance


def test_an_example_shows_what_its_headline_says():
    [verdict] = self_checked("def estimateGaussian(X):\n    return X.mean(0), np.atleast_2d(np.cov(X.T, bias=True))")
    [finding] = verdict.findings
    assert "covariance" in finding.cause
    assert len(finding.example.got[0].rows) > 1


def test_the_class_report_keeps_different_mistakes_with_one_symptom_apart(tmp_path, sandbox):
    slips = ["mu = X.mean(0, keepdims=True)"] * 2 + ["mu = X.mean(0)[:, None]"]
    for number, slip in enumerate(slips):
        save(tmp_path / f"in/{number}.ipynb", [f"def estimateGaussian(X):\n    {slip}\n    return mu, X.var(0)"])
    ex8("grade", tmp_path / "in", "--course", tmp_path / "course")
    report = (tmp_path / "course/report.html").read_text()
    assert re.findall(r"<b>(\d) students?</b> · .*mu.* has shape", report) == [
        "2",
        "1",
    ]


def shown_by_a_real_kernel(folder, *answers):
    """The one output of the self-check, after these cells."""
    shutil.copy(ROOT / "utils.py", folder)
    cells = ["import utils\ngrader = utils.Grader()", *answers, "grader[1] = estimateGaussian\ngrader.grade()"]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(book, resources={"metadata": {"path": folder}}).execute()
    [output] = book.cells[-1].outputs
    return output.data


# With `**` for `*`, the column is far outside the matrix. SciPy does not check that, and crashes.
CRASHES_WHEN_EDITED = """def estimateGaussian(X):
    from scipy.sparse import csr_matrix
    one = csr_matrix(([1.0], [40000 * 2], [0, 1]), shape=(1, 90000)).toarray().sum()
    return X.mean(0), one * np.ptp(X, axis=0)
"""


def test_an_edit_that_crashes_python_spares_the_kernel(tmp_path):
    shown = shown_by_a_real_kernel(tmp_path, "import numpy as np", CRASHES_WHEN_EDITED)
    assert "sigma2" in shown["text/plain"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")
def test_an_edit_cannot_fill_the_memory():
    assert in_a_fork(lambda: np.ones(10**6).sum()) == 10**6
    assert in_a_fork(lambda: np.ones(10**8).sum()) is None


def test_a_real_kernel_names_the_cell_and_text_stays_text(tmp_path):
    helper, function = WITH_HELPER.replace("std(0)", "std(0)  # <img src=x>").split("\n\n")
    shown = shown_by_a_real_kernel(tmp_path, f"\n{helper}", function)
    assert re.search(r"cell \[2\], line [23]:  return A.std", shown["text/plain"])
    assert "<img" not in shown["text/html"]


def test_the_endpoint_the_pages_and_the_json_export_have_the_lines(tmp_path, sandbox):
    course = tmp_path / "course"
    [token] = enrolled(course, 1)
    with serving(course) as (url, _):
        [line] = Student(url, token).submit([WITH_HELPER])["verdicts"][0]["findings"][0]["lines"]
    assert (line["place"], line["number"]) == ("cell [1]", 2)
    ex8("grade", save(tmp_path / "student-01.ipynb", [COFI, SOLVED[0]]), "--course", course)
    ex8("export", "--to", "json", "--course", course)
    row = json.loads((course / "results.json").read_bytes())["students"]["student-01"]
    assert (row["total"], row["status"], row["parts"]["3"]["points"]) == (70, "graded", 20)
    assert "standard deviation" in row["parts"]["1"]["cause"]
    assert [(x["cell"], x["line"], x["text"]) for x in row["parts"]["1"]["lines"]] == [(1, 2, "    return A.std(0)")]
    assert "<code>return A.std(0)</code>" in (course / "report.html").read_text()
    assert "cell [1], line 2" in (course / "feedback/student-01.html").read_text()
