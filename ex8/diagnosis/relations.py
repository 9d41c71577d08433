"""How wrong numbers stand to the right ones: their squares, a multiple that goes with an argument, and the like.

Each holds on every case, and tells the student which step is left out or is one too many.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ex8.diagnosis.pieces import Piece
from ex8.diagnosis.terms import factor
from ex8.judging.compare import close
from ex8.judging.verdict import Finding
from ex8.parts import Array, Inputs
from ex8.values.generic import fields_of
from ex8.values.whole import as_floats, plain

MIN_WRONG = 3  # different right values among the wrong entries, since fewer fit some relation by chance


class Relation(NamedTuple):
    name: str
    holds: Callable[[Array, Array], bool]  # of the student's numbers and the right ones, on one case
    words: str  # complete "`mu` ..."


class Description(NamedTuple):
    name: str
    words: str
    is_named: bool = True  # as a finding is, if it says what the mistake is


def _are_equal(values: Array, axis: int | None) -> bool:
    """Whether they are all the same, or are so along an axis. NaN stands for 0 over 0, which fits any."""
    least = np.fmin.reduce(values, axis)
    most = np.fmax.reduce(values, axis)
    return not np.isinf(values).any() and close(np.nan_to_num(least), np.nan_to_num(most))


RELATIONS = [
    Relation("absolute", lambda got, right: close(got, abs(right)), "is positive where it should be negative"),
    Relation("signs", lambda got, right: close(abs(got), abs(right)), "is right but for some of its signs"),
    Relation("squared", lambda got, right: close(got, right**2), "is the square of what it should be"),
    Relation("logarithm", lambda got, right: close(np.exp(got), right), "is the logarithm of what it should be"),
    Relation("reciprocal", lambda got, right: close(1 / got, right), "is 1 divided by what it should be"),
    Relation("complement", lambda got, right: close(1 - got, right), "is 1 minus what it should be"),
    Relation("floor", lambda got, right: close(got, np.trunc(right)), "has lost what follows the decimal point"),
    Relation("steps", lambda got, right: close(np.cumsum(got), right), "holds the steps, and not their running total"),
    Relation("totals", lambda got, right: close(got, np.cumsum(right)), "is the running total of what it should be"),
    Relation(
        "factors", lambda got, right: close(np.cumprod(got), right), "holds the factors, and not their running product"
    ),
]
# These say less, and need several entries in one case.
LOOSE_RELATIONS = [
    Relation(
        "one-factor",
        lambda got, right: _are_equal(got / right, None),
        "has the right proportions, and is scaled by the wrong amount",
    ),
    Relation(
        "one-offset",
        lambda got, right: _are_equal(got - right, None),
        "is off by the same amount in every entry",
    ),
    Relation(
        "row-factor",
        lambda got, right: got.ndim == 2 and _are_equal(got / right, 1),
        "has the right proportions within each row, and its rows are scaled by the wrong amounts",
    ),
]
PECULIAR: dict[str, Callable[[Array], Array]] = {
    "missing": np.isnan,
    "0": lambda numbers: numbers == 0,
    "negative": lambda numbers: numbers < 0,
}


def related(piece: Piece) -> Finding | None:
    """For finite numbers of the right shape, some of which are wrong."""
    with np.errstate(all="ignore"):
        found = next(_descriptions(piece), None)
    if not found:
        return None
    cause = f"{piece.where} {found.words}."
    return Finding(f"{found.name}-{piece.name}", cause, named=found.is_named, where=piece.where, case=piece.wrong()[0])


def _descriptions(piece: Piece) -> Iterator[Description]:
    """The most telling first."""
    should_be = piece.flattened(lambda index: piece.expected(index)[piece.errors(index)])
    if len(np.unique(should_be)) >= MIN_WRONG:
        for relation in RELATIONS:
            if _holds(relation, piece):
                yield Description(relation.name, relation.words)
        yield from _offset(piece)
    yield from _multiples(piece)
    yield from _peculiar_inputs(piece)
    if any(_has_varied_rows(piece, index) for index in piece.wrong()):
        for relation in LOOSE_RELATIONS:
            if _holds(relation, piece):
                yield Description(relation.name, relation.words, is_named=False)


def _holds(relation: Relation, piece: Piece) -> bool:
    return all(relation.holds(piece.got(index), piece.expected(index)) for index in piece.cases)


def _has_varied_rows(piece: Piece, index: int) -> bool:
    rows = np.atleast_2d(piece.expected(index))
    return any(len(np.unique(row[row != 0])) >= MIN_WRONG for row in rows)


def _offset(piece: Piece) -> Iterator[Description]:
    gaps = piece.flattened(piece.got) - piece.flattened(piece.expected)
    if _are_equal(gaps, None):
        direction = "large" if gaps[0] > 0 else "small"
        yield Description("offset", f"is {factor(abs(gaps[0]))} too {direction} in each case that was tried")


def _multiples(piece: Piece) -> Iterator[Description]:
    """By a quantity that changes from case to case. A fixed factor is for terms.py."""
    by_case = {index: dict(_quantities(piece.evidence.key.cases[index].inputs)) for index in piece.cases}
    for text in by_case[piece.cases[0]]:
        amounts = {index: quantities.get(text, np.nan) for index, quantities in by_case.items()}
        if len({amounts[index] for index in piece.wrong()}) < 2:
            continue
        if all(close(piece.got(index), piece.expected(index) * amounts[index]) for index in piece.cases):
            yield Description("multiplied", f"is `{text}` times what it should be")
        if all(close(piece.got(index) * amounts[index], piece.expected(index)) for index in piece.cases):
            yield Description("divided", f"is what it should be, divided by `{text}`")


def _quantities(inputs: Inputs) -> Iterator[tuple[str, float]]:
    """The numbers, sizes and sums of the arguments, each with the code that gives it."""
    for name, value in inputs.items():
        numbers = as_floats(plain(value))
        if numbers is None:
            continue
        if numbers.ndim == 0:
            yield name, float(numbers)
            continue
        yield f"len({name})", len(numbers)
        yield f"(len({name}) - 1) / len({name})", (len(numbers) - 1) / len(numbers)
        yield f"len({name}) / (len({name}) - 1)", np.divide(len(numbers), len(numbers) - 1)
        if numbers.ndim == 1:
            yield f"sum({name})", numbers.sum()
        else:
            yield f"{name}.shape[1]", numbers.shape[1]


def _peculiar_inputs(piece: Piece) -> Iterator[Description]:
    """An argument or a column with an entry for each of the piece's, which is peculiar just where those are wrong."""
    if all(piece.errors(index).all() for index in piece.wrong()):
        return
    by_case = {index: dict(_columns(piece.evidence.key.cases[index].inputs)) for index in piece.cases}
    for text in by_case[piece.cases[0]]:
        for word, is_peculiar in PECULIAR.items():
            marks = {index: is_peculiar(columns.get(text, np.empty(0))) for index, columns in by_case.items()}
            if all(np.array_equal(marks[index], piece.errors(index)) for index in piece.cases):
                yield Description(f"where-{word}", f"is wrong where `{text}` is {word}, and right elsewhere")


def _columns(inputs: Inputs) -> Iterator[tuple[str, Array]]:
    for name, value in inputs.items():
        whole = plain(value)
        for step, inner in {"": whole, **fields_of(whole)}.items():
            numbers = as_floats(inner)
            if numbers is not None:
                yield name + step, numbers
