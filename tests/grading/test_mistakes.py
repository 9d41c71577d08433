"""Which wrong answers are one mistake, and which earn a share that the definition gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ex8.calling.attempt import attempt
from ex8.errors import Ex8Error
from ex8.judging.evidence import Evidence
from ex8_staff.exercise.definition import Exercise
from ex8_staff.gradescope.scoring import results
from ex8_staff.grading.fingerprints import of_results
from ex8_staff.grading.marker import mark
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.work import Cell, Work
from tests import slips
from tests.exercises import write_exercise
from tests.support import COFI, GAUSSIAN, SOLVED, THRESHOLD, edited, standard, starting_with


def graded(sandbox, *cells, scheme=None, lines_can_wait=True):
    cells = [Cell(f"cell {place}", source) for place, source in enumerate([SOLVED[0], *cells], 1)]
    return mark(Work({"work.ipynb": cells}), scheme or standard(), sandbox, lines_can_wait=lines_can_wait)


def ids(sandbox, *cells, scheme=None):
    return {part: wrong.mistake for part, wrong in graded(sandbox, *cells, scheme=scheme).wrong_parts.items()}


def test_a_slip_has_one_id_in_all_its_parts_whatever_the_code(sandbox):
    seen = set()
    for parts, (one, other) in [
        ([3, 5], slips.NO_HALF),
        ([3, 4, 5, 6], slips.NO_MASK),
        ([5], slips.WHOLE_PENALTY),
        ([4, 6], slips.GRADIENT_SIGN),
        ([1], slips.SAMPLE_VARIANCE),
    ]:
        found = ids(sandbox, one)
        assert found == ids(sandbox, other) == dict.fromkeys(parts, found[parts[0]])
        seen.add(found[parts[0]])
    assert len(seen) == 5


def test_slips_in_two_functions_are_two_mistakes(sandbox):
    apart = ids(sandbox, slips.NO_HALF[0]) | ids(sandbox, slips.SAMPLE_VARIANCE[0])
    assert ids(sandbox, slips.NO_HALF[1], slips.SAMPLE_VARIANCE[1]) == apart


def test_the_id_goes_by_the_fixed_cases_when_others_are_drawn(sandbox):
    drawn = replace(standard(), seed="another", fixed_seed=standard().seed)
    assert ids(sandbox, slips.NO_MASK[1], scheme=drawn) == ids(sandbox, slips.NO_MASK[0])
    assert ids(sandbox, slips.NO_MASK[1], scheme=replace(drawn, fixed_seed="")) != ids(sandbox, slips.NO_MASK[0])


def test_right_work_is_not_run_on_the_fixed_cases(sandbox, monkeypatch):
    monkeypatch.delattr("ex8_staff.grading.trial.Trial.on_fixed_cases")
    result = graded(sandbox, *SOLVED[1:], scheme=replace(standard(), seed="another", fixed_seed="fixed"))
    assert {verdict.status for verdict in result.verdicts} == {"passed"}


@pytest.mark.parametrize("statement", ["X[999]", "return X[0] * np.nan, X[0] * np.nan", "return 1, 1", "return"])
def test_results_that_say_too_little_are_grouped_by_their_code(sandbox, statement):
    one = starting_with(GAUSSIAN, statement)
    assert ids(sandbox, one) == ids(sandbox, starting_with(one, '"""Mine."""  # a comment'))
    assert ids(sandbox, one)[1] != ids(sandbox, starting_with(slips.SAMPLE_VARIANCE[0], statement))[1]


def test_blank_work_and_work_in_doubt_are_no_mistake(sandbox):
    blank = COFI.splitlines()[0] + "\n    return 0, np.zeros(params.shape)"
    assert ids(sandbox, blank, starting_with(GAUSSIAN, "import absent")) == {}


def test_a_term_that_is_written_and_lost_is_a_mistake_and_one_that_is_still_to_come_is_not(sandbox):
    never_added = edited(COFI, "/ 2 + lambda_ / 2", "/ 2\n    penalty = lambda_ / 2")
    only_in_the_gradient = edited(COFI, " + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))", "")
    to_come = edited(edited(only_in_the_gradient, " + lambda_ * X", ""), " + lambda_ * Theta", "")
    drawn = replace(standard(), seed="another", fixed_seed=standard().seed)
    assert ids(sandbox, never_added) == ids(sandbox, never_added, scheme=drawn)
    assert ids(sandbox, never_added)[5] != ids(sandbox, only_in_the_gradient)[5]
    assert ids(sandbox, to_come) == {}


@pytest.mark.parametrize(
    "code",
    [
        edited(COFI, "/ 2 + lambda_ / 2", "/ 2\n    + lambda_ / 2"),
        edited(slips.GRADIENT_SIGN[0], "/ 2 + lambda_ / 2", "/ 2\n    + lambda_ / 2"),
        "def estimateGaussian(X):\n    mu = sigma2 = np.zeros(X.shape[1])\n    X.mean(0)\n    return mu, sigma2",
        slips.NO_MASK[0],
    ],
    ids=["a lost term", "a lost term and a sign", "results that are never set", "plainly wrong"],
)
def test_a_mistake_is_the_same_before_and_after_its_lines_arrive(sandbox, code):
    in_a_rush = graded(sandbox, THRESHOLD, code)
    afterwards = graded(sandbox, THRESHOLD, code, lines_can_wait=False)
    assert in_a_rush.wrong_parts == afterwards.wrong_parts != {}


def fingerprint(solution, answer, *arguments):
    @Exercise("small", "Small").function(returns="result")
    def function(x):
        return solution(x)

    function.part(1, "It", 1)
    key = function.key([{"x": argument} for argument in arguments])
    with np.errstate(all="ignore"):
        return of_results(Evidence(key, attempt(answer, key.task, key.inputs, 10)), key.task.parts[0])


@given(st.integers(0, 10**6))
def test_rounding_noise_changes_no_fingerprint(seed):
    """Short decimals, exact zeros and powers of two would each lie on the border of a plain rounding."""
    random = np.random.RandomState(seed)
    cases = [random.randint(-4, 5, 2000) / 8, random.randint(0, 10**7, 2000) / 1000]

    def noisy(x):
        return 3 * x * (1 + 1e-15 * random.randn(len(x))) + 1e-16 * np.abs(x).max() * random.randn(len(x))

    exact = fingerprint(lambda x: 2 * x, lambda x: 3 * x, *cases)
    assert exact and exact == fingerprint(lambda x: 2 * x, noisy, *cases)
    assert exact != fingerprint(lambda x: 2 * x, lambda x: 3.0001 * x, *cases)


def test_text_and_dicts_have_fingerprints_too():
    def of(answer):
        return fingerprint(lambda x: {"word": x.upper(), "share": len(x) / 10}, answer, "a", "bcd")

    assert of(lambda x: {"word": x, "share": len(x) / 10}) == of(lambda x: {"share": len(x) * 0.1, "word": x})
    assert of(lambda x: {"word": x, "share": len(x) / 10}) != of(lambda x: {"word": x.title(), "share": len(x) / 10})


ODD_RESULTS = [
    lambda x: 10**400 * len(x),
    lambda x: [1e308 * len(x), 5e-324, -np.inf],
    lambda x: {len(x), "a", None, (1, "b"), 2j},
    lambda x: {None: [x, {}], 1.5: iter(x)},
    lambda x: np.array([len(x), "a", None], object),
    lambda x: np.arange(len(x)).astype("M8[D]"),
    lambda x: np.ones((len(x), 0)),
    lambda x: np.arange(len(x)) * 1j,
    lambda x: b"bytes" * len(x),
    lambda x: pd.DataFrame({"text": list(x), "number": 0.1, "day": pd.Timestamp(0)}),
    lambda x: pd.Series([len(x), None], index=pd.MultiIndex.from_tuples([(1, "a"), (2, "b")])),
]


def test_results_of_any_type_are_told_apart():
    found = [fingerprint(str.upper, answer, "a", "bcd") for answer in ODD_RESULTS]
    assert found == [fingerprint(str.upper, answer, "a", "bcd") for answer in ODD_RESULTS]
    telling = [each for each in found if each]
    assert len(set(telling)) == len(telling) >= 8


def test_tables_that_differ_only_in_their_labels_are_two_mistakes():
    def of(answer):
        return fingerprint(lambda x: x.cumsum(), answer, pd.Series([1.5, 2], ["a", "b"]), pd.Series([4, 5, 7.5]))

    assert of(lambda x: x * 3) == of(lambda x: x + x + x) != of(lambda x: (x * 3).rename(repr))


def test_an_argument_that_is_handed_back_says_too_little():
    assert fingerprint(sorted, lambda x: x, [2, 1], [5, 3, 4]) is None


DEFINITION = """
import numpy as np
from ex8_staff.exercise.definition import Edge, Exercise

exercise = Exercise("spread", "Spread")

@exercise.function(returns=["mean", "spread"])
def summary(x):
    return x.mean(), x.var()

summary.part(1, "Mean", 10, marks="mean")
summary.part(2, "Spread", 30, marks="spread")

@summary.cases
def cases(random):
    yield {"x": random.rand(3)}
    yield {"x": random.rand(6)}
    yield Edge("the numbers are huge"), {"x": 1e6 * random.rand(4)}

@summary.mistake("It divides by m - 1.", share=SHARE)
def one_short(x):
    return x.sum() / (len(x) - 1), x.var(ddof=1)
"""
ONE_SHORT = "def summary(x):\n    return sum(x) / (x.size - 1), np.cov(x)"


def scheme_with(share, folder):
    exercise = write_exercise(folder, DEFINITION.replace("SHARE", share), ["def summary(x):\n    pass"])
    return MarkScheme(exercise, {1: 10, 2: 30}, 10, "tests")


@pytest.mark.parametrize(("share", "score"), [("0.5", 20), ("{2: 0.8}", 24), ("0", 0)])
def test_a_known_mistake_earns_its_share_in_gradescope_and_keeps_it(sandbox, tmp_path, share, score):
    scheme = scheme_with(share, tmp_path)
    first = results(graded(sandbox, ONE_SHORT, scheme=scheme), scheme.points, {}, None)
    worse = graded(sandbox, "def summary(x):\n    return x.max(), x.min()", scheme=scheme)
    second = results(worse, scheme.points, {"previous_submissions": [{"results": first}]}, None)
    assert first["score"] == second["score"] == score


def test_a_share_needs_a_match_on_the_extreme_cases_and_no_changed_argument(sandbox, tmp_path):
    scheme = scheme_with("0.5", tmp_path)

    def shares(code):
        return [wrong.share for wrong in graded(sandbox, code, scheme=scheme).wrong_parts.values()]

    assert shares(edited(ONE_SHORT, "np.cov(x)", "min(np.cov(x), 1000)")) == [0.5, 0]
    assert shares(starting_with(ONE_SHORT, "x.sort()")) == [0, 0]


@pytest.mark.parametrize(("share", "said"), [("50", "from 0 to 1"), ("{7: 0.5}", "has the parts 1 and 2")])
def test_a_share_that_makes_no_sense_is_refused(tmp_path, share, said):
    with pytest.raises(Ex8Error, match=said):
        scheme_with(share, tmp_path).keys  # noqa: B018
