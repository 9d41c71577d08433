"""Feedback on exercises that have only a solution and cases, in the confined grader."""
# ruff: noqa: E501

import re
import subprocess
import sys

import pytest

from ex8.report import Report
from ex8_staff.formats.submissions.files import File
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.grading.marker import mark
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.paths import ROOT
from tests.exercises import cells_in, solved, write_exercise
from tests.support import causes, edited, notebook

FAULT = re.compile(r" *# FAULT\b.*")
SLIPS = ROOT / "benchmarks/slips/tuned"
PENALTY = "lambda_ / (2 * m) * np.sum(theta[1:] ** 2)"
IN_GRADIENT = "    grad[1:] += lambda_ / m * theta[1:]\n"
AT_LEAST_HALF = "p[probabilities >= 0.5] = 1"
HELPERS = "import numpy as np\n\n\ndef squash(z):\n    return 1 / (1 + np.exp(-z))\n"


@pytest.fixture(scope="module")
def graded(tmp_path_factory, sandbox):
    """The failed verdicts on an exercise's solved notebook, with some changes, or with one more cell."""
    folders = {}

    def graded(name, *changes, cell=""):
        cells = cells_in((SLIPS / name / "cells.txt").read_text())
        if name not in folders:
            path = tmp_path_factory.mktemp(name)
            (path / "helpers.py").write_text(HELPERS)
            definition = (SLIPS / name / "exercise.py.txt").read_text() + '\nexercise.gives = ["helpers.py"]'
            folders[name] = write_exercise(path, definition, cells)
        cells = edited("\n# %%\n".join(map(solved, cells)), *changes).split("\n# %%\n")
        if cell:
            defined = tuple(re.findall(r"^(?:def|class) \w+", cell, re.MULTILINE))
            cells = [one for one in cells if not one.startswith(defined)] + [cell]
        work = read_work({"a.ipynb": File(("a.ipynb",), notebook(cells).encode)}, name)
        scheme = MarkScheme(folders[name], dict.fromkeys(folders[name].exercise.parts, 1), 10, "seed")
        result = mark(work, scheme, sandbox)
        assert not result.doubts
        return [verdict for verdict in result.verdicts if verdict.status != "passed"]

    return graded


def shown(verdicts):
    lines = [line.text.strip() for _, finding in Report(verdicts).findings() for line in finding.lines]
    return list(dict.fromkeys(lines))


def model_written(exercise, name):
    """A wrong answer's code, and the text of its faulty lines."""
    answers = pytest.importorskip("tomllib").loads((SLIPS / exercise / "wrong.toml").read_text())["answer"]
    [code] = [answer["code"] for answer in answers if answer["name"] == name]
    faulty = [FAULT.sub("", line).strip() for line in code.splitlines() if FAULT.search(line)]
    return FAULT.sub("", code), faulty


# The changes to logistic regression, the start of each line that is shown, and a piece of a cause.
LOGISTIC = [
    ([PENALTY, PENALTY.replace("[1:]", ""), "grad[1:] +=", "grad +=", "m * theta[1:]", "m * theta"], ["penalty =", "grad +="], "`J` is right when `lambda_` is 0"),
    ([PENALTY, "lambda_ / 2 * m * np.sum(theta**2)"], ["penalty ="], "right when `lambda_` is 0"),
    ([IN_GRADIENT, ""], None, "`lambda_` makes no difference to `grad`"),
    (["/ m\n", "/ len(theta)\n", "lambda_ / m", "lambda_ / len(theta)"], ["grad = X.T", "grad[1:] +="], "`grad`"),
    (["grad = X.T @ (h - y) / m", "grad[1:] = (X.T @ (h - y) / m)[1:]"], None, "are 0 and should not be, only in the first"),
    ([">= 0.5", "> 0.5"], ["p[probabilities > 0.5]"], "`p` has 0"),
    ([AT_LEAST_HALF, "p = np.round(probabilities)"], ["p = np.round"], "`p` has 0"),
    (["np.log(h)", "np.log(h + 1e-5)"], ["losses ="], "right to 4 digits, and 6 are needed"),
    (["    h = ", "    theta[0] += 0 * y.sum() + 1; theta = theta - np.eye(len(theta))[0]\n    h = ", "np.mean(losses)", "np.sum(losses)"], ["theta[0] +=", "J = np.sum"], "changes the caller's theta"),
    (["import math", "import helpers as h2", "sigmoid(X @ theta)\n    p[", "h2.squash(X @ theta)\n    p[", ">= 0.5", "<= 0.5"], ["p[probabilities <="], "`p` has"),
]  # fmt: skip


@pytest.mark.parametrize(("changes", "lines", "cause"), LOGISTIC, ids=[row[0][1] for row in LOGISTIC])
def test_a_slip_is_shown_its_lines_and_no_other(graded, changes, lines, cause):
    verdicts = graded("logistic", *changes)
    assert cause in " ".join(causes(verdicts))
    if lines:
        assert len(shown(verdicts)) == len(lines), shown(verdicts)
        assert all(map(str.startswith, shown(verdicts), lines)), shown(verdicts)


def test_a_caller_of_a_failed_function_is_told_just_that(graded):
    sigmoid, *callers = graded("logistic", "np.exp(-z)", "np.exp(z)")
    assert shown([sigmoid]) == ["g = 1 / (1 + np.exp(z))"]
    assert causes(callers) == [f"`{name}` calls `sigmoid`, which fails part 1." for name in ("cost", "predict")]
    assert not shown(callers)


def test_cases_of_a_number_and_of_arrays_get_a_cause(graded):
    [told, *_] = causes(graded("logistic", "np.exp(-z)", "2.7183 ** -z"))
    assert told == "`g` is right to 5 digits, and 6 are needed."


def test_a_stub_from_another_version_of_the_handout_is_not_attempted(graded):
    stub = (
        "def predict(theta, X):\n    p = np.zeros(len(X))\n    for i in range(len(X)):\n        best = 0\n    return p"
    )
    [verdict] = graded("logistic", cell=stub)
    assert verdict.status == "not attempted"
    assert not shown([verdict])


def test_a_name_that_is_returned_and_never_set_is_graded_and_named(graded):
    [verdict] = graded("logistic", "    return p", "    return predictions")
    assert verdict.status == "wrong"
    assert "'predictions' is not defined" in verdict.findings[0].cause


def test_a_slip_in_a_lambda_is_shown_there_and_not_in_its_caller(graded):
    helper = "is_likely = lambda p: p > 0.5\n\n\ndef predict("
    verdicts = graded("logistic", "def predict(", helper, "probabilities >= 0.5", "is_likely(probabilities)")
    assert shown(verdicts) == ["is_likely = lambda p: p > 0.5"]


@pytest.mark.parametrize(
    ("exercise", "name"),
    [
        ("sales", "sort-not-assigned"),
        ("sales", "mean-of-revenue"),
        ("scaler", "tie-to-highest"),
        ("scaler", "method-without-self"),
        ("account", "new-balance-not-stored"),
        ("account", "negative-withdrawal"),
        ("graphs", "mutable-default"),
        ("words", "break-for-continue"),
        ("backprop", "no-keepdims"),
    ],
)
def test_tables_classes_and_nested_results_are_shown_their_lines(graded, exercise, name):
    code, faulty = model_written(exercise, name)
    lines = shown(graded(exercise, cell=code))
    assert set(lines) & set(faulty), name
    assert len(lines) <= 2


@pytest.mark.parametrize(
    ("exercise", "name"),
    [
        ("ngrams_tfidf", "string-results-discarded"),  # two slips that no one edit mends
        ("kmeans", "overwrites-and-stops-early"),
        ("knn", "positive-is-always-one"),  # a number in place of an argument
        ("sales", "whole-table-in-loop"),  # two columns of a table, each with its own slip
        ("naive_bayes", "helper-adds-one"),  # one field of each record
        ("entity_tags", "last-sentence-lost"),
        ("league_table", "assigns-not-adds"),  # one slip, in lines that set different things
        ("ridge_regression", "penalty-not-over-m"),  # no edit works, and one line uses the argument
        ("softmax", "no-shift"),  # where infinity first appears
        ("train_punctuality", "in-tests-the-index"),
        ("train_punctuality", "previous-carries-over"),
        ("roman_and_run_lengths", "replace-results-dropped"),
        ("stack_and_ledger", "deposits-not-in-history"),  # what another method does, and this one should too
        ("heat_diffusion", "first-row-missing"),
        ("passwords_and_grids", "methods-not-called"),
        ("passwords_and_grids", "slice-end-is-the-length"),
        ("parking_and_timer", "borrows-one-minute-only"),  # `if` for `while`, on an attribute
        ("bandits", "zero-gives-all"),  # the one line between right values and a wrong result
        ("grade_book", "sorts-callers-list"),  # the write is a method's last line, and not the check's
        ("page_rank", "self-links-kept"),  # a test that is left out of a condition
        ("attention_layer_norm", "padding-ignored"),  # or out of a value
        ("bank_and_lift", "index-finds-the-first"),
        ("shop_returns", "chained-assignment"),
        ("shop_returns", "last-day-refused"),  # a column named `opened` opens no file
        ("payroll_hours", "shift-across-workers"),
        ("taxi_fares", "labels-lost"),
        ("crop_yields", "working-column-left-in"),
        ("calendar_and_times", "no-wrap-at-midnight"),
        ("histogram_and_ring_buffer", "outside-also-binned"),  # no `return` ends the branch
        ("rate_limiter_and_polygon", "refusals-are-recorded"),
        ("cash_drawer_and_robot", "takes-before-checking"),
        ("cash_drawer_and_robot", "balance-not-lowered"),
        ("hotel_safe_and_pedometer", "isdigit-not-called"),
        ("kettle_and_gradebook_curve", "cap-compared-not-set"),
        ("fairness_metrics", "chained-mask-assignment"),
        ("rotations_and_cameras", "degrees-as-radians"),
        ("spectral_graphs", "one-direction-only"),
    ],
)
def test_each_faulty_line_is_shown_and_no_other(graded, exercise, name):
    code, faulty = model_written(exercise, name)
    assert sorted(shown(graded(exercise, cell=code))) == sorted(faulty)


def test_a_write_through_a_shallow_copy_is_shown_with_the_copy(graded):
    code, [copy] = model_written("passwords_and_grids", "shallow-copy-of-grid")
    assert shown(graded("passwords_and_grids", cell=code)) == ["new_grid[r][c] = -1", copy]


@pytest.mark.parametrize(
    ("exercise", "name", "cause"),
    [
        ("lasso_descent", "sign-lost", "`shrunk` is positive where it should be negative."),
        ("pca", "signs-not-fixed", "`Z` is right but for some of its signs."),
        ("ridge_regression", "divides-by-variance", "`sigma` is the square of what it should be."),
        ("survival_curves", "no-running-product", "`survival` holds the factors, and not their running product."),
        ("training_tools", "epochs-from-one", "`best_epoch` is 1 too large in each case"),
        ("boosting_stumps", "divides-by-count", "`scores` has the right proportions"),
        ("cinema_tickets", "helper-unknown-age-is-senior", "`prices` is wrong where `tickets['age']` is missing"),
        ("inventory", "empty-items-kept", "`stock` has entries that are 0 or empty, which should be left out."),
        ("votes_and_tokens", "options-without-votes-missing", "`votes` lacks the entries that should be 0"),
        ("evaluation", "no-origin", "`curve['fpr']` lacks only its first item."),
        ("histogram_and_ring_buffer", "latest-reverses-the-buffer", "`items` is in reverse order."),
    ],
)
def test_a_cause_says_how_the_result_stands_to_the_right_one(graded, exercise, name, cause):
    code, _ = model_written(exercise, name)
    assert any(found.startswith(cause) for found in causes(graded(exercise, cell=code)))


def test_a_write_inside_a_list_is_shown_its_own_line(graded):
    code, [first, _] = model_written("tic_tac_toe_and_dominoes", "pops-from-hand")
    assert shown(graded("tic_tac_toe_and_dominoes", cell=code)) == [first]


def test_an_argument_that_a_query_reads_counts_as_used(graded):
    code, _ = model_written("school_attendance", "remainder-and-strict-limit")
    [cause] = causes(graded("school_attendance", cell=code))
    assert "never uses" not in cause


def test_a_factor_that_changes_with_the_input_is_named(graded):
    [cause] = causes(graded("logistic", "np.mean(losses) + penalty", "np.sum(losses) + m * penalty"))
    assert cause == "`J` is `len(X)` times what it should be."


def test_nan_on_both_sides_does_not_count_as_right(graded):
    code, _ = model_written("calibration_losses", "down-the-columns")
    [cause] = causes(graded("calibration_losses", cell=code))
    assert cause.startswith("`probs` has")


def test_a_self_check_hides_what_lapack_prints_about_its_edits():
    pytest.importorskip("tomllib")
    command = [sys.executable, "-m", "benchmarks.lines", SLIPS / "curve_fitting", "--only", "times-not-filtered"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "1 of 1" in printed
    assert "illegal value" not in printed


def test_a_true_copy_is_not_blamed_for_a_write_into_another_argument(graded):
    writes = "    theta = theta.copy()\n    X += 0 * theta.sum() + 1\n    X = X - 1\n    probabilities = "
    assert shown(graded("logistic", "    probabilities = ", writes)) == ["X += 0 * theta.sum() + 1"]


@pytest.mark.parametrize(
    ("value", "hint"),
    [
        ("max(column, 0)", "it has `.clip`"),
        ("max(np.arange(3), 0)", "`np.maximum`"),
        ("column.dt.days", "`.dt` needs a Series of dates"),
        ("column.str.lower()", "`.str` needs a Series of text"),
    ],
)
def test_a_common_error_of_pandas_or_numpy_has_its_own_hint(graded, value, hint):
    raises = f"    import pandas as pd\n    column = pd.Series([1, 2])\n    {value}\n    return p"
    [verdict] = graded("logistic", "    return p", raises)
    assert hint in verdict.findings[0].hint
