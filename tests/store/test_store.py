"""The database's schema, and courses that earlier releases wrote."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import asdict
from types import SimpleNamespace

import psutil
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ex8.calling.attempt import attempt
from ex8.judge import judge
from ex8.judging.keyfile import from_text
from ex8_staff.lti.platforms import platform_of
from ex8_staff.lti.records import read_classes
from ex8_staff.store import tables
from ex8_staff.store.accounts import is_password
from ex8_staff.store.course import Course
from ex8_staff.store.history import read_actions
from ex8_staff.store.results import read_verdicts
from ex8_staff.store.submissions import read_work
from ex8_staff.store.tokens import students_with_tokens
from ex8_staff.textfiles import hashed
from tests.courses import decisions_in, files_in, results_in, sent_in
from tests.released import STORED, restore, stored_rows
from tests.support import COST, causes, define, edited, ex8, failed, outcomes, save, table

OLD_TOKEN = "ex8_6d6abf854ad3df767487a9331480d932"  # of student-01 in that simulated course
IN_SCHEMA_0002 = ["0002-canvas", "0002-moodle", "0002-sections", "0002-server", "0002-own"]
BEYOND_DOUBT = {
    "0001": ["student-01", "student-03", "student-07", "student-11"],
    "0002-canvas": ["student-01", "student-02", "student-03", "student-05", "student-06", "student-12", "student-14"],
    "0002-moodle": ["student-05@example.edu", "student-06@example.edu"],
    "0002-sections": ["mon/student-01", "mon/student-04", "fri/student-03", "fri/student-04"],
    "0002-server": ["student-04", "student-05", "student-06", "student-07"],
    "0002-own": ["student-01", "student-02"],
}


@pytest.fixture(autouse=True)
def away_from_our_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_has_the_declared_schema(course):
    with course.engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == tables.VERSION
        assert compare_metadata(context, tables.metadata) == []


def test_a_course_in_schema_0001_opens_whole_and_no_settled_mark_changes_silently(folder, sandbox, tmp_path):
    """The dump and its grades.csv were written by the release that had that schema."""
    restore("0001", folder)
    assert "up to date" in ex8("grade", "--again", "--course", folder)
    before, now = table(STORED / "0001.csv"), table(folder / "grades.csv")
    differs = {"late_101": "how late", "student-02": "An earlier file", "student-05": "after the override"}
    assert before.keys() == now.keys()
    for student, row in now.items():
        if student in differs:
            assert row["status"] == "review" and differs[student] in row["note"]
        else:
            assert row | {"note": ""} == before[student] | {"note": ""}
    page = (folder / "feedback/student-01.html").read_text(encoding="utf-8")
    assert "Regularisation is missing" in page and "lambda_ = 0" in page
    with Course(folder) as course:
        assert students_with_tokens(course, [OLD_TOKEN]) == ["student-01"] and len(sent_in(course)) == 6
        assert_has_the_declared_schema(course)

    ex8("deadline", "none", "--course", folder)
    ex8("override", "student-02", "--reason", "It should", "--course", folder)
    ex8("grade", save(tmp_path / "student-01.ipynb"), "--course", folder)
    rows = outcomes(table(folder / "grades.csv"))
    assert {rows[student] for student in ("late_101", "student-01", "student-02", "student-08")} == {("100", "graded")}


def assert_no_settled_mark_changed_silently(before, folder):
    now = table(folder / "grades.csv")
    assert before.keys() == now.keys()
    for student, row in now.items():
        if before[student]["status"] == "graded":
            is_the_same = row["status"] == "graded" and row["total"] == before[student]["total"]
            is_asked = row["status"] == "review" and row["note"]
            assert is_the_same or is_asked, f"It was {before[student]}, and is {row}."


@pytest.mark.parametrize("name", ["0001", *IN_SCHEMA_0002])
def test_no_settled_mark_of_a_released_course_changes_silently(name, folder, sandbox):
    restore(name, folder)
    before = table(folder / "grades.csv")
    ex8("export", "--to", "csv", "--course", folder)
    assert_no_settled_mark_changed_silently(before, folder)
    ex8("grade", "--course", folder)
    assert_no_settled_mark_changed_silently(before, folder)

    # Sending everyone to review would satisfy that too.
    now = outcomes(table(folder / "grades.csv"))
    assert {now[student][1] for student in BEYOND_DOUBT[name]} == {"graded"}


@pytest.mark.parametrize("name", IN_SCHEMA_0002)
def test_a_released_course_keeps_its_work(name, folder):
    restore(name, folder)
    with Course(folder) as course:
        assert_has_the_declared_schema(course)
        submissions = [*files_in(course), *sent_in(course)]
        labels = {submission.id: asdict(submission.label) for submission in submissions}
        for old in stored_rows(name, "submissions"):
            for detail in ("name", "route", "lms_id", "person", "handed_in"):
                assert labels[old["id"]][detail] == old[detail]
        for old in stored_rows(name, "works"):
            assert_holds(asdict(read_work(course, old["submission"])), json.loads(old["work"]))


@pytest.mark.parametrize("name", IN_SCHEMA_0002)
def test_a_released_course_keeps_its_results(name, folder):
    restore(name, folder)
    with Course(folder) as course:
        kept = {outcome.id: outcome for each in results_in(course).values() for outcome in each}
        verdicts = read_verdicts(course, kept)
    for old in stored_rows(name, "results"):
        outcome = kept[old["id"]]
        assert {str(part): status for part, status in outcome.statuses.items()} == json.loads(old["statuses"])
        assert outcome.answers == json.loads(old["answers"])
        assert_holds([asdict(verdict) for verdict in verdicts[old["id"]]], json.loads(old["verdicts"]))


@pytest.mark.parametrize("name", IN_SCHEMA_0002)
def test_a_released_course_keeps_its_decisions(name, folder):
    restore(name, folder)
    with Course(folder) as course:
        kept = {decision.id: asdict(decision) for decision in decisions_in(course)}
        summaries = [action.summary for action in read_actions(course)]
    for old in stored_rows(name, "decisions"):
        if old["kind"] == "setting":  # these were lines of history, and decided nothing
            assert old["reason"] in summaries
            continue
        for detail in ("name", "kind", "reason", "made_by"):
            assert kept[old["id"]][detail] == old[detail]
        assert_holds(kept[old["id"]]["value"], json.loads(str(old["value"])))
        assert_holds(kept[old["id"]]["seen"], json.loads(old["seen"]))


def assert_holds(now, old):
    """The old JSON value is all there. Records may have gained fields."""
    if isinstance(old, dict):
        for name, value in old.items():
            assert_holds(now[name], value)
    elif isinstance(old, list):
        for new_item, old_item in zip(now, old, strict=True):
            assert_holds(new_item, old_item)
    else:
        assert now == old


@pytest.mark.parametrize("name", IN_SCHEMA_0002[:-1])
def test_the_tokens_of_a_released_course_still_work(name, folder):
    restore(name, folder)
    tokens = {student: row["token"] for student, row in table(folder / "tokens.csv").items()}
    with Course(folder) as course:
        assert students_with_tokens(course, list(tokens.values())) == list(tokens)


def test_a_released_course_keeps_its_accounts_and_its_lms(folder):
    restore("0002-server", folder)
    passwords = json.loads((STORED / "0002-server/passwords.json").read_text())
    with Course(folder) as course:
        assert is_password(course, "instructor", passwords["instructor"])
        assert is_password(course, "assistant", passwords["assistant"])
        assert not is_password(course, "assistant", passwords["instructor"])
        assert platform_of(course).issuer == "https://lms.invalid"
        assert course.get("lti_key") == "a private key was here"
        assert read_classes(course)["class-1"].is_approved
        assert [(user.id, user.student) for user in course.read(tables.lti_users.select())] == [
            ("user-7", "student-07")
        ]


GRADIENT = "def computeGradient(X, y, theta):\n    return (X @ theta - y) @ X / len(y)"
LAST_LONGEST = "def longestRow(X):\n    return np.argsort((X**2).sum(axis=1), kind='stable')[-1]"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (COST, ""),
        (GRADIENT, ""),
        (LAST_LONGEST, ""),
        (edited(COST, " / 2 /", " /"), "lacks its factor 1/2"),
        (edited(COST, "(X @ theta - y) ** 2", "abs(X @ theta - y)"), "not squared"),
        (edited(GRADIENT, " / len(y)", ""), "never divided by m"),
        ("def longestRow(X):\n    return len(X)", "not the number of a row"),
    ],
)
def test_a_released_key_still_judges(code, cause):
    keys = from_text((STORED / "0002-own/week3/ex8_key.json").read_bytes()).keys
    namespace = define(code)
    [key] = [key for name, key in keys.items() if name in namespace]
    run = attempt(namespace[key.task.name], key.task, key.inputs, 10, key.order)
    verdicts = judge(key, run, key.task.parts, {1: 40, 2: 60, 3: 10})
    assert bool(failed(verdicts)) == bool(cause)
    assert cause in " ".join(causes(verdicts))


def test_a_released_definition_still_grades_with_its_hooks(folder, sandbox, tmp_path):
    restore("0002-own", folder)
    cells = ["import numpy as np", COST, edited(GRADIENT, " / len(y)", ""), LAST_LONGEST]
    ex8("grade", save(tmp_path / "class/student-04.ipynb", cells).parent, "--course", folder)
    row = table(folder / "grades.csv")["student-04"]
    assert (row["part1"], row["part2"], row["part3"]) == ("40", "0", "10")
    page = (folder / "feedback/student-04.html").read_text(encoding="utf-8")
    assert "never divided by m" in page and "Try one feature first" in page and "slopes" in page


def test_a_course_that_cannot_be_opened_is_left_alone(tmp_path):
    assert "There is no course" in ex8("export", "--to", "csv", "--course", tmp_path, succeeds=False)
    with Course(tmp_path, create=True) as course, course.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer ex8" in ex8("export", "--to", "csv", "--course", tmp_path, succeeds=False)
    (tmp_path / "course.db").write_text("not a database, but somebody's file")
    assert "Cannot use the database" in ex8("export", "--to", "csv", "--course", tmp_path, succeeds=False)
    assert (tmp_path / "course.db").read_text() == "not a database, but somebody's file"


def test_a_course_remembers_its_database(folder, monkeypatch):
    with Course(folder, create=True) as course:
        seed = course.get("seed")
    monkeypatch.delenv("EX8_DATABASE_URL", raising=False)
    with Course(folder) as course:
        assert course.get("seed") == seed
    assert all(path.stat().st_mode & 0o077 == 0 for path in (folder, *folder.iterdir()))


def test_on_a_network_drive_a_course_keeps_to_one_computer_and_shares_no_memory(tmp_path, monkeypatch):
    (roster := tmp_path / "roster.csv").write_text("student\nétudiant-01\n", encoding="utf-8")
    ex8("roster", roster, "--course", folder := tmp_path / "course")
    drives = [*psutil.disk_partitions(all=True), SimpleNamespace(mountpoint=str(tmp_path), fstype="nfs4", opts="rw")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: drives)
    with Course(folder) as course:
        assert course.settings() and not list(folder.glob("course.db-*"))
    monkeypatch.setattr("platform.node", lambda: "another")
    assert "shared drive" in ex8("export", "--to", "csv", "--course", folder, succeeds=False)
    (folder / "computer").unlink()
    ex8("export", "--to", "csv", "--course", folder)
    assert (folder / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")


def test_a_synced_folder_keeps_to_one_computer_too(tmp_path):
    with Course(folder := tmp_path / "OneDrive - University" / "course", create=True):
        assert (folder / "computer").exists()


def test_the_password_of_a_released_course_is_that_of_its_first_account(tmp_path):
    stored = (STORED / "0001.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(tmp_path / "course.db")) as database:
        database.executescript(re.sub(r"(?<='password_hash','\")\w+", hashed("the old one"), stored))
    with Course(tmp_path) as course:
        assert is_password(course, "instructor", "the old one") and not is_password(course, "instructor", "other")
