"""Rosters as people save them, tokens, and deadlines."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ex8.errors import Ex8Error
from ex8_staff.formats.rosters import read_roster_file
from ex8_staff.model.lateness import UNKNOWN, read_time
from ex8_staff.paths import ROOT
from ex8_staff.store.course import Course
from ex8_staff.store.tables import tokens
from ex8_staff.store.tokens import students_with_tokens
from tests.support import ex8, table


@given(
    names=st.lists(st.text('ab éüñ,;"', max_size=9).map(str.strip), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.sampled_from(["student", " Student ", "STUDENT ID"]),
    above=st.sampled_from([[], [[]], [["Class list, spring"], ["", ""]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_saving_of_a_roster_reads_the_same(
    tmp_path_factory, names, separator, encoding, ending, header, above, quoting
):
    rows = [[name, f"00{number}"] for number, name in enumerate(names)]
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending, quoting=quoting).writerows(
        [*above, ["Name", header], *rows, [], ["", ""]]
    )
    (path := tmp_path_factory.mktemp("roster") / "roster.csv").write_bytes(text.getvalue().encode(encoding))
    assert [[person.name, person.id] for person in read_roster_file(path).people] == rows


def test_utf_8_is_read_as_utf_8_however_odd_its_text(tmp_path):
    text = (ROOT / "examples/moodle.csv").read_text().replace("Student 01", name := "耗雷传累" * 12)
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    assert read_roster_file(tmp_path / "roster.csv").people[0].name == name


def test_canvas_and_moodle_exports_are_rosters():
    canvas, moodle = (read_roster_file(ROOT / "examples" / name).people for name in ("canvas.csv", "moodle.csv"))
    assert [(p.id, p.canvas_id) for p in canvas[:2]] == [("student-01", "101"), ("student-02", "102")]
    assert (moodle[0].id, moodle[0].moodle_id) == ("student-01@example.edu", "501")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"pupil\na\n", "no header row"),
        (b"student\n", "lists no students"),
        (b"student,name\na,A\nA,B\n", "line 3: A is also on line 2"),
        (b"student,name\n,A\n", "line 2: the student's id is empty"),
        (b"student\nlast, first\n", "line 2: more cells"),
        (b"student\n1.23E+11\n", "has rounded the id"),
        (b"student,Student\na,b\n", "more than one column"),
        (b"PK\x03\x04", "save it as CSV"),
    ],
)
def test_a_doubtful_roster_is_refused_with_the_cause(content, message, tmp_path):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(Ex8Error, match=message):
        read_roster_file(tmp_path / "roster.csv")


def test_tokens_are_kept_reissued_and_stored_only_as_hashes(folder, tmp_path):
    def enrol(*names):
        (tmp_path / "roster.csv").write_text("\n".join(["student", *names]))
        ex8("roster", tmp_path / "roster.csv", "--course", folder)
        return {student: row["token"] for student, row in table(folder / "tokens.csv").items()}

    first = enrol("s-01", "=s-02")
    second = enrol("S-01", "s-03")
    assert first.items() < second.items() and len(set(second.values())) == 3 and "'=s-02" in second
    ex8("token", "s-01", "--course", folder)
    third = enrol("s-03")
    assert {student for student in third if third[student] != second[student]} == {"s-01"}
    with Course(folder) as course:
        assert students_with_tokens(course, [first["s-01"], third["s-01"]]) == [None, "s-01"]
        assert third["s-01"] not in str(course.read(tokens.select()))
    assert (folder / "tokens.csv").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["2027-03-15 23:59", "--zone", "america/new york"], "is 2027-03-15 23:59:59 America/New_York"),
        (["2027-03-15", "--zone", "UTC"], "is 2027-03-15 23:59:59 UTC"),
        (["2027-03-15T12:00+02:00"], "is 2027-03-15 10:00:00 UTC"),
        (["2027-03-15 11:59 PM", "--zone", "UTC"], "is 2027-03-15 23:59:59 UTC"),
        (["2027-03-15 5pm", "--zone", "UTC"], "is 2027-03-15 17:00:00 UTC"),
        (["2027-03-31 24:00", "--zone", "UTC"], "is 2027-04-01 00:00:00 UTC"),
        (["March 15, 2027", "--zone", "UTC"], "is 2027-03-15 23:59:59 UTC"),
        (["Monday, 15 March 2027, 9:30 a.m.", "--zone", "UTC"], "is 2027-03-15 09:30:00 UTC"),
        (["2027-03-15 12:00 UTC+2"], "is 2027-03-15 10:00:00 UTC"),
        (["2027-03-15T12:00Z"], "is 2027-03-15 12:00:00 UTC"),
        *(([odd, "--zone", "UTC"], "Error: Write") for odd in ("2027-03-15 1200", "2027-03-15 24:30", "March 2027")),
        (["2027-03-15 13:00 AM", "--zone", "UTC"], "Error: Write"),
        (["2027-03-15 12:00"], "Error: Say which time zone"),
        (["03/04/2027", "--zone", "UTC"], "Error: Write '03/04/2027' year first"),
        (["2027-10-31 02:30", "--zone", "Europe/Berlin"], "Error: The clocks change"),
        (["2027-03-15", "--zone", "Mars"], "Error: 'Mars' is not a time zone"),
    ],
)
def test_deadlines_are_never_guessed(arguments, said, tmp_path):
    with Course(tmp_path, create=True):
        assert said in ex8("deadline", *arguments, "--course", tmp_path, succeeds=not said.startswith("Error"))


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Monday, 1 March 2027, 12:05 AM", "2027-03-01T00:05:00"),
        ("2027-03-04 10:00:00.5 UTC", "2027-03-04T10:00:00.500000+00:00"),
        ("15/03/2027 23:58", "2027-03-15T23:58:00"),
        *((text, UNKNOWN) for text in ("03/04/2027 10:00", "1 March, 10:00", "1 March 2027", "2027-03-04 10:00 XYZ")),
        ("Montag, 1. März 2027, 10:00", UNKNOWN),
    ],
)
def test_a_systems_times_are_read_or_unknown_and_never_guessed(text, time):
    assert read_time(text) == time


def test_lists_from_different_systems_meet_in_one_student(tmp_path):
    for name in ("roster", "canvas", "moodle", "blackboard", "brightspace"):
        said = ex8("roster", ROOT / f"examples/{name}.csv", "--course", tmp_path)
        assert ("9 new" if name == "roster" else "0 new") in said


def test_an_offset_does_not_become_the_zone_of_later_times(tmp_path):
    with Course(tmp_path, create=True):
        ex8("deadline", "2027-03-15T12:00-08:00", "--course", tmp_path)
        assert "Say which time zone" in ex8("deadline", "2027-03-16 12:00", "--course", tmp_path, succeeds=False)
