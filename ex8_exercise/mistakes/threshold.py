"""Mistakes in selectThreshold. Most give each cut another score; the rest choose among the cuts wrongly."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ex8.judging.key import Mistake, Outputs
from ex8.parts import Array
from ex8_exercise.mistakes.worked import Cuts

F1 = "F1 is twice the product of precision and recall, divided by their sum."
RATIOS = (
    "Precision is the share of the flagged that are anomalies. Recall is the share of the anomalies that are flagged."
)
KEEP = "Remember a threshold and its score together, and only when the score beats the best so far."
COUNT_NAMES = {"tp": "true positives", "fp": "false positives", "fn": "false negatives"}
MEANINGS = {
    "tp": "A true positive is flagged, and is labelled 1.",
    "fp": "A false positive is flagged, but is labelled 0.",
    "fn": "A false negative is not flagged, but is labelled 1.",
}
BOTH = f"Each count needs both of its conditions. {MEANINGS['fp']} {MEANINGS['fn']}"
Count = Callable[[Cuts], Array]

# What one of the three counts may really be counting. F1 cannot tell fp from fn, so slips that could be in
# either have entries of their own below.
MISCOUNTS: list[tuple[str, str, Count]] = [
    ("tp", "the false positives", lambda c: c.fp),
    ("tp", "the false negatives", lambda c: c.fn),
    ("tp", "everything flagged", lambda c: c.flagged),
    ("tp", "everything labelled 1", lambda c: c.tp + c.fn),
    ("tp", "everything flagged or labelled 1", lambda c: c.m - c.tn),
    ("tp", "every right prediction", lambda c: c.tp + c.tn),
    ("tp", "a share of the examples", lambda c: c.tp / c.m),
    ("fp", "the true positives", lambda c: c.tp),
    ("fp", "the true negatives", lambda c: c.tn),
    ("fp", "every wrong prediction", lambda c: c.fp + c.fn),
    ("fp", "a share of the examples", lambda c: c.fp / c.m),
    ("fn", "the true positives", lambda c: c.tp),
    ("fn", "the true negatives", lambda c: c.tn),
    ("fn", "every wrong prediction", lambda c: c.fp + c.fn),
    ("fn", "a share of the examples", lambda c: c.fn / c.m),
]


def _miscounted(kind: str, really: str, count: Count) -> Mistake:
    cause = f"The score is F1 with {really} in place of the count of {COUNT_NAMES[kind]}."
    name = f"{kind} is {really}".replace(" ", "-")
    return Mistake(name, lambda c: c.outputs(c.f1(**{kind: count(c)})), cause, MEANINGS[kind])


def _first_peak(c: Cuts) -> Outputs:
    cuts = np.unique(c.grid)
    scores = c.f1()
    for cut, following in pairwise(cuts):
        if scores[following] < scores[cut]:
            return c.choosing([cut])
    return c.choosing([c.m - 1])


def _never_reset(c: Cuts) -> Outputs:
    tp = c.tp[c.grid].cumsum()
    fp = c.fp[c.grid].cumsum()
    fn = c.fn[c.grid].cumsum()
    scores = c.f1(tp=tp, fp=fp, fn=fn)
    is_best = np.isclose(scores, scores.max(), rtol=1e-9)
    return c.choosing(c.grid[is_best], scores.max())


def _sorted_without_labels(c: Cuts) -> Outputs:
    return Cuts(c.inputs | {"pval": np.sort(c.inputs["pval"])}).outputs()


def _ties_parted(c: Cuts) -> Outputs:
    best = int(c.f1().argmax())
    if c.possible[best]:
        return c.outputs()
    return c.choosing(_real_cuts_beside(c, best), c.f1()[best])


def _ties_parted_to_choose(c: Cuts) -> Outputs:
    best = int(c.f1().argmax())
    if c.possible[best]:
        return c.outputs()
    return c.choosing(_real_cuts_beside(c, best))


def _real_cuts_beside(c: Cuts, cut: int) -> list[int]:
    real = np.flatnonzero(c.possible)
    return [real[real <= cut].max(), real[real >= cut].min()]


def _peaks_averaged(c: Cuts) -> Outputs:
    scores = c.f1()[c.grid]
    average = c.epsilons[np.isclose(scores, scores.max())].mean()
    cut = np.sum(c.inputs["pval"] < average)
    return c.choosing([cut], scores.max())


def _all_pairs(c: Cuts) -> Outputs:
    tp = c.flagged * c.anomalies
    fp = c.flagged * c.m - tp
    fn = c.m * c.anomalies - tp
    return c.outputs(c.f1(tp=tp, fp=fp, fn=fn))


MISTAKES: list[Mistake] = [
    Mistake(
        "flags-high-density",
        lambda c: c.outputs(c.f1(tp=c.fn, fp=c.tn, fn=c.tp)),
        "The examples with p above epsilon are flagged, not those below it.",
        "An anomaly is an example that the model finds unlikely.",
    ),
    Mistake(
        "labels-inverted",
        lambda c: c.outputs(c.f1(tp=c.fp, fp=c.tp, fn=c.tn)),
        "Label 0 is treated as the anomaly.",
        "In yval, 1 marks an anomaly and 0 a normal example.",
    ),
    Mistake(
        "scores-the-normal-class",
        lambda c: c.outputs(c.f1(tp=c.tn)),
        "The score is F1 for finding the normal examples: true negatives stand in for true positives.",
        "The positives are the anomalies: flagged, and labelled 1.",
    ),
    Mistake(
        "accuracy",
        lambda c: c.outputs((c.tp + c.tn) / c.m),
        "The score is accuracy, not F1.",
        "Anomalies are rare, so flagging nothing is already very accurate. F1 gives no credit for true negatives.",
    ),
    Mistake(
        "f1-without-2",
        lambda c: c.outputs(c.f1() / 2),
        "F1 lacks its factor 2.",
        "When precision and recall are both 1, F1 should be 1.",
    ),
    Mistake(
        "precision-only",
        lambda c: c.outputs(c.precision),
        "The score comes out as precision alone, so missed anomalies cost nothing.",
        RATIOS,
    ),
    Mistake(
        "recall-only",
        lambda c: c.outputs(c.recall),
        "The score comes out as recall alone, so false alarms cost nothing.",
        RATIOS,
    ),
    Mistake(
        "arithmetic-mean",
        lambda c: c.outputs((c.precision + c.recall) / 2),
        "The score is the plain average of precision and recall.",
        F1,
    ),
    Mistake(
        "geometric-mean",
        lambda c: c.outputs(np.sqrt(c.precision * c.recall)),
        "The score is the geometric mean of precision and recall.",
        F1,
    ),
    Mistake(
        "f1-brackets",
        lambda c: c.outputs(3 * c.recall),
        "The score is three times recall, as when F1 divides by precision alone and then adds recall.",
        "Division binds more tightly than addition, and the whole sum belongs under the line.",
    ),
    Mistake(
        "ratio-brackets",
        lambda c: c.outputs(np.where(c.tp > 0, 2 * (1 + c.fp) * (1 + c.fn) / (2 + c.fp + c.fn), 0)),
        "Precision and recall each divide by the true positives alone, and then add the other count.",
        "Division binds more tightly than addition, and the whole sum belongs under the line.",
    ),
    Mistake(
        "jaccard",
        lambda c: c.outputs(c.tp / (c.tp + c.fp + c.fn)),
        "The errors weigh twice as much against the true positives as they do in F1.",
        f"A wrong prediction is a false positive or a false negative, never both. {F1}",
    ),
    Mistake(
        "true-positives-counted-as-errors",
        lambda c: c.outputs(c.f1(fp=c.flagged)),
        "The true positives are also counted among the false positives or the false negatives.",
        BOTH,
    ),
    Mistake(
        "true-negatives-counted-as-errors",
        lambda c: c.outputs(c.f1(fp=c.fp + c.tn)),
        "The true negatives are also counted among the false positives or the false negatives.",
        BOTH,
    ),
    Mistake(
        "comparison-brackets",
        lambda c: c.outputs(c.f1(fp=c.m - c.tp)),
        "Everything that is not a true positive is counted as a false positive.",
        "In Python, & binds more tightly than ==. Without brackets, two arrays are combined before either is compared.",
    ),
    Mistake(
        "or-for-and",
        lambda c: c.outputs(c.f1(fp=c.m - c.fn)),
        "The false positives or the false negatives include every example that meets either of their two conditions.",
        BOTH,
    ),
    Mistake(
        "f1-rounded",
        lambda c: c.outputs(c.f1().round(2)),
        "F1 is rounded to two decimals.",
        "Round only what you print, never what you return.",
    ),
    Mistake(
        "no-false-positives",
        lambda c: c.outputs(c.f1(fp=0)),
        "False positives never count: precision is taken as 1.",
        MEANINGS["fp"],
    ),
    Mistake(
        "no-false-negatives",
        lambda c: c.outputs(c.f1(fn=0)),
        "False negatives never count: recall is taken as 1.",
        MEANINGS["fn"],
    ),
    Mistake(
        "counts-never-reset",
        _never_reset,
        "The counts are carried over from one epsilon to the next.",
        "Each threshold is scored afresh.",
    ),
    Mistake(
        "last-epsilon",
        lambda c: c.choosing([c.m - 1, c.m], c.f1()[c.grid].max()),
        "The best F1 is returned with the last epsilon tried, not with the one that got it.",
        KEEP,
    ),
    Mistake(
        "keeps-the-last",
        lambda c: c.choosing([c.m - 1, c.m]),
        "The last threshold is returned, whatever its score.",
        f"Every epsilon must be scored and compared inside the loop. {KEEP}",
    ),
    Mistake(
        "keeps-the-first",
        lambda c: c.choosing([1] if c.tp[1] else [0, 1]),  # a score of 0 never replaces the stub's own
        "The first threshold is returned, whatever its score.",
        "The result is known only after the loop has tried every epsilon.",
    ),
    Mistake(
        "stops-at-first-peak",
        _first_peak,
        "The search stops as soon as F1 first falls.",
        "F1 can dip and then rise higher, so every epsilon has to be tried.",
    ),
    Mistake(
        "stops-without-true-positive",
        lambda c: c.outputs() if c.tp[1] else c.choosing([0, 1]),
        "The search ends at a threshold that has no true positive.",
        "Such a threshold scores 0, and the ones after it must still be tried.",
    ),
    Mistake(
        "best-f1-never-kept",
        lambda c: c.choosing([c.m - 1, c.m], 0),
        "bestF1 stays at 0, so every later threshold seems to beat it.",
        KEEP,
    ),
    Mistake(
        "guard-too-strict",
        lambda c: c.outputs(c.f1() * (c.fp > 0) * (c.fn > 0)),
        "A threshold with no false positive, or no false negative, is given a score of 0.",
        "Those counts may be 0 without any division by 0. Only the lack of a true positive needs a guard.",
    ),
    Mistake(
        "or-in-every-count",
        lambda c: c.outputs(c.f1(tp=c.m - c.tn, fp=c.m - c.fn, fn=c.m - c.fp)),
        "Each count includes every example that meets either of its two conditions.",
        BOTH,
    ),
    Mistake(
        "counts-all-equal",
        lambda c: c.outputs(np.full(c.m + 1, 0.5)),
        "F1 is 0.5 for every input, as when all three counts are the same number.",
        "The length of an array of truth values is the number of examples, not the number that are true.",
    ),
    Mistake(
        "every-pair-counted",
        _all_pairs,
        "Every prediction is compared with every label, not only with its own.",
        "A column of shape (m, 1) and a flat array of shape (m,) broadcast to a table of shape (m, m).",
    ),
    Mistake(
        "sorted-without-labels",
        _sorted_without_labels,
        "The densities are sorted, but the labels keep their old order.",
        "Each label belongs to the density in the same position.",
    ),
    Mistake(
        "ties-parted",
        _ties_parted,
        "The F1 returned is that of a cut between equal densities, which no epsilon can make.",
        "Examples with the same density are flagged together, or not at all.",
    ),
    Mistake(
        "ties-parted-to-choose",
        _ties_parted_to_choose,
        "The epsilon is chosen as if a cut could fall between equal densities, and another one really scores higher.",
        "Examples with the same density are flagged together, or not at all.",
    ),
    Mistake(
        "peaks-averaged",
        _peaks_averaged,
        "When two separate thresholds share the best F1, the epsilon returned lies between them, where F1 is lower.",
        "Any one of the best epsilons will do, but their average need not be one of them.",
    ),
]
for kind, really, count in MISCOUNTS:
    MISTAKES.append(_miscounted(kind, really, count))
