"""What a student is told."""

import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.judge import examine
from benchmarks.mutants import mutants
from ex8.diagnosis.contents import LIKENESSES
from ex8.report import Report
from tests.support import (
    COFI,
    GAUSSIAN,
    PUBLIC_KEYS,
    RIGHT,
    THRESHOLD,
    causes,
    define,
    edited,
    failed,
    mark,
    starting_with,
)

LOOP = RIGHT["threshold-vectorised"]
TOLD = [
    (edited(GAUSSIAN, "mu = np.sum(X, axis=0) / m", "mu = np.sum(X, axis=0)"), ["never divided by m"]),
    (edited(GAUSSIAN, "    return mu, sigma2", "    pass"), ["returns None"]),
    (edited(GAUSSIAN, "mu, sigma2\n", "sigma2, mu\n"), ["swapped"]),
    (edited(GAUSSIAN, "return mu,", "return mu[None],"), ["`mu` has shape (1, 1), not (1,)"]),
    (edited(GAUSSIAN, "(X):", "(X, m):"), ["cannot be called as estimateGaussian(X)"]),
    (starting_with(GAUSSIAN, "X += 0 * X.sort(axis=0).__sizeof__()"), ["changes the caller's X"]),
    ("spread = np.ones(2)\n" + edited(GAUSSIAN, "mu, sigma2\n", "mu, spread\n"), ["the notebook's variable spread"]),
    (edited(LOOP, "pval < epsilon", "pval > epsilon"), ["above epsilon"]),
    (edited(LOOP, "return bestEpsilon", "return epsilon"), ["last epsilon"]),
    (
        edited(LOOP, "F1 = 2 * prec * rec / (prec + rec)", "F1 = 100 * np.mean(flagged == yval)"),
        ["accuracy", "factor of 100"],
    ),
    (
        edited(LOOP, "prec = tp / (tp + fp)", "tp, fp, fn = int(tp), int(fp), int(fn); prec = tp / (tp + fp)"),
        ["only when some threshold finds no true anomaly"],
    ),
    (edited(LOOP, "(flagged == 1) & (yval == 0)", "flagged & yval == 0"), ["Everything that is not a true positive"]),
    (edited(COFI, "np.sum(E ** 2)", "np.sum((X @ Theta.T - Y)[R] ** 2)"), ["as row numbers"]),
    (edited(GAUSSIAN, "mu, sigma2\n", "mu, sigma2.round(3)\n"), ["sigma2 is rounded to 3 decimals"]),
    (edited(COFI, "E.T @ X + lambda_ * Theta", "0 * Theta"), ["only zeros for Theta_grad"]),
    (edited(COFI, "np.sum(E ** 2) / 2", "1 // 2 * np.sum(E ** 2)"), ["At λ = 0, nothing is left of the cost"]),
    (edited(GAUSSIAN, "** 2", "* 2"), ["sigma2 is zero for every input"]),
    (edited(LOOP, "(prec + rec)", "(prec * rec) ** 2"), ["outside 0 to 1"]),
    (edited(LOOP, "    return", "        return"), ["The first threshold is returned"]),
    (
        edited(
            RIGHT["threshold-loops"],
            "        tp, fp, fn = 0, 0, 0\n",
            "",
            "    for eps",
            "    tp = fp = fn = 0\n    for eps",
        ),
        ["carried over from one epsilon"],
    ),
    (edited(THRESHOLD, "1000", "3"), ["another epsilon on the stub's grid scores higher"]),
    (
        edited(COFI, "(X @ Theta.T - Y) * R", "X @ Theta.T - Y"),
        ["Unrated entries are counted in the cost and the gradient"],
    ),
    (
        edited(COFI, "E ** 2) / 2", "E ** 2)", " + lambda_ * Theta", ""),
        ["error term in the cost is 2 times", "missing from Theta_grad"],
    ),
    (
        edited(COFI, "E @ Theta +", "3 * (X @ Theta.T - Y) @ Theta +"),
        ["Unrated entries are counted in X_grad", "is 3 times"],
    ),
    (edited(COFI, "np.sum(Theta ** 2))", "7 * np.sum(Theta ** 2))"), ["penalty on Theta in the cost is 7 times"]),
    (
        edited(COFI, "(np.sum(X ** 2) + np.sum(Theta ** 2))", "np.sum(X ** 2) + np.sum(Theta ** 2)"),
        ["the squares of Theta are added outside"],
    ),
    (
        edited(COFI, "E @ Theta +", "E @ Theta * R.sum(1)[:, None] / R.sum(1)[:, None] +"),
        ["NaN (not a number) or infinity. That happens only when a movie has no rating"],
    ),
    (
        edited(COFI, "    return", "    X_grad[-1] *= 5\n    return"),
        ["X_grad, only in the last row. Your gradient disagrees", "penalty term of X_grad"],
    ),
    (edited(COFI, "lambda_ * Theta", "np.sin(lambda_ * Theta)"), ["At λ = 0 it is right"]),
    (edited(COFI, "- Y)", "- Y ** 3)"), ["wrong numbers in the cost", "does follow your own cost"]),
    (starting_with(COFI, "return 22.2, params * 0"), ["does not depend on the input", "only zeros for grad"]),
]


@pytest.mark.parametrize(("code", "phrases"), TOLD, ids=[phrases[0] for _, phrases in TOLD])
def test_each_cause_is_told_once_and_nothing_else_is(code, phrases):
    told = causes(mark(code, PUBLIC_KEYS))
    assert len(told) == len(phrases), told
    assert all(phrase in cause for phrase, cause in zip(phrases, told, strict=True)), told


@pytest.mark.parametrize("style", ["gaussian-loops", "threshold-mixed", "cofi-vectorised"])
def test_a_cause_named_for_real_code_holds_on_inputs_that_the_catalogue_never_met(style):
    found = [examine((RIGHT[style], mutant)) for mutant in mutants(RIGHT[style])[::2]]
    assert sum(one.told == "a named cause" and bool(one.fails) for one in found) >= 5
    assert not [one.change for one in found if one.misnamed or one.fails != one.should_fail]


def test_no_entry_hides_behind_an_earlier_one_or_gives_code_away(keys):
    for key in keys.values():
        outputs = ([x.ravel() for case in key.ordinary for x in key.outputs_of(m)(case.number)] for m in key.mistakes)
        numbers = {np.nan_to_num(np.hstack(results)).round(8).tobytes() for results in outputs}
        assert len(numbers) == len(key.mistakes)
        assert not [mistake.name for mistake in key.mistakes if "np." in mistake.hint + mistake.deeper]


def test_the_smallest_case_is_shown_with_the_wrong_entries_marked():
    verdicts = mark(edited(COFI, " + lambda_ * Theta", ""), PUBLIC_KEYS)
    example = verdicts[3].findings[0].example
    assert [grid.rows for grid in example.inputs[:2]] == [[["1"], ["2"], ["-1"]], [["3"], ["2"]]]
    assert [grid.rows for grid in example.expected] == [[["-3"], ["13"], ["-9"]], [["13"], ["7"]]]
    assert [grid.marked for grid in example.got] == [[], [[0, 0], [1, 0]]]
    assert eval(example.call, define(COFI))[1].tolist() == [-3, 13, -9, 13, 7]
    text = Report(verdicts).text()
    assert (
        text.index("Regularisation is missing") < text.index("Hint:") < text.index("smallest case") < text.index("[4*]")
    )


def test_an_exception_shows_only_the_students_lines(keys):
    code = "def helper(X):\n    return np.linalg.inv(X)\n" + starting_with(GAUSSIAN, "helper(X)")
    [finding] = mark(code, keys)[0].findings
    assert (
        finding.trace == "line 4, in estimateGaussian:\n    helper(X)\nline 2, in helper:\n    return np.linalg.inv(X)"
    )


def test_a_notebook_variable_is_pointed_out_even_on_a_pass(keys):
    verdicts = mark("half = 0.5\n" + edited(COFI, "E ** 2) / 2", "E ** 2) * half"), keys)
    assert not failed(verdicts) and "reads half from the notebook" in Report(verdicts).text()


ENDLESS = [
    "while lambda_: pass",
    "while lambda_: print('x' * 1000)",
    "while lambda_:\n        try: np.ones(10).sum()\n        except: pass",
    "if lambda_: raise KeyboardInterrupt",
]


@pytest.mark.parametrize("statement", ENDLESS)
@pytest.mark.parametrize("in_thread", [False, True], ids=["alarm", "watchdog"])
def test_an_endless_loop_or_an_interrupt_spares_the_other_parts(statement, in_thread, keys):
    verdicts = []

    def run():
        verdicts.extend(mark(GAUSSIAN + starting_with(COFI, statement), keys, seconds=0.5))

    if in_thread:
        (thread := threading.Thread(target=run, daemon=True)).start()
        thread.join(60)
    else:
        run()
    assert [verdict.status for verdict in verdicts] == ["passed"] * 3 + ["could not run"] * 2
    assert np.geterr()["divide"] == "warn"


def test_each_case_has_the_whole_time_limit_and_one_that_swallows_it_is_not_believed(keys):
    burns = "end = time.process_time() + {}\n    try:\n        while time.process_time() < end: 0\n    except: pass"
    for seconds, status in (("0.1", "passed"), ("9 * (len(X) == 7)", "could not run")):
        [verdict] = mark("import time\n" + starting_with(GAUSSIAN, burns.format(seconds)), keys, seconds=0.4)
        assert verdict.status == status


def test_a_students_text_stays_text(keys):
    html = Report(mark(starting_with(GAUSSIAN, "raise ValueError('<img src=x>\\x1b[2J')"), keys)).html()
    assert "<img" not in html and "&lt;img" in html and "\x1b" not in html


@given(st.dictionaries(st.text(max_size=2), st.integers(0, 3), min_size=1), st.data())
def test_a_dict_is_told_that_it_lacks_its_zeros_only_if_that_is_all(right, data):
    got = {key: right[key] for key in data.draw(st.sets(st.sampled_from(sorted(right))))}
    lacking = [value for key, value in right.items() if key not in got]
    told = [likeness.name for likeness in LIKENESSES if likeness.holds(got, right)]
    assert told == (["lacks-zeros"] if lacking and not any(lacking) else [])
