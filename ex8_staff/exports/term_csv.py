"""term.csv: a line for each student, a column for each assignment, and the total."""

from collections import defaultdict

from ex8.english import counted, listed, number
from ex8.errors import Ex8Error
from ex8_staff.exports.tally import Exported
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.totals import State, TermRow, term_rows
from ex8_staff.textfiles import csv_bytes

WHY_EMPTY: dict[State, str] = {
    "review": "under review, so no total",
    "unreadable": "no file that could be read, so no total",
    "unassigned": "no work, but some waits to be assigned, so no total",
    "unmatched": "no work under this name, which only a roster can match, so no total",
    "not due": "no work, and not yet due, so no total",
    "missing": "no work, which adds nothing to the total",
}


def term_csv(books: list[Gradebook], section: str = "") -> Exported:
    """A mark that is not settled is left empty, and the remarks list it."""
    rows = term_rows(books)
    if section:
        rows = [row for row in rows if row.is_in(section)]
        if not rows:
            raise Ex8Error(f"The course has no section {section!r}.")

    names = [book.assignment.name for book in books]
    lines = [["student", *map(_header, names), "total"]]
    for row in rows:
        marks = [number(cell.mark) for cell in row.cells.values()]
        lines.append([row.student.id, *marks, number(row.total)])

    remarks = []
    for name in names:
        remarks += _empty_cells(name, rows)
    withdrawn = [row.student.id for row in rows if row.student.withdrawn]
    if withdrawn:
        remarks.append(f"Withdrawn, but listed for their work: {listed(withdrawn)}.")
    totals = [row.total for row in rows if row.total is not None]
    summary = f"{counted(len(rows), 'row')} ({len(totals)} with a total)"
    return Exported("term.csv", csv_bytes(lines), summary, remarks)


def _header(assignment: str) -> str:
    """An assignment's column must not pass for one of the other two."""
    if assignment.casefold() in ("student", "total"):
        return f"{assignment} (assignment)"
    return assignment


def _empty_cells(assignment: str, rows: list[TermRow]) -> list[str]:
    students_by_state = defaultdict(list)
    for row in rows:
        students_by_state[row.cells[assignment].state].append(row.student.id)

    remarks = []
    for state, why in WHY_EMPTY.items():
        students = students_by_state[state]
        if not students:
            continue
        is_everyone = len(students) == len(rows) > 1
        who = "everyone" if is_everyone else listed(students)
        remarks.append(f"Empty in {assignment} ({why}): {who}.")
    return remarks
