"""The times, statuses and extensions in Moodle's grading worksheet."""

from pathlib import Path

import pytest

from ex8_staff.marks.worksheet import worksheet_timing
from ex8_staff.model.lateness import Deadline, read_time, span_of
from ex8_staff.model.records import WorksheetLine
from tests.support import SOLVED

HEADER = 'Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Last modified (submission)"\n'
DEADLINE = Deadline(span_of("2027-03-15T23:59:59", "Europe/Berlin").latest, "Europe/Berlin", late_per_day=10)


@pytest.fixture
def enrol(run, hand_in, sandbox):
    """Imports a worksheet for one student whose right work is graded, and returns their row."""
    run("deadline", "2027-03-15 23:59", "--zone", "Europe/Berlin", "--late-per-day", 10)
    run("grade", hand_in("moodle.zip", {"Student 01_5_assignsubmission_file/ex8.ipynb": SOLVED}))

    def enrol(status, time):
        line = f'Participant 5,Student 01,student-01@example.edu,"Submitted for grading - {status} -  - ",,20,"{time}"'
        Path("sheet.csv").write_text(HEADER + line)
        return run("roster", "sheet.csv")["student-01@example.edu"]

    return enrol


def test_an_extension_in_moodle_counts_until_a_later_worksheet_drops_it(enrol):
    time, extension = "Tuesday, 16 March 2027, 10:00 AM", "Extension granted until: Friday, 19 March 2027, 11:59 PM"
    assert enrol("10 hours 1 min late", time) == ("90", "graded")
    assert enrol(f"Graded - {extension}", time) == ("100", "graded")
    assert enrol("10 hours 1 min late", time) == ("90", "graded")


def test_work_after_moodles_extension_is_late_from_then(enrol):
    status = "10 hours 1 min late - Extension granted until: Friday, 19 March 2027, 11:59 PM"
    assert enrol(status, "Saturday, 20 March 2027, 10:00 AM") == ("90", "graded")


def test_a_worksheet_in_another_zone_is_a_question_that_a_time_answers(enrol, run):
    assert enrol("3 hours 1 min late", "Monday, 15 March 2027, 8:00 PM") == ("90", "review")
    assert "may be in another time zone" in run.rows["student-01@example.edu"]["note"]
    rows = run("override", "student-01@example.edu", "--handed-in", "2027-03-16 03:00", "--reason", "From Moodle")
    assert rows["student-01@example.edu"] == ("90", "graded")


@pytest.mark.parametrize(
    ("status", "time", "least", "most"),
    [
        ("", "15 March 2027, 11:58 PM", 1, 1),
        ("2 mins 39 secs late", "16 March 2027, 12:01 AM", 0.9, 0.9),
        ("30 secs late", "15 March 2027, 11:59 PM", 1, 1),  # our deadline includes its minute
        ("1 day 2 hours late", "17 March 2027, 2:40 AM", 0.8, 0.8),
        ("", "16 March 2027, 6:00 AM", 0.9, 1),  # downloaded further east
        ("20 hours 1 min late", "17 March 2027, 3:00 AM", 0.8, 0.9),
        ("1 hour 1 min late", "15 March 2027, 7:00 PM", 0.9, 1),  # downloaded further west
        ("2 hours 1 min late", "16 March 2027, 9:00 AM", 0.9, 0.9),  # they disagree, but about nothing that matters
        ("2 hours 1 min late", "10 March 2027, 2:00 AM", 1, 1),  # Moodle's own due date is an earlier one
        ("", "19 March 2027, 2:00 PM", 0.6, 0.6),  # Moodle has none
        ("Extended to 19.3.2027 23:59", "16 March 2027, 6:00 AM", 0.9, 1),  # a site's own wording
    ],
)
def test_the_time_is_checked_against_the_status(status, time, least, most):
    line = WorksheetLine("student-01", "5", read_time(time), f"Submitted for grading - {status} - -")
    timing = worksheet_timing([line], DEADLINE, DEADLINE)
    assert (timing.least, timing.most) == pytest.approx((least, most))
