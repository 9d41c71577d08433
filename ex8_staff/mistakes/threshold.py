"""Mistakes in selectThreshold. Most give each cut another score; the rest choose among the cuts wrongly."""

import numpy as np

from ex8.key import Outputs
from ex8_staff.mistakes.entry import Mistake
from ex8_staff.reference import Cuts

F1 = "F1 is twice the product of precision and recall, divided by their sum."
RATIOS = "Precision is the share of the flagged that are anomalies. Recall is the share of the anomalies that are flagged."
KEEP = "Remember a threshold and its score together, and only when the score beats the best so far."
KINDS = {
    "tp": ("true positives", "A true positive is flagged, and is labelled 1."),
    "fp": ("false positives", "A false positive is flagged, but is labelled 0."),
    "fn": ("false negatives", "A false negative is not flagged, but is labelled 1."),
}
COUNTS = {kind: words for kind, (words, _) in KINDS.items()} | {
    "tn": "true negatives",
    "flagged": "flagged examples",
    "anomalies": "examples labelled 1",
}


def _miscounted(kind: str, other: str) -> Mistake[Cuts]:
    words, hint = KINDS[kind]
    cause = f"The score is F1 with the number of {COUNTS[other]} in place of the {words}."
    return Mistake(f"{kind}-counts-{other}", lambda c: c.outputs(c.f1(**{kind: getattr(c, other)})), cause, hint)


def _first_peak(c: Cuts) -> Outputs:
    falls = np.flatnonzero(np.diff(c.f1()[: c.m]) < 0)
    return c.choosing(falls[:1] if len(falls) else [c.m - 1])


def _never_reset(c: Cuts) -> Outputs:
    tp, fp, fn = (count[c.grid].cumsum() for count in (c.tp, c.fp, c.fn))
    scores = c.f1(tp=tp, fp=fp, fn=fn)
    return c.choosing([c.grid[scores.argmax()]], scores.max())


MISTAKES: list[Mistake[Cuts]] = [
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
        "f1-undivided",
        lambda c: c.outputs(2 * c.precision * c.recall),
        "Twice the product of precision and recall is never divided by their sum.",
        F1,
    ),
    Mistake(
        "f1-multiplied",
        lambda c: c.outputs(2 * c.precision * c.recall * (c.precision + c.recall)),
        "The product of precision and recall is multiplied by their sum, not divided by it.",
        F1,
    ),
    Mistake(
        "f1-brackets",
        lambda c: c.outputs(3 * c.recall),
        "The score is three times recall, as when F1 divides by precision alone and then adds recall.",
        "Division binds more tightly than addition, and the whole sum belongs under the line.",
    ),
    Mistake(
        "f1-brackets-reversed",
        lambda c: c.outputs(3 * c.precision),
        "The score is three times precision, as when F1 divides by recall alone and then adds precision.",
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
        "The score is tp / (tp + fp + fn), which weighs the true positives half as much as F1 does.",
        F1,
    ),
    Mistake(
        "agreement-as-tp",
        lambda c: c.outputs(c.f1(tp=c.tp + c.tn)),
        "Every correct prediction is counted as a true positive, the true negatives too.",
        KINDS["tp"][1],
    ),
    Mistake(
        "no-false-positives",
        lambda c: c.outputs(c.f1(fp=0)),
        "False positives never count: precision is taken as 1.",
        KINDS["fp"][1],
    ),
    Mistake(
        "no-false-negatives",
        lambda c: c.outputs(c.f1(fn=0)),
        "False negatives never count: recall is taken as 1.",
        KINDS["fn"][1],
    ),
    Mistake(
        "errors-pooled",
        lambda c: c.outputs(c.f1(fp=c.fp + c.fn, fn=c.fp + c.fn)),
        "Every wrong prediction is counted both as a false positive and as a false negative.",
        f"{KINDS['fp'][1]} {KINDS['fn'][1]}",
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
        "last-f1",
        lambda c: c.choosing(np.flatnonzero(c.outputs()[1]), c.f1()[c.m - 1]),
        "The best epsilon is returned with the last F1 computed, not with its own.",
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
        lambda c: c.choosing([1]),
        "The first threshold is returned, whatever its score.",
        "The result is known only after the loop has tried every epsilon.",
    ),
    Mistake(
        "stops-at-first-peak",
        _first_peak,
        "The search stops as soon as F1 first falls.",
        "F1 can dip and then rise higher, so every epsilon has to be tried.",
    ),
    # Taking fp for fn, or tn for tp, has a better sentence above.
    *(_miscounted("tp", other) for other in ("fp", "fn", "flagged", "anomalies")),
    *(_miscounted(kind, other) for kind in ("fp", "fn") for other in ("tp", "tn", "flagged", "anomalies")),
]
