"""What can be seen in one result of any function: its type or shape, NaN, one fixed value, too few digits."""

from dataclasses import replace

import numpy as np

from ex8.diagnosis.pieces import Piece
from ex8.diagnosis.places import first_difference
from ex8.english import counted
from ex8.judging.compare import close, tests_numbers
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part
from ex8.values.generic import Rules

NEARLY = 1e-3  # of the largest entry
DIGITS_NEEDED = 6
MISSING_VALUES_HINT = (
    "pandas leaves a value missing where a label finds no match, as in `reindex`, `map`, `merge` or arithmetic on two "
    "tables, and where there is nothing to compute it from. Find the step that does so, and decide what belongs there."
)


def malformed(evidence: Evidence, part: Part, output: int) -> Finding | None:
    """The first of these that one result suffers from: not numbers, a wrong shape, NaN, one fixed value, rounding."""
    cases = evidence.cases(part)
    has_custom_test = evidence.key.custom_test(part) is not None
    if has_custom_test and not all(tests_numbers(part, evidence.key.cases[index], output) for index in cases):
        return None
    result = Piece(evidence, cases, output, evidence.task.outputs[output])
    finding = _not_numbers(result) or _wrong_shape(result)
    if finding:
        return finding
    if has_custom_test:
        return _not_finite(result)
    return _not_finite(result) or _fixed_or_rounded(result) or _nearly_right(result)


def odd_numbers(piece: Piece) -> Finding | None:
    """For numbers of the right shape: NaN, one fixed value, too few digits, or entries that are left at 0."""
    return _not_finite(piece) or _fixed_or_rounded(piece) or _nearly_right(piece) or _left_at_zero(piece)


def _not_numbers(result: Piece) -> Finding | None:
    evidence = result.evidence
    bad = [index for index in result.cases if evidence.got[index][result.output] is None]
    if not bad:
        return None
    return first_difference(evidence, result.cases, bad[0], result.output, Rules())


def _wrong_shape(result: Piece) -> Finding | None:
    bad = [index for index in result.cases if result.got(index).shape != result.expected(index).shape]
    if not bad:
        return None
    finding = first_difference(result.evidence, result.cases, result.telling(bad), result.output, Rules())
    if all(result.has_right_numbers(index) for index in result.cases):
        hint = "The numbers themselves are right. Only their arrangement is not the one that is asked for."
    else:
        hint = "Follow the shapes through your calculation, and see which axes each sum removes."
    return replace(finding, name=f"shape-{result.name}", hint=hint)


def _not_finite(result: Piece) -> Finding | None:
    bad = [index for index in result.cases if not np.isfinite(result.got(index)).all()]
    if not bad:
        return None
    cause = f"{result.where} holds NaN (not a number) or infinity."
    hint = "Look for a division by zero, an average of nothing, or a root of a negative number."
    if result.is_in_a_pandas_table(bad[0]) and np.isnan(result.got(bad[0])).any():
        cause = f"{result.where} has missing values (NaN)."
        hint = MISSING_VALUES_HINT
    cause += result.evidence.only_when(bad, result.cases)
    return Finding(f"nan-{result.name}", cause, hint, named=False, case=bad[0])


def _fixed_or_rounded(result: Piece) -> Finding | None:
    wrong = [index for index in result.cases if not close(result.got(index), result.expected(index))]
    if not wrong:
        return None
    got = result.flattened(result.got)
    if got[0] != 0 and (got == got[0]).all() and len(result.cases) > 2:
        cause = f"{result.where} does not depend on the input: it is the same number in every case."
        hint = "Work it out each time; marking uses many inputs."
        return Finding(f"constant-{result.name}", cause, hint, case=wrong[0])

    largest_error = np.abs(got - result.flattened(result.expected)).max()
    for decimals in range(1, 8):
        is_near = largest_error <= 0.501 * 10**-decimals
        if is_near and np.allclose(got, got.round(decimals), rtol=0, atol=1e-12):
            cause = f"{result.where} is rounded to {counted(decimals, 'decimal')}."
            hint = "Round only what you print, never what you return."
            return Finding(f"rounded-{result.name}", cause, hint, case=wrong[0])
    return None


def _nearly_right(piece: Piece) -> Finding | None:
    wrong = piece.wrong()
    if len(wrong) < 2:  # one near miss may be chance
        return None
    shares = []
    for index in wrong:
        error = np.abs(piece.got(index) - piece.expected(index)).max()
        shares.append(error / np.abs(piece.expected(index)).max())
    if max(shares) > NEARLY:
        return None
    digits = min(int(-np.log10(max(shares))), DIGITS_NEEDED - 1)
    cause = f"{piece.where} is right to {digits} digits, and {DIGITS_NEEDED} are needed."
    hint = "Look for a constant that is typed with few digits, or a small number that is added as a guard."
    return Finding(f"nearly-{piece.name}", cause, hint, where=piece.where, case=wrong[0])


def _left_at_zero(piece: Piece) -> Finding | None:
    """Some entries are right, and all the others are exactly 0."""
    wrong = piece.wrong()
    if not wrong or not piece.flattened(piece.got).any():
        return None
    if any(piece.got(index).ndim == 0 or piece.got(index)[piece.errors(index)].any() for index in wrong):
        return None
    if np.isin(piece.flattened(piece.expected), (0, 1)).all():  # among flags, any that is missed is 0
        return None
    which = piece.which_entries()
    if "only" not in which:
        which = ""
    cause = f"Some entries of {piece.where} are 0 and should not be{which}; the others are right."
    hint = "See whether anything is ever stored in those entries."
    return Finding(f"zero-entries-{piece.name}", cause, hint, where=piece.where, case=wrong[0])
