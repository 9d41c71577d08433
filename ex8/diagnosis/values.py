"""Explains results that have the wrong values, one piece at a time.

The most telling cause is tried first: a known mistake that gives the very same numbers, then work left as the stub has
it, then a term that is missing or scaled. If none fits, the finding only says where the numbers are off. An exercise's
`explain` hook can build on these functions, with pieces that it cuts itself.
"""

from collections.abc import Callable

from ex8.diagnosis.pieces import Piece
from ex8.diagnosis.symptoms import STUB_CAUSE, STUB_HINT, malformed
from ex8.diagnosis.terms import explain_by_terms
from ex8.judging.compare import close, objection
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """Explain each result that a part marks. An exercise's `explain` hook takes the place of this."""
    cases = evidence.cases(part)
    results = [Piece(evidence, cases, output, evidence.task.outputs[output]) for output in part.outputs]
    if evidence.key.custom_test(part):
        return _explain_refusal(evidence, part, results)
    findings = []
    for result in results:
        findings += explain_result(part, result)
    return findings


def explain_piece(piece: Piece) -> list[Finding]:
    """Explain finite numbers of the right shape. It gives nothing if the piece is right."""
    wrong = piece.wrong()
    if not wrong:
        return []
    findings = known_mistake(piece, wrong[0]) or _explain_zeros(piece, wrong[0])
    if findings:
        return findings
    tables = piece.tables()
    if not tables:
        return explain_by_terms(piece) or [piece.located()]
    for table in tables:
        findings += explain_piece(table)
    return findings


def explain_result(
    part: Part, whole: Piece, explain: Callable[[Piece], list[Finding]] = explain_piece
) -> list[Finding]:
    """Explain one result, or give nothing if it is right.

    `explain` is asked only about finite numbers of the right shape.
    """
    evidence = whole.evidence
    wrong = []
    is_numeric = True
    for index in whole.cases:
        got = evidence.got[index][whole.output]
        if got is None:
            is_numeric = False
        if not close(got, evidence.key.cases[index].expected[whole.output]):
            wrong.append(index)
    if not wrong:
        return []

    symptom = malformed(evidence, part, whole.output)
    if symptom and is_numeric:  # a known mistake may be the cause of a wrong shape, or of NaN
        return known_mistake(whole, whole.telling(wrong)) or [symptom]
    if symptom:
        return [symptom]
    vague = Finding(f"located-{whole.name}", f"{Piece.is_wrong}.", where=whole.where, case=wrong[0], named=False)
    return explain(whole) or [vague]


def known_mistake(piece: Piece, case: int) -> list[Finding]:
    """The finding of the first known mistake that gives the student's numbers, with `case` as its example."""
    key = piece.evidence.key
    for mistake in key.mistakes:
        if piece.matches(key.outputs_of(mistake)):
            finding = mistake.finding(piece.where, case)
            if piece.table:  # with one table done, the other is an oversight, not work still to come
                finding.status = "wrong"
                finding.case = case
            return [finding]
    return []


def _explain_zeros(piece: Piece, case: int) -> list[Finding]:
    """For a piece that is 0 on all its cases."""
    for index in piece.cases:
        got = piece.got(index)
        if not close(got, 0 * got):
            return []
    if piece.evidence.only_zeros(piece.output, piece.table):
        cause = STUB_CAUSE.format(piece.evidence.task.name)
        return [Finding("blank", cause, STUB_HINT, where=piece.table or piece.name, case=case)]
    vanished = piece.vanished()
    return [vanished] if vanished else []


def _explain_refusal(evidence: Evidence, part: Part, results: list[Piece]) -> list[Finding]:
    """For a part with a custom test. It has several right answers, so a difference from the solution says nothing."""
    symptoms = []
    for result in results:
        symptom = malformed(evidence, part, result.output)
        if symptom:
            symptoms.append(symptom)
    if symptoms:
        return symptoms

    wrong = evidence.wrong(part)
    first = wrong[0]
    for mistake in evidence.key.mistakes:
        outputs = evidence.key.outputs_of(mistake)
        if all(result.matches(outputs) for result in results):
            return [mistake.finding(results[0].where, first)]

    reason = objection(evidence.key, part, first, evidence.got[first])
    cause = reason + evidence.only_when(wrong, evidence.cases(part))
    return [Finding(f"refused: {reason}", cause, case=first, named=False)]
