"""What a paper may ask about a function."""

import numpy as np
import pytest

from ex8.calling.answers import inputs_to_json
from ex8.judging.stubs import bare
from ex8_staff.quiz.probes import Quiz, Subject

X = np.array([[1.0, 2], [3, 8], [5, 2], [7, 4]])


def offer(*lines, given=(), seed=""):
    """For a function of X with these lines. The first of them is line 2."""
    code = "import numpy as np\ndef f(X):\n" + "".join(f"    {line}\n" for line in lines)
    inputs = inputs_to_json({"X": X})
    [made] = Quiz([Subject("f", code, inputs, inputs, [bare(line) for line in given], seed)]).carry_out()
    return made


def asked(*lines, given=()):
    """The kind and line of each question that some student would be offered."""
    found = set()
    for seed in "abcde":
        found.update((probe.kind, probe.line) for probe in offer(*lines, given=given, seed=seed).probes)
    return found


def test_a_line_that_works_something_out_gets_each_kind_of_question():
    answers = {probe.kind: probe.answer for probe in offer("mu = X.sum(0) / 4").probes}
    assert answers == {"shape": [["(2,)"]], "value": [["4", "4"]], "removal": [["16", "16"]]}


def test_no_comment_is_printed():
    made = offer('"""Gives (2,)."""', "# 4 and 4", "mu = X.mean(0)  # shape (2,)", "tag = '#1'")
    assert made.listing == ["def f(X):", "    mu = X.mean(0)", "    tag = '#1'"]


def test_an_unusual_import_is_printed():
    inputs = inputs_to_json({"X": X})
    code = "import numpy as np\nfrom numpy import mean as g\ndef f(X):\n    return g(X, 0)"
    [made] = Quiz([Subject("f", code, inputs, inputs, [], "")]).carry_out()
    assert made.listing[0] == "from numpy import mean as g"
    assert {probe.line for probe in made.probes} == {3}


def test_a_line_of_the_stub_is_never_asked_about():
    assert asked("mu = X.sum(0) / 4", given=["mu = X.sum(0)/4"]) == set()


@pytest.mark.parametrize(
    "line",
    ["n, m = X.shape", "m = len(X)", "d = X[:, 0]", "A = X.ravel()[:4].reshape(2, 2)", "mu = np.zeros(2)", "return X"],
)
def test_what_can_be_copied_from_the_paper_is_not_asked(line):
    assert asked(line) == set()


def test_a_shape_that_depends_on_numbers_that_are_not_printed_is_not_asked():
    assert ("shape", 2) not in asked("large = 2 * X[X > 3]")
    assert ("shape", 2) not in asked("distinct = np.unique(X)")


@pytest.mark.parametrize(
    "lines",
    [
        ["count = (np.linspace(0, X.max(), 1000) < 1).sum()"],
        ["p = np.exp(-X / 7)", "count = (p < 0.5).sum()"],
        ["count = 0", "for i in range(500):", "    j = i + 1", "count = j // len(X)"],
        ["noise = np.random.RandomState().randint(10**9, size=2)", "count = 1 + noise.sum() % 2"],
    ],
)
def test_a_value_that_needs_a_computer_is_not_asked(lines):
    last_line = len(lines) + 1
    assert not asked(*lines) & {("value", last_line), ("removal", last_line)}


def test_the_first_point_of_a_long_grid_can_be_asked_about():
    assert ("value", 3) in asked("for cut in np.linspace(2.5, X.max(), 1000):", "    count = (X < cut).sum()")
