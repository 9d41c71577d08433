"""Marks: every right answer passes, and every marking rule bites under any seed."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ex8.calling.answers import Answer, Run
from ex8.calling.attempt import attempt
from ex8.judge import judge
from ex8.judging.compare import objection
from ex8.report import Report
from ex8.values.whole import sendable
from tests.support import (
    ALL_POINTS,
    COFI,
    FOLDER,
    GAUSSIAN,
    POINTS,
    PUBLIC_KEYS,
    RIGHT,
    TASKS,
    THRESHOLD,
    causes,
    draw_keys,
    edited,
    failed,
    mark,
    starting_with,
)

WHOLE_NUMBERS = ("R", "yval", "R_train", "liked", "r", "movies", "users")
AGAINST_THE_RULES = [
    (edited(GAUSSIAN, "return mu,", "return mu[None],"), [1]),
    (edited(GAUSSIAN, "return mu,", "return mu.squeeze(),"), [1]),
    (edited(GAUSSIAN, "mu, sigma2\n", "mu, sigma2.round(4)\n"), [1]),
    (starting_with(GAUSSIAN, "X.sort(axis=0)"), [1]),
    (edited(THRESHOLD, "1000", "500"), [2]),
    (edited(THRESHOLD, "1.01", "1.1"), [2]),
    (edited(THRESHOLD, "pval.max()", "pval.max() * 0.95"), [2]),
    (edited(THRESHOLD, "grid[best],", "round(grid[best], 10),"), [2]),
    (edited(THRESHOLD, "scores[best]", "round(scores[best], 2)"), [2]),
    (edited(THRESHOLD, "grid[best],", "grid[[best]],"), [2]),
    (edited(COFI, "* R", "* R * (Y != 0)"), [3, 4, 5, 6]),
    (edited(COFI, "- Y)", "- np.abs(Y))"), [3, 4, 5, 6]),
    (edited(COFI, "- Y)", "- np.minimum(Y, 5))"), [3, 4, 5, 6]),
    (edited(COFI, "(X @ Theta.T - Y) * R", "X @ Theta.T * R - Y"), [3, 4, 5, 6]),
    (edited(COFI, "lambda_ * X", "lambda_ * X * R.any(axis=1)[:, None]"), [6]),
    (edited(COFI, "lambda_ * Theta", "lambda_ * Theta * R.any(axis=0)[:, None]"), [6]),
    (edited(COFI, "return J,", "return [J],"), [3, 5]),
    (edited(COFI, "np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "None"), [4, 6]),
    (starting_with(COFI, "Y *= R"), [3, 4, 5, 6]),
    (starting_with(COFI, "lambda_ = min(lambda_, 50)"), [5, 6]),
    (starting_with(COFI, "assert lambda_ == 0"), [5, 6]),
]
NUDGED = (
    COFI.replace("cofiCostFunc", "exact")
    + """
def cofiCostFunc(params, *rest):
    J = lambda p: exact(p, *rest)[0]
    return J(params), [(J(params + step) - J(params - step)) / (2 * STEP) for step in STEP * np.eye(len(params))]
"""
)
NEAR_MISSES = [
    (edited(GAUSSIAN, "mu, sigma2\n", "mu, sigma2 + 1e-9 * sigma2.max()\n"), [1], "differ widely in scale"),
    (starting_with(GAUSSIAN, "X = X[:500]"), [1], "hundreds of rows"),
    (starting_with(GAUSSIAN, "X = X[(abs(X - X.mean(0)) < 5 * X.std(0)).all(1)]"), [1], "outlier"),
    (edited(GAUSSIAN, "mu, sigma2\n", "mu, sigma2 + 1e-12\n"), [1], "tiny"),
    (edited(GAUSSIAN, "mu, sigma2\n", "mu, sigma2.clip(0, 1e12)\n"), [1], "huge"),
    (edited(COFI, "return J,", "return round(J, 10),"), [3, 5], "tiny"),
    (edited(COFI, "    J =", "    E = E.clip(-1e4, 1e4)\n    J ="), [3, 4, 5, 6], "huge"),
    (starting_with(COFI, "R = R * (np.arange(num_users) < 200)"), [3, 4, 5, 6], "hundreds of users"),
    *((NUDGED.replace("STEP", step), [4, 6], "one rating is far larger") for step in ("1e-4", "1e-2")),
]


@pytest.mark.parametrize(("code", "parts", "when"), NEAR_MISSES, ids=[when for _, _, when in NEAR_MISSES])
def test_the_self_check_and_any_hidden_draw_catch_a_near_miss_and_say_when_it_fails(code, parts, when):
    for keys in (PUBLIC_KEYS, *map(draw_keys, "abc")):
        verdicts = mark(code, keys)
        assert failed(verdicts) == parts
        assert all(when in cause for cause in causes(verdicts))


def test_the_result_that_the_self_check_shows_as_right_is_right():
    for key in PUBLIC_KEYS.values():
        for part, case in ((part, case) for part in key.task.parts for case in key.cases if part.number in case.parts):
            assert not objection(key, part, case.number, case.results), (part.number, case.number)


@pytest.mark.parametrize("name", RIGHT)
def test_right_answers_pass_and_print_nothing(name, keys, capfd, caplog):
    verdicts = mark(RIGHT[name], keys) + mark(RIGHT[name], PUBLIC_KEYS)
    assert verdicts and not failed(verdicts)
    assert capfd.readouterr() == ("", "") and not caplog.records


@given(st.text(max_size=8))
def test_no_mark_depends_on_the_seed(seed):
    keys = draw_keys(seed)
    assert not failed(mark(GAUSSIAN + THRESHOLD + COFI, keys))
    for code, parts in AGAINST_THE_RULES:
        assert failed(mark(code, keys)) == parts, code


@given(st.text(max_size=8))
def test_every_trait_occurs_and_no_ratings_matrix_is_square(seed):
    for name, key in draw_keys(seed).items():
        assert {trait for case in key.cases for trait in key.traits(case)} >= set(
            FOLDER.exercise.functions[name].traits
        )
        for inputs in key.inputs:
            arrays = {argument: value for argument, value in inputs.items() if isinstance(value, np.ndarray)}
            assert all(v.dtype == (np.int64 if a in WHOLE_NUMBERS else np.float64) for a, v in arrays.items())
            assert "Y" not in inputs or inputs["num_users"] != inputs["num_movies"]


@pytest.mark.parametrize("name", ["estimateGaussian", "selectThreshold", "cofiCostFunc", "foldIn", "sparseCost"])
def test_answers_to_one_draw_earn_nothing_on_another(name, keys):
    run = attempt(FOLDER.exercise.functions[name].solution, TASKS[name], keys[name].inputs, 10)
    assert not any(v.points for v in judge(draw_keys("other")[name], run, TASKS[name].parts, ALL_POINTS))


NUMBERS = st.floats() | st.sampled_from([np.nan, np.inf, 0.0, 1.0])
VALUES = st.one_of(
    st.just(None),
    NUMBERS.map(lambda x: sendable(np.array(x))),
    st.lists(NUMBERS, max_size=5).map(lambda xs: sendable(np.array(xs))),
    st.lists(NUMBERS, max_size=5).map(lambda xs: sendable(np.array(xs)[None, :, None])),
)


@pytest.mark.parametrize("name", TASKS)
@given(data=st.data())
def test_any_answers_get_a_verdict_that_can_be_shown(name, keys, data):
    run = attempt(FOLDER.exercise.functions[name].solution, TASKS[name], keys[name].inputs, 10)
    for index in data.draw(st.lists(st.sampled_from(range(len(run.answers))), min_size=1)):
        run.answers[index].values[data.draw(st.integers(0, len(TASKS[name].outputs) - 1))] = data.draw(VALUES)
    verdicts = judge(keys[name], run, TASKS[name].parts, ALL_POINTS)
    assert all(v.status == "passed" or v.findings for v in verdicts)
    assert "our fault" not in Report(verdicts).text() + Report(verdicts).html()


def test_a_broken_key_is_our_fault_and_gives_no_mark(keys):
    key = keys["estimateGaussian"]
    broken = replace(key, cases=[replace(case, results=()) for case in key.cases])
    run = Run([Answer([sendable(np.ones(1))] * 2)] * len(key.cases))
    [verdict] = judge(broken, run, TASKS["estimateGaussian"].parts, POINTS)
    assert (verdict.status, verdict.points) == ("grader fault", None)


def test_a_broken_catalogue_entry_changes_no_mark(keys):
    key = keys["cofiCostFunc"]
    broken = replace(key, mistakes=[replace(key.mistakes[0], outputs=lambda index: 1 / 0)])
    verdicts = mark(edited(COFI, "E ** 2) / 2", "E ** 2)"), {"cofiCostFunc": broken})
    assert failed(verdicts) == [3, 5] and "our fault" in verdicts[0].findings[0].cause
