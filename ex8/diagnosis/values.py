"""Explains results that have the wrong values, one piece at a time.

The most telling cause is tried first: a known mistake that gives the very same numbers, then work left as the stub has
it, then a term that is missing or scaled. If none fits, the finding only says where the numbers are off. An exercise's
`explain` hook can build on these functions, with pieces that it cuts itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ex8.diagnosis.contents import alike
from ex8.diagnosis.oddities import malformed, odd_numbers
from ex8.diagnosis.pieces import Piece
from ex8.diagnosis.places import first_difference, most_telling
from ex8.diagnosis.relations import related
from ex8.diagnosis.symptoms import STUB_CAUSE, STUB_HINT
from ex8.diagnosis.terms import explain_by_terms
from ex8.judging.compare import close, matches, objection, rules_for
from ex8.judging.evidence import Evidence
from ex8.judging.key import Mistake
from ex8.judging.verdict import Finding
from ex8.parts import Part
from ex8.values.generic import Difference, Stage, differ

MIN_CASES = 2  # on one case, any wrong number is some factor times the right one


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """Explain each result that a part marks. An exercise's `explain` hook takes the place of this."""
    if evidence.key.custom_test(part):
        return _explain_refusal(evidence, part)
    findings = []
    for output in part.outputs:
        findings += _explain_output(evidence, part, output)
    return findings


def _explain_output(evidence: Evidence, part: Part, output: int) -> list[Finding]:
    """One result of any type. It gives nothing if that is right."""
    cases = evidence.cases(part)
    wrong = []
    for index in cases:
        if not matches(evidence.results[index][output], part, evidence.key.cases[index], output):
            wrong.append(index)
    if not wrong:
        return []
    name = evidence.task.outputs[output]
    mistake = _mistake_that_gives(evidence, part, [output])
    if mistake:
        return [mistake.finding(f"`{name}`", wrong[0])]

    rules = rules_for(part, evidence.key.cases[wrong[0]])
    index, difference = most_telling(evidence, wrong, output, rules)
    plainly = first_difference(evidence, cases, index, output, rules)
    piece = _numbers_at(evidence, part, output, difference)
    if not piece:
        return [alike(evidence, wrong, output, difference) or plainly]
    symptom = odd_numbers(piece)
    findings = [symptom] if symptom else explain_piece(piece)
    says_nothing_more = not findings or findings == [piece.located()]
    if says_nothing_more:
        return [related(piece) or plainly]
    return findings


def _numbers_at(evidence: Evidence, part: Part, output: int, difference: Difference) -> Piece | None:
    """The piece in which the difference lies, if it is finite numbers that are wrong only in their values."""
    if difference.stage != Stage.VALUE or part.any_order or part.tolerance or part.within:
        return None
    where = difference.place(evidence.task.outputs[output])
    piece = Piece(evidence, evidence.cases(part), output, where, path=difference.path)
    cases = [index for index in piece.cases if piece.expected(index).size]
    for index in cases:
        if piece.got(index).shape != piece.expected(index).shape or not np.isfinite(piece.expected(index)).all():
            return None
    if len(cases) < MIN_CASES:
        return None
    return replace(piece, cases=cases)


def _mistake_that_gives(evidence: Evidence, part: Part, outputs: Sequence[int]) -> Mistake | None:
    """The first known one that has the student's results on every case."""
    for mistake in evidence.key.mistakes:
        if not mistake.gives_facts and all(_gives(evidence, part, mistake, output) for output in outputs):
            return mistake
    return None


def _gives(evidence: Evidence, part: Part, mistake: Mistake, output: int) -> bool:
    results_on = evidence.key.outputs_of(mistake)
    for index in evidence.cases(part):
        rules = rules_for(part, evidence.key.cases[index])
        if differ(results_on(index)[output], evidence.results[index][output], rules):
            return False
    return True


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
    if piece.path:
        cause = "{where} is 0 in every case."
        return [Finding(f"zeros-{piece.name}", cause, where=piece.where, case=case)]
    if piece.evidence.only_zeros(piece.output, piece.table):
        cause = STUB_CAUSE.format(piece.evidence.task.name)
        return [Finding("blank", cause, STUB_HINT, where=piece.table or piece.name, case=case)]
    vanished = piece.vanished()
    return [vanished] if vanished else []


def _explain_refusal(evidence: Evidence, part: Part) -> list[Finding]:
    """For a part with a custom test. It has several right answers, so a difference from the solution says nothing."""
    symptoms = []
    for output in part.outputs:
        symptom = malformed(evidence, part, output)
        if symptom:
            symptoms.append(symptom)
    if symptoms:
        return symptoms

    wrong = evidence.wrong(part)
    first = wrong[0]
    mistake = _mistake_that_gives(evidence, part, part.outputs)
    if mistake:
        return [mistake.finding(evidence.task.outputs[part.outputs[0]], first)]

    reason = objection(evidence.key, part, first, evidence.results[first])
    cause = reason + evidence.only_when(wrong, evidence.cases(part))
    return [Finding(f"refused: {reason}", cause, case=first, named=False)]
