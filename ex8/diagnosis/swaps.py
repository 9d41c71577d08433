"""Notices results that are returned in the wrong order."""

from itertools import islice, permutations
from typing import Any

from ex8.judging.compare import objection
from ex8.judging.evidence import Evidence
from ex8.judging.verdict import Finding
from ex8.parts import Part
from ex8.values.generic import numbers_in

MAX_ORDERS = 120  # all those of five results
Order = tuple[int, ...]  # which result stands in each place


def swapped_results(evidence: Evidence, part: Part) -> Finding | None:
    """The finding, if one other order of the results fits every case."""
    task = evidence.task
    cases = evidence.cases(part)
    orders = permutations(range(len(task.outputs)))
    for order in islice(orders, 1, MAX_ORDERS):  # the first is the right order
        if all(_fits(evidence, part, order, index) for index in cases):
            problem = "two results are swapped" if len(order) == 2 else "results are in another order"
            returned = ", ".join(task.outputs[output] for output in order)
            cause = f"The {problem}: {task.name} returns ({returned})."
            return Finding("swapped", cause, "Callers expect them in the order that the notebook gives.", case=cases[0])
    return None


def _fits(evidence: Evidence, part: Part, order: Order, index: int) -> bool:
    got = evidence.results[index]
    put_back = [got[order.index(output)] for output in range(len(order))]
    got_sizes = list(map(_size, put_back))
    right_sizes = list(map(_size, evidence.key.cases[index].results))
    if got_sizes == right_sizes and _sizes_show_the_swap(part, order, right_sizes):
        return True
    return not objection(evidence.key, part, index, put_back)


def _sizes_show_the_swap(part: Part, order: Order, sizes: list[int | None]) -> bool:
    """Results of different sizes in each other's places give a swap away, whatever else is wrong with them."""
    moved = [output for place, output in enumerate(order) if place != output]
    if set(moved).isdisjoint(part.outputs):
        return False
    different_sizes = {sizes[output] for output in moved}
    return len(different_sizes) == len(moved) and None not in different_sizes


def _size(result: Any) -> int | None:
    """A single number counts as 0, to tell it from an array with one entry."""
    value = numbers_in(result)
    if value is None:
        return None
    if value.ndim == 0:
        return 0
    return value.size
