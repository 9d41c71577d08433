"""Pointing at the student's own line."""

import json
import re
import shutil

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient

from benchmarks.mutants import mutants
from ex8.config import Config
from ex8.grader import Grader
from ex8.report import Report
from ex8_staff.paths import ROOT
from tests.endpoint import Student, enrolled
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
GRID = RIGHT["threshold-vectorised"]


def self_checked(code, names=None):
    grader, names = Grader(), define(code, names)
    for task in (task for task in TASKS.values() if task.name in names):
        for part in task.parts:
            grader[part.number] = names[task.name]
    return grader._mark(list(grader._entries), Config())


def lines(verdicts):
    return [line for _, finding in Report(verdicts).findings() for line in finding.lines]


SLIPS = [
    (NO_RESET, ["total = 0", "total += "], "`total` keeps its value"),
    (edited(LOOPS, "total / m", "total / n"), ["total / n"], "Is `n` the name"),
    (edited(LOOPS, "total += ", "total = "), ["total = ("], "replaces whatever `total` held"),
    (edited(LOOPS, "        sigma2[j]", "    sigma2[j]"), ["sigma2[j]"], "indentation"),
    (WITH_HELPER, ["A.std(0)"], "`std`"),
    (edited(GRID, "pval < epsilon", "pval > epsilon"), ["pval > epsilon"], "`>`"),
    (edited(GRID, "(tp + fp)", "tp + fp", "(tp + fn)", "tp + fn"), ["prec =", "rec ="], "done first"),
    (edited(COFI, "E ** 2) / 2", "E ** 2) / 3", "lambda_ * Theta", "lambda_ / Theta"), ["J =", "Theta_grad ="], "Look"),
]


@pytest.mark.parametrize(("code", "texts", "remark"), SLIPS, ids=[remark for *_, remark in SLIPS])
def test_the_self_check_and_the_class_grader_point_at_the_same_lines(code, texts, remark, sandbox):
    own, theirs = lines(self_checked(code)), lines(mark_files({"ex8.ipynb": [SOLVED[0], code]}, sandbox).verdicts)
    assert len(own) == len(texts) and all(text in line.text for text, line in zip(texts, own, strict=True)), own
    assert all(remark in line.remark and line.text == code.split("\n")[line.number - 1].strip() for line in own)
    assert [(x.place, x.number, x.remark) for x in theirs] == [("cell 2", x.number, x.remark) for x in own]


@given(st.sampled_from(mutants(GAUSSIAN) + mutants(COFI)))
def test_searching_changes_no_mark_and_quotes_at_most_three_of_the_students_lines(code):
    verdicts = self_checked(code)
    assert failed(verdicts) == failed(mark(code, PUBLIC_KEYS))
    assert all(sum(len(finding.lines) for finding in verdict.findings) <= 3 for verdict in verdicts)
    assert all(line.text == code.split("\n")[line.number - 1].strip() for line in lines(verdicts))


def test_an_edit_that_spoils_a_right_result_is_no_repair():
    code = edited(COFI, "lambda_ / 2", "half", "lambda_ * X", "half * X", "lambda_ * Theta", "half * Theta")
    assert [line.text.split()[0] for line in lines(self_checked(starting_with(code, "half = lambda_ / 2")))] == [
        "X_grad",
        "Theta_grad",
    ]


def test_work_that_never_reaches_the_result_is_wrong_and_a_stub_is_not_attempted():
    [verdict] = self_checked(edited(GRID, "    for eps", "    F1 = 0\n    for eps", " F1 = 2", " f1 = 2"))
    assert verdict.status == "wrong" and "f1 = 2" in lines([verdict])[-1].text
    cells = {cell["id"]: "".join(cell["source"]) for cell in json.loads((ROOT / "ex8.ipynb").read_bytes())["cells"]}
    verdicts = self_checked("\n".join(cells[name] for name in TASKS))
    assert {verdict.status for verdict in verdicts} == {"not attempted"} and not lines(verdicts)
    verdicts = self_checked(edited(COFI, " + lambda_ * X", "", " + lambda_ * Theta", ""))
    assert verdicts[3].status == "not attempted" and not lines(verdicts)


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
def test_code_that_does_more_than_compute_is_not_run_again(effect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = define("import os\ncalls = []")
    assert not lines(self_checked(starting_with(NO_RESET, effect), names))
    assert len(names["calls"]) in (0, len(PUBLIC_KEYS["estimateGaussian"].cases))


def test_a_real_kernel_names_the_cell_and_text_stays_text(tmp_path):
    shutil.copy(ROOT / "utils.py", tmp_path)
    helper, function = WITH_HELPER.replace("std(0)", "std(0)  # <img src=x>").split("\n\n")
    cells = [
        "import utils\ngrader = utils.Grader()",
        f"\n{helper}",
        function,
        "grader[1] = estimateGaussian\ngrader.grade()",
    ]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()
    shown = book.cells[-1].outputs[0].data
    assert re.search(r"cell \[2\], line [23]:  return A.std", shown["text/plain"]) and "<img" not in shown["text/html"]


def test_the_endpoint_the_pages_and_the_json_export_have_the_lines(tmp_path, sandbox):
    [token] = enrolled(course := tmp_path / "course", 1)
    with serving(course) as (url, _):
        [line] = Student(url, token).submit([WITH_HELPER])["verdicts"][0]["findings"][0]["lines"]
    assert (line["place"], line["number"]) == ("cell [1]", 2)
    ex8("grade", save(tmp_path / "student-01.ipynb", [COFI, SOLVED[0]]), "--course", course)
    ex8("export", "--to", "json", "--course", course)
    [row] = json.loads((course / "grades.json").read_bytes())
    assert (row["student"], row["total"], row["status"]) == ("student-01", 70, "graded")
    assert row["parts"][0]["findings"][0]["lines"] == [line] and row["parts"][2]["points"] == 20
    assert "<code>return A.std(0)</code>" in (course / "report.html").read_text()
    assert "cell [1], line 2" in (course / "feedback/student-01.html").read_text()
