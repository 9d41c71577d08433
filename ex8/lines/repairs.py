"""Chooses the lines to show, among those at which an edit works."""

from typing import NamedTuple

from ex8.judging.verdict import Line
from ex8.lines.goals import Goal
from ex8.lines.omissions import INCOMPLETE
from ex8.lines.tracing import Place, Trace


class Repair(NamedTuple):
    """An edit that works, or two together."""

    remarks: dict[Place, str]  # by each line that is edited
    goals: set[Goal]  # those that it meets

    def is_in(self, places: list[Place]) -> bool:
        return any(place in places for place in self.remarks)


def likeliest(repairs: list[Repair], trace: Trace) -> list[Repair]:
    """One edit can often make up for a slip on another line. So those where the values go wrong come first."""
    repairs = [repair for repair in repairs if not _has_a_needless_line(repair, repairs)]
    remarks = {remark for repair in repairs for remark in repair.remarks.values()}
    if len(repairs) == 2 and remarks == {INCOMPLETE}:
        # A step that is missing between two lines may belong to either, unless the solution has one of them.
        return [repair for repair in repairs if not repair.is_in(trace.sound)] or repairs
    for places in (trace.suspects, trace.region if trace.is_bounded else []):
        inside = [repair for repair in repairs if repair.is_in(places)]
        if inside:
            return inside
    return repairs


def _has_a_needless_line(repair: Repair, others: list[Repair]) -> bool:
    """Whether one of the others works with only some of its lines."""
    return any(other.remarks.keys() < repair.remarks.keys() for other in others)


def lines_of_the_smallest(repairs: list[Repair], goal: Goal) -> list[Line]:
    """A repair on one line is likelier than one on three. Among equals there is no telling, so all are shown."""
    fewest = min(len(repair.remarks) for repair in repairs)
    lines = []
    for repair in repairs:
        if len(repair.remarks) == fewest:
            lines += [place.excerpt.quoted(place.line, remark, goal.table) for place, remark in repair.remarks.items()]
    return lines
