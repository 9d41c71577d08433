"""How a wrong list, dict, table or text stands to the right one, when it has nearly the same contents."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.values.generic import Difference, Label, items_in, label
from ex8.values.pairing import NAMING_DIGITS
from ex8.values.tables import Table
from ex8.values.whole import as_floats, value_at


class Likeness(NamedTuple):
    name: str
    holds: Callable[[Any, Any], bool]  # of the student's value and the right one, on one case
    words: str  # complete "`counts` ..."
    min_cases: int = 1  # that it must hold on, since it may be chance


def _in_order(value: Any) -> list[Label]:
    """Its items or rows, if their order counts."""
    if isinstance(value, Table):
        items = value.unlabelled_rows() if value.index.only_count() else value.rows()
    else:
        items = items_in(value) or []
    return [label(item, NAMING_DIGITS) for item in items]


def _is_stretch(short: Any, long: Any, stretch: slice) -> bool:
    if type(short) is not type(long):
        return False
    items = _in_order(short)
    return bool(items) and items == _in_order(long)[stretch]


def _repeats(got: Any, right: Any) -> bool:
    items = _in_order(got)
    return len(items) > len(set(items)) and list(dict.fromkeys(items)) == _in_order(right)


def _by_key(value: Any) -> dict[Label, Any]:
    if isinstance(value, Table):
        return {label(row[0]): row[1:] for row in value.rows()}
    return {label(key): inner for key, inner in value.items()}


def _adds_only_zeros(larger: Any, smaller: Any) -> bool:
    """Whether it has the other's entries, and more that are 0 or empty."""
    if not isinstance(larger, (dict, Table)) or type(larger) is not type(smaller):
        return False
    extra = _by_key(larger)
    for key, inner in _by_key(smaller).items():
        if key not in extra or label(extra.pop(key), NAMING_DIGITS) != label(inner, NAMING_DIGITS):
            return False
    return bool(extra) and all(map(_is_nothing, extra.values()))


def _is_nothing(value: Any) -> bool:
    numbers = as_floats(value)
    if numbers is not None:
        return not numbers.any()
    return isinstance(value, (list, set, dict)) and not value


def _agree_as_text(got: Any, right: Any, simplified: Callable[[str], str]) -> bool:
    return isinstance(got, str) and isinstance(right, str) and simplified(got) == simplified(right)


LIKENESSES = [
    Likeness("keeps-zeros", _adds_only_zeros, "has entries that are 0 or empty, which should be left out"),
    Likeness(
        "lacks-zeros", lambda got, right: _adds_only_zeros(right, got), "lacks the entries that should be 0 or empty"
    ),
    Likeness("repeats", _repeats, "has the right items, but some of them more than once"),
    Likeness("reversed", lambda got, right: _is_stretch(got, right, slice(None, None, -1)), "is in reverse order", 2),
    Likeness("no-first", lambda got, right: _is_stretch(got, right, slice(1, None)), "lacks only its first item", 2),
    Likeness("no-last", lambda got, right: _is_stretch(got, right, slice(-1)), "lacks only its last item", 2),
    Likeness(
        "extra-first",
        lambda got, right: _is_stretch(right, got, slice(1, None)),
        "has one item too many, at its start",
        2,
    ),
    Likeness(
        "extra-last", lambda got, right: _is_stretch(right, got, slice(-1)), "has one item too many, at its end", 2
    ),
    Likeness("capitals", lambda got, right: _agree_as_text(got, right, str.casefold), "is wrong only in its capitals"),
    Likeness(
        "spaces",
        lambda got, right: _agree_as_text(got, right, lambda text: "".join(text.split())),
        "is wrong only in its spaces",
    ),
]


def alike(evidence: Evidence, wrong: list[int], output: int, difference: Difference) -> Finding | None:
    """What holds at the place of this difference, on each of the cases that are wrong."""
    pairs = []
    for index in wrong:
        got = value_at(evidence.results[index][output], difference.path)
        right = value_at(evidence.key.cases[index].results[output], difference.path)
        pairs.append((got, right))
    name = evidence.task.outputs[output]
    where = difference.place(name)
    for likeness in LIKENESSES:
        if len(pairs) >= likeness.min_cases and all(likeness.holds(got, right) for got, right in pairs):
            return Finding(f"{likeness.name}-{name}", f"{where} {likeness.words}.", where=where, case=wrong[0])
    return None
