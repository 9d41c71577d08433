"""The numbers in the class report."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean, median

from ex8.parts import PartId
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.mistakes import class_mistakes, count_ungrouped
from ex8_staff.marks.rows import Row
from ex8_staff.model.lateness import Deadline
from ex8_staff.reports.mistakes import DescribedMistake, described


@dataclass
class ClassFigures:
    titles: dict[PartId, str]  # of the parts that have points
    full_marks: float
    deadline: Deadline | None
    statuses: Counter[str]
    marked: int  # how many rows have a total. The figures below are about those.
    mean: float | None
    median: float | None
    histogram: dict[int, int]  # how many reach each tenth of full marks, by its percentage
    passes: Counter[PartId]
    mistakes: list[DescribedMistake]  # among all the rows
    ungrouped: int  # students whose wrong work an earlier release graded


def class_figures(book: Gradebook, rows: list[Row]) -> ClassFigures:
    exercise = book.policy.folder.exercise
    full_marks = sum(book.policy.points.values())
    totals = []
    passes: Counter[PartId] = Counter()
    for row in rows:
        if row.mark.total is None:
            continue
        totals.append(row.mark.total)
        for part, points in row.mark.points.items():
            if points == book.policy.points[part] or _is_right(row, part):
                passes[part] += 1
    return ClassFigures(
        titles={part: exercise.marked[part].title for part in book.policy.points},
        full_marks=full_marks,
        deadline=book.policy.deadline,
        statuses=Counter(row.mark.status for row in rows),
        marked=len(totals),
        mean=round(fmean(totals), 1) if totals else None,
        median=median(totals) if totals else None,
        histogram=_histogram(totals, full_marks),
        passes=passes,
        mistakes=described(book, class_mistakes(book, rows)),
        ungrouped=count_ungrouped(rows),
    )


def _is_right(row: Row, part: PartId) -> bool:
    """By the grader's word, which a late penalty leaves standing and an override does not."""
    if isinstance(part, str) or part not in row.mark.shown or part in row.mark.overridden:
        return False
    return row.mark.shown[part].status(part) == "passed"


def _histogram(totals: list[float], full_marks: float) -> dict[int, int]:
    counts = dict.fromkeys(range(0, 101, 10), 0)
    for total in totals:
        tenths = int(round(10 * total / full_marks, 6))  # rounded, or 6.9999999 would fall a bar short
        counts[min(100, 10 * tenths)] += 1
    return counts
