"""The decisions that pages list."""

from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.model.records import Decision

CHANGES_SHOWN = 30


def about_student(book: Gradebook, row: Row) -> list[Decision]:
    """Those on the student's marks, and on whose their work is. The newest comes first."""
    names = {row.student.id}
    for hand_in in row.hand_ins:
        names.add(hand_in.submission.label.name)
    found = []
    for decision in reversed(book.decisions):
        places_their_work = decision.kind == "assign" and decision.name in names
        if places_their_work or decision in row.decisions:
            found.append(decision)
    return found


def latest_changes(book: Gradebook) -> list[Decision]:
    """Those that are on no student's page: settings, and work that went to nobody. The newest comes first."""
    found = []
    for decision in reversed(book.decisions):
        places_with_nobody = decision.kind == "assign" and not decision.value
        if places_with_nobody or decision.kind == "setting":
            found.append(decision)
    return found[:CHANGES_SHOWN]


def standing_extensions(book: Gradebook) -> list[Decision]:
    """Each student's last extension, unless it was withdrawn."""
    last_by_student = {}
    for decision in book.decisions:
        if decision.kind == "extension":
            last_by_student[decision.name] = decision
    return [decision for decision in last_by_student.values() if decision.value]
