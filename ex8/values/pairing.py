"""Pairs the items of two lists whose order does not count, and names one that has no partner."""

from collections import Counter, deque
from dataclasses import replace
from itertools import islice
from typing import Any

from ex8.values.generic import Label, Rules, as_text, differ, label

ROUGH_DIGITS = 4
NAMING_DIGITS = 6  # an item that agrees with another to this many is not named as the odd one
MAX_TRIED = 200  # partners for one item, so that a long list takes no more than a moment


def sort_key(item: Any) -> tuple[Label, Label]:
    """Roughly first, so that a rounding error in one field seldom decides between items that differ in another."""
    return label(item, ROUGH_DIGITS), label(item)


def places_like(expected: list[Any], items: list[Any], rules: Rules) -> list[int]:
    """For each expected item, the place of its partner in a list of the same length.

    Partners agree within the tolerance. If some item has no such partner, all are paired in sorted order.
    """
    right_ranking = _ranking(expected)
    ranking = _ranking(items)
    in_sorted_order = [expected[place] for place in right_ranking]
    partners = _agreeing_partners(in_sorted_order, items, ranking, rules) or ranking
    by_right_place = dict(zip(right_ranking, partners, strict=True))
    return [by_right_place[place] for place in range(len(expected))]


def _ranking(items: list[Any]) -> list[int]:
    """Their places, in the order in which sorting would put them."""
    return sorted(range(len(items)), key=lambda place: sort_key(items[place]))


def _agreeing_partners(expected: list[Any], items: list[Any], ranking: list[int], rules: Rules) -> list[int]:
    """Sorting alone will not do: (0, "a") comes before (0, "b"), but (1e-17, "a") comes after it."""
    rules = replace(rules, any_order=False)
    unpaired = deque(ranking)
    partners = []
    for right in expected:
        for place in islice(unpaired, MAX_TRIED):
            if not differ(right, items[place], rules):
                break
        else:
            return []
        unpaired.remove(place)
        partners.append(place)
    return partners


def places_of_equals(labels: list[Any], others: list[Any]) -> list[int | None]:
    """For each label, the place of the same one among the others. Repeated labels are paired in turn."""
    places: dict[Label, deque[int]] = {}
    for place, other in enumerate(others):
        places.setdefault(label(other), deque()).append(place)
    partners: list[int | None] = []
    for one in labels:
        left = places.get(label(one))
        partners.append(left.popleft() if left else None)
    return partners


def odd_one_out(expected: list[Any], items: list[Any], noun: str = "") -> str:
    """As in ": it lacks 'a'", of the first that one list has more often than the other."""
    missing = _first_surplus(expected, items)
    extra = _first_surplus(items, expected)
    if missing and extra:
        return f": it has {noun}{extra}, and lacks {noun}{missing}"
    if missing:
        return f": it lacks {noun}{missing}"
    if extra:
        return f": {noun}{extra} is one too many"
    return ""


def _first_surplus(items: list[Any], others: list[Any]) -> str:
    left = Counter(label(other, NAMING_DIGITS) for other in others)
    for item in items:
        found = label(item, NAMING_DIGITS)
        left[found] -= 1
        if left[found] < 0:
            return as_text(item)
    return ""
