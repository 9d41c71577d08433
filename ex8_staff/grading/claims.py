"""Asks about a part that passed the student's own self-check, and fails here.

A claim raises a question unless a change to the code, or to the cases, is the likelier reason. A report that names the
code it checked counts for just that code. One that names none counts only where the code now stops with an error: a
wrong result is then plainly wrong, whatever an earlier version did on an earlier handout's cases.
"""

import platform

import numpy as np

from ex8.claims import Claim, fingerprints
from ex8.judging.verdict import Verdict
from ex8_staff.model.records import Result
from ex8_staff.model.work import Work


def ask_about_claims(work: Work, result: Result) -> None:
    """Add a doubt to the result for each failed part with a claim that counts."""
    failed = [verdict for verdict in result.verdicts if verdict.status != "passed"]
    if not (failed and work.claims):
        return
    sources = []
    for cells in work.notebooks.values():
        sources += [cell.source for cell in cells if cell.kind == "code"]
    handed_in = fingerprints([*sources, *work.scripts.values()])
    for verdict in failed:
        for claim in reversed(work.claims):
            if claim.part == verdict.part and _counts(claim, verdict, handed_in):
                result.ask([claim.part], _question(claim))
                break


def _counts(claim: Claim, verdict: Verdict, handed_in: set[str]) -> bool:
    if any(finding.name == "blank" for finding in verdict.findings):
        return False
    if claim.code:
        return handed_in.issuperset(claim.code)
    has_error = any(finding.trace or finding.name == "syntax-error" for finding in verdict.findings)
    return has_error or verdict.status == "could not run"


def _question(claim: Claim) -> str:
    python = f"Python {claim.python}" if claim.python else "an unknown Python"
    numpy = f"NumPy {claim.numpy}" if claim.numpy else "an unknown NumPy"
    return (
        f"It passed the student's own self-check, with {python} and {numpy}, but fails here, "
        f"with Python {platform.python_version()} and NumPy {np.__version__}. Is the code right?"
    )
