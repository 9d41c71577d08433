"""Part 2's cases fail whole kinds of near miss, and pass every finer search."""

import numpy as np
import pytest

from tests.support import PUBLIC_KEYS, RIGHT, answers, causes, draw_keys, edited, failed, mark

KEYS = [PUBLIC_KEYS, *map(draw_keys, "ab")]
NEAR_MISSES = answers("threshold-near-misses.txt")
HELPERS = """
def stub_grid(pval):
    return np.linspace(1.01 * pval.min(), pval.max(), 1000)

def f1(yval, pval, epsilons):
    order = np.argsort(pval)
    flagged = np.searchsorted(pval[order], epsilons)
    return 2 * np.append(0, yval[order].cumsum())[flagged] / (flagged + yval.sum())

def best_of(yval, pval, epsilons):
    scores = f1(yval, pval, epsilons)
    return epsilons[scores.argmax()], scores.max()
"""


def searching(epsilons, when="True", first="pass"):
    """An answer that tries these epsilons when the condition holds, and otherwise the stub's."""
    return f"""{HELPERS}
def selectThreshold(yval, pval):
    {first}
    return best_of(yval, pval, {epsilons} if {when} else stub_grid(pval))
"""


def assert_fails(code, words, all_keys=KEYS):
    for keys in all_keys:
        verdicts = mark(code, keys)
        assert failed(verdicts) == [2], code
        assert words in " ".join(causes(verdicts))


@pytest.mark.parametrize("heading", NEAR_MISSES)
def test_a_near_miss_fails_and_is_told_when(heading):
    assert_fails(HELPERS + NEAR_MISSES[heading], heading.partition(": ")[2])


@pytest.mark.parametrize(
    "candidates",
    [
        "np.sort(pval)",
        "np.sort(pval)[::-1]",
        "np.nextafter(np.sort(pval), np.inf)",
        "pval",
        "np.nextafter(pval, np.inf)",
        "stub_grid(pval)",
    ],
)
def test_trying_every_kth_candidate_fails_from_any_start(candidates):
    for step in (2, 3, 4, 5, 7, 10):
        for start in range(step):
            code = searching(f"{candidates}[{start}::{step}]", when="len(pval) > 500")
            assert_fails(code, "hundreds of examples", [PUBLIC_KEYS])


@pytest.mark.parametrize("size", [100, 200, 250, 256, 300, 400, 500, 501, 512, 600, 700, 750, 800, 900])
@pytest.mark.parametrize("start", ["pval.min()", "1.01 * pval.min()"])
def test_a_coarser_grid_fails(start, size):
    assert_fails(searching(f"np.linspace({start}, pval.max(), {size})", when="len(pval) > 500"), "narrow gap")


@pytest.mark.parametrize("size", [100, 101, 200, 256, 300, 400, 500])
def test_a_grid_of_quantiles_fails(size):
    assert_fails(searching(f"np.quantile(pval, np.linspace(0, 1, {size}))"), "narrow gap")


@pytest.mark.parametrize("count", [100, 256, 500, 512])
def test_looking_only_at_the_first_examples_fails(count):
    shortened = f"yval, pval = yval[:{count}], pval[:{count}]"
    assert_fails(searching("stub_grid(pval)", first=shortened), "hundreds of examples")
    assert_fails(searching(f"pval[:{count}]"), "hundreds of examples")


@pytest.mark.parametrize("enough", [0.9, 0.95, 0.99, 0.999])
def test_stopping_at_a_score_that_is_good_enough_fails(enough):
    good = f"good = stub_grid(pval)[f1(yval, pval, stub_grid(pval)) > {enough}]"
    assert_fails(searching("good[:1]", when="len(good)", first=good), "an F1 of 0.999")


@pytest.mark.parametrize("start", ["pval.min()", "1.01 * pval.min()", "0"])
def test_any_finer_grid_passes(start):
    for size in np.geomspace(1000 if start != "0" else 1500, 20_000, 25).astype(int):
        for keys in KEYS:
            assert not failed(mark(searching(f"np.linspace({start}, pval.max(), {size})"), keys)), size


@pytest.mark.parametrize(
    ("right", "slip"),
    [(" / (prec + rec)", ""), ("tp / (tp + fp)", "tp"), ("tp / (tp + fp)", "tp // (tp + fp)")],
)
def test_a_slip_that_resembles_a_known_mistake_is_not_taken_for_it(right, slip):
    [verdict] = mark(edited(RIGHT["threshold-vectorised"], right, slip), PUBLIC_KEYS)
    assert verdict.findings and not any(finding.named for finding in verdict.findings)
