"""What staff choose about their LMS: which column gets which marks, and following its roster and its due dates."""

import time
from collections.abc import Collection

from ex8.english import counted
from ex8.errors import Ex8Error
from ex8_staff.actions.enrolling import some_of
from ex8_staff.actions.performing import Author, note_in_history, perform
from ex8_staff.gradebook.term import Term
from ex8_staff.lti import dates, records
from ex8_staff.lti.cells import read_cells
from ex8_staff.lti.marks import send_marks
from ex8_staff.lti.records import EMPTY_IT, KEEP_ITS_MARKS, LmsClass
from ex8_staff.lti.roster import RosterNews, fetch_news
from ex8_staff.model.actions import EX8_ITSELF, Change
from ex8_staff.model.lateness import HOUR, shown_time
from ex8_staff.store import history
from ex8_staff.store.assignments import course_wide_settings
from ex8_staff.store.backups import IS_A_COPY

FOLLOWS_ROSTER = "follows_roster"  # a course-wide setting
LAST_CHECK = "lti_roster_check"  # when the roster was last fetched, and what went wrong
ROSTER_KIND = "lms roster"
FEW_LEAVERS = 3
FEW_LEAVERS_SHARE = 0.1  # more than both at once is likelier a slip in the LMS, or the end of term


def choose_column(term: Term, class_id: str, url: str, gets: str) -> Change:
    """`gets` is an assignment's name, KEEP_ITS_MARKS or EMPTY_IT. The summary says what the LMS will be sent."""
    lms_class = records.known_class(term.course, class_id)
    column = lms_class.columns.get(url)
    if not column:
        raise Ex8Error(f"{lms_class.title} has no such column.")
    if gets not in (*term.names(), KEEP_ITS_MARKS, EMPTY_IT):
        raise Ex8Error("The course has no such assignment. Choose another.")

    outcomes = {KEEP_ITS_MARKS: "no more marks, and keeps those that it has", EMPTY_IT: "no marks"}
    outcome = outcomes.get(gets, f"the marks of {gets}, and no other column does")
    change = Change("lms", f"In {lms_class.title}, {lms_class.name_of(url)} gets {outcome}.")
    if gets == column.gets:
        return change
    change.settings = column.choice(url, gets)
    for other_url, other in lms_class.columns.items():
        if other.assignment == gets:
            change.settings |= other.choice(other_url, EMPTY_IT)
    change.summary += f" {what_is_to_be_sent(term, records.read_classes(term.course, change.settings))}"
    return change


def what_is_to_be_sent(term: Term, classes: dict[str, LmsClass]) -> str:
    """In a sentence."""
    lacking = [cell for cell in read_cells(term, classes) if cell.needs_sending]
    marks = sum(1 for cell in lacking if cell.wanted)
    return f"That sends {counted(marks, 'mark')} to the LMS, and clears {len(lacking) - marks} there."


def resume(term: Term, by: Author) -> str:
    """Let a course that was restored from a backup send marks. Returns what to tell the author."""
    said = "This copy of the course now sends marks to the LMS."
    if records.is_paused(term.course):
        term.course.set(IS_A_COPY, False)
        note_in_history(term, "lms", said, by)
    return said


def follows_roster(term: Term) -> bool:
    return bool(course_wide_settings(term.course).get(FOLLOWS_ROSTER))


def follow_roster(term: Term, vouched_for: Collection[str] = ()) -> Change:
    """Enrol who has joined and withdraw who has left, now and every hour. It calls the LMS."""
    news = fetch_news(term.course, vouched_for)
    _note_check(term)
    change = _roster_change(news)
    if news.left_out:
        change.summary += f" Withdrawn or taken off here, and not brought back: {some_of(news.left_out)}."
    if news.unconfirmed:
        change.summary += f" Another {news.unconfirmed} will be enrolled on opening an assignment as a student."
    if not follows_roster(term):
        change.settings[FOLLOWS_ROSTER] = True
        change.summary += " Its roster is followed from now on."
    return change


def stop_following_roster(term: Term) -> Change:
    """Students are still enrolled as they open an assignment."""
    settings = {FOLLOWS_ROSTER: False} if follows_roster(term) else {}
    return Change("lms", "The LMS's roster is not followed.", settings=settings)


def keep_in_step(term: Term) -> None:
    """What the server does every few seconds."""
    follow_roster_when_due(term)
    follow_due_dates(term)
    send_marks(term)


def follow_roster_when_due(term: Term) -> None:
    """What it would be rash to do unasked is left, and shown on the LMS page."""
    last = term.course.get(LAST_CHECK) or {"at": 0}
    if time.time() < last["at"] + HOUR or records.is_paused(term.course) or not follows_roster(term):
        return
    _note_check(term)
    try:
        news = fetch_news(term.course)
    except Ex8Error as error:
        _note_check(term, str(error))
        return

    untouched = history.students_in_undone(term.course, ROSTER_KIND)
    leavers = set(news.left) - untouched
    if len(leavers) > max(FEW_LEAVERS, FEW_LEAVERS_SHARE * (len(news.listed) + len(leavers))):
        untouched |= leavers
        problem = f"The LMS no longer lists {len(leavers)} students. That is many, so none was withdrawn."
        _note_check(term, f"{problem} Fetch the roster to see who they are.")
    news.enrolments = [enrolment for enrolment in news.enrolments if enrolment.student not in untouched]
    news.joined = [student for student in news.joined if student not in untouched]
    news.left = [student for student in news.left if student not in untouched]
    perform(term, _roster_change(news), Author(EX8_ITSELF))


def follow_due_dates(term: Term) -> None:
    """Record each assignment's due date in the LMS, if that is new. It is the deadline where staff have chosen so."""
    classes = records.read_classes(term.course)
    for book in term.books():
        name = book.assignment.name
        before = book.policy.lms_due
        due = dates.class_date(classes, name)
        if due is None or due == before:
            continue
        zone = book.policy.zone
        when = f"is due at {shown_time(due, zone)}" if due else "has no due date"
        change = Change("lms", f"In the LMS, {name} {when}.", name, {"lms_due": due}, can_be_undone=False)
        for student in book.roster.students.values():
            if before and student.lms_due == before:  # theirs was the class's, and has probably moved with it
                change.enrolments.append(dates.date_for(student.id, name))
        perform(term, change, Author(EX8_ITSELF))


def _roster_change(news: RosterNews) -> Change:
    summary = f"The LMS lists {counted(len(news.listed), 'student')}."
    if news.joined:
        summary += f" Joined: {some_of(news.joined)}."
    if news.left:
        summary += f" Left, and withdrawn with their work kept: {some_of(news.left)}."
    return Change(ROSTER_KIND, summary, enrolments=news.enrolments)


def _note_check(term: Term, problem: str = "") -> None:
    term.course.set(LAST_CHECK, {"at": time.time(), "problem": problem})
