"""When no cause fits, says what is known about where the numbers are off."""

import numpy as np

from ex8.compare import close
from ex8.diagnosis.evidence import Lead
from ex8.diagnosis.facets import Facet
from ex8.parts import COFI

ROWS = {"the first": np.s_[:1], "the last": np.s_[-1:], "all but the first": np.s_[1:], "all but the last": np.s_[:-1]}


def locate(facet: Facet) -> Lead:
    wrong = facet.wrong()
    cause = "The penalty term of {where} is wrong" if facet.penalty else "There are wrong numbers in {where}"
    cause += f"{_which_entries(facet)}.{facet.evidence.only_when(wrong, facet.cases)}{_against_own_cost(facet)}"
    name = f"located-{'penalty-' if facet.penalty else ''}{facet.evidence.task.outputs[facet.output]}"
    return Lead(name, cause, where=facet.where, case=wrong[0], named=False)


def _which_entries(facet: Facet) -> str:
    errors = [facet.errors(index) for index in facet.cases]
    nouns = {1: ["entry"], 2: ["row", "column"]}.get(errors[0].ndim, [])
    for axis, noun in enumerate(nouns):
        lines = [np.moveaxis(error, axis, 0).reshape(error.shape[axis], -1).sum(axis=1) for error in errors]
        for which, chosen in ROWS.items():
            if all(line.sum() == line[chosen].sum() for line in lines):
                return (
                    f", only in {which} {noun}"
                    if which.startswith("the")
                    else f", but not in the {which.split()[-1]} {noun}"
                )
    if facet.block is not None:
        unrated = [~facet.evidence.key.cases[index].inputs["R"].any(axis=1 - facet.block) for index in facet.cases]
        if not any(error[~empty].any() for error, empty in zip(errors, unrated, strict=True)):
            return f", only in the rows of {('movies', 'users')[facet.block]} with no rating"
    return ""


def _against_own_cost(facet: Facet) -> str:
    """Compare the student's gradient with the slope of their own cost, between two nearby cases."""
    evidence = facet.evidence
    if evidence.task is not COFI or facet.output != 1:
        return ""
    for here, up, down in evidence.key.probes:
        (cost, grad), above, below = evidence.got[here], evidence.got[up][0], evidence.got[down][0]
        if here not in facet.cases or grad is None or above is None or below is None:
            continue
        if above.shape or below.shape or not above.any():
            continue
        step = evidence.key.cases[up].inputs["params"] - evidence.key.cases[down].inputs["params"]
        if not abs(above - below - grad @ step) <= 1e-4 * np.linalg.norm(grad) * np.linalg.norm(step):
            return " Your gradient disagrees with the slope of your own cost."
        if not close(cost, evidence.key.cases[here].expected[0]):
            return " Your gradient does follow your own cost where we tried it, so look for a slip that both share."
    return ""
