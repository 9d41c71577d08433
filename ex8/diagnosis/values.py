"""Explains results that have the wrong values, one piece at a time."""

from collections.abc import Callable
from dataclasses import replace

from ex8.diagnosis.pieces import Piece
from ex8.diagnosis.symptoms import STUB_CAUSE, STUB_HINT, malformed
from ex8.diagnosis.terms import explain_by_terms
from ex8.judging.compare import close, objection
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part


def explain(evidence: Evidence, part: Part) -> list[Finding]:
    """What an exercise's own `explain` hook takes the place of."""
    pieces = [Piece(evidence, evidence.cases(part), output, evidence.task.outputs[output]) for output in part.outputs]
    if not evidence.key.own_test(part):
        return [finding for piece in pieces for finding in explain_result(part, piece)]
    # With several right answers, a difference from the solution's says nothing.
    first = evidence.wrong(part)[0]
    if symptoms := [finding for piece in pieces if (finding := malformed(evidence, part, piece.output))]:
        return symptoms
    for mistake in evidence.key.mistakes:
        if all(piece.matches(evidence.key.outputs_of(mistake)) for piece in pieces):
            return [mistake.finding(pieces[0].where, first)]
    cause = objection(evidence.key, part, first, evidence.got[first])
    return [
        Finding(
            f"refused: {cause}",
            cause + evidence.only_when(evidence.wrong(part), pieces[0].cases),
            case=first,
            named=False,
        )
    ]


def explain_piece(piece: Piece) -> list[Finding]:
    if not (wrong := piece.wrong()):
        return []
    if found := known_mistake(piece, wrong[0]):
        return found
    if all(close(got, 0 * got) for got in map(piece.got, piece.cases)):
        if piece.evidence.only_zeros(piece.output, piece.table):
            cause = STUB_CAUSE.format(piece.evidence.task.name)
            return [Finding("blank", cause, STUB_HINT, where=piece.table or piece.name, case=wrong[0])]
        if vanished := piece.vanished():
            return [vanished]
    if tables := piece.tables():
        return [finding for table in tables for finding in explain_piece(table)]
    return explain_by_terms(piece) or [piece.located()]


def explain_result(
    part: Part, whole: Piece, explain: Callable[[Piece], list[Finding]] = explain_piece
) -> list[Finding]:
    """Nothing if the result is right. `explain` is asked only about finite numbers of the right shape."""
    evidence, output = whole.evidence, whole.output
    wrong = [i for i in whole.cases if not close(evidence.got[i][output], evidence.key.cases[i].expected[output])]
    if not wrong:
        return []
    if symptom := malformed(evidence, part, output):
        is_numeric = all(evidence.got[index][output] is not None for index in whole.cases)
        return (known_mistake(whole, whole.telling(wrong)) if is_numeric else []) or [symptom]
    vague = Finding(f"located-{whole.name}", f"{Piece.is_wrong}.", where=whole.where, case=wrong[0], named=False)
    return explain(whole) or [vague]


def known_mistake(piece: Piece, case: int) -> list[Finding]:
    key = piece.evidence.key
    for mistake in key.mistakes:
        if piece.matches(key.outputs_of(mistake)):
            finding = mistake.finding(piece.where, case)
            # With one table done, the other is an oversight, not work still to come.
            return [replace(finding, status="wrong", case=case) if piece.table else finding]
    return []
