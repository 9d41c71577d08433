"""Rows and pages that are kept between changes are those that a fresh start gives, whatever is done in between."""

import random
from contextlib import suppress

import pytest

from ex8.errors import Ex8Error
from ex8_staff.actions import decisions, merging, mistakes, settings, undoing
from ex8_staff.actions.performing import Author, effect_of, perform
from ex8_staff.gradebook.feedback import feedback_on_row
from ex8_staff.gradebook.term import Term
from ex8_staff.lti.dates import note_students_date
from ex8_staff.model.actions import Change
from ex8_staff.model.lateness import DAY
from ex8_staff.reports.pages import feedback_page
from ex8_staff.reports.stamps import pages_on_disk, write_and_stamp
from ex8_staff.store.course import Course
from ex8_staff.store.history import newest_action
from tests.marks.test_mistakes import LONG_AGO, MISTAKES, Marking
from tests.visitors import enrolled

STUDENTS = ["student-01", "student-02", "student-03", "student-04"]
BY = Author("teacher")


def some_change(term, draw):
    book = term.book("ex8")
    student = draw.choice(list(book.roster.students))
    mistake = draw.choice(list(MISTAKES))
    mark = f"{draw.choice(list(MISTAKES[mistake]))}={draw.choice([2, 5, 'auto'])}"
    changes = [
        lambda: mistakes.give_points(book, mistake, [mark], "Nearly.", BY),
        lambda: mistakes.give_points(book, mistake, [mark], "Almost.", BY),
        lambda: mistakes.take_out(book, mistake, [student], is_out=draw.random() < 0.7),
        lambda: decisions.override(book, [student], [mark], [], "Seen.", BY),
        lambda: decisions.accept(book, [student], "Seen.", BY),
        lambda: decisions.extend(book, [student], draw.choice(["2001-09-11 12:00", "2001-09-20 12:00", "none"])),
        lambda: merging.merge(term, student, draw.choice(STUDENTS)),
        lambda: settings.set_deadline(book, "lms", "UTC", draw.choice([10, 25]), 0),
        lambda: Change("lms", "Due.", "ex8", {"lms_due": LONG_AGO + draw.choice([-1, 1]) * DAY}),
        lambda: undoing.undo(term, draw.randint(3, newest_action(term.course) + 3)),
        lambda: undoing.undo(term),
    ]
    return draw.choice(changes)()


def take_a_step(term, draw):
    student = draw.choice(STUDENTS)
    kind = draw.random()
    if kind < 0.2:
        Marking(term.course).send(student, draw.choice(list(MISTAKES)), at=LONG_AGO + draw.randrange(3) * DAY)
    elif kind < 0.3:
        note_students_date(term.book("ex8"), student, LONG_AGO + draw.randrange(3) * DAY)
    elif kind < 0.4:
        effect_of(term, some_change(term, draw))  # shown, and then cancelled
    else:
        change = some_change(term, draw)
        if not (change.undoes and change.undoes.made_by != BY.name):
            perform(term, change, BY)


@pytest.mark.parametrize("seed", range(2))
def test_mistakes_merges_dates_and_undos_leave_no_old_row_or_page(tmp_path, monkeypatch, seed):
    monkeypatch.delenv("EX8_DATABASE_URL", raising=False)
    enrolled(tmp_path / "course", len(STUDENTS))
    draw = random.Random(seed)
    with Course(tmp_path / "course") as course:
        term = Term(course)
        for _ in range(60):
            pages = pages_on_disk(term.book("ex8"))
            with suppress(Ex8Error):
                take_a_step(term, draw)
            write_and_stamp(term.book("ex8"), pages)
            fresh = Term(course).book("ex8")
            for kept, row in zip(term.book("ex8").rows(), fresh.rows(), strict=True):
                assert (kept.student, kept.mark, kept.deadline) == (row.student, row.mark, row.deadline)
                on_disk = (course.folder / "feedback" / f"{row.student.id}.html").read_text(encoding="utf-8")
                assert on_disk == feedback_page(fresh, row, feedback_on_row(fresh, row))
