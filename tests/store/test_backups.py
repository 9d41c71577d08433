"""A backup is the whole course at one moment, and opens as a course."""

import os
import secrets
import shutil
import threading
import zipfile
from contextlib import contextmanager

import pytest
import sqlalchemy as sql

from ex8_staff.authoring.new import new_exercise
from ex8_staff.store import backups, tables
from ex8_staff.store.accounts import Rights, is_password, read_accounts
from ex8_staff.store.course import Course
from ex8_staff.store.tokens import students_with_tokens
from tests.servers import serving_without_grading
from tests.support import COST, SOLVED, ex8, outcomes, save, table
from tests.visitors import Student, enrolled


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy"


@contextmanager
def another_database(monkeypatch):
    """An empty one of the kind that the test is on."""
    if "EX8_DATABASE_URL" not in os.environ:
        yield
        return
    url = sql.make_url(os.environ["EX8_DATABASE_URL"])
    name = f"ex8_{secrets.token_hex(6)}"
    address = url.set(drivername="postgresql+psycopg")
    admin = sql.create_engine(address, isolation_level="AUTOCOMMIT", poolclass=sql.NullPool)
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        monkeypatch.setenv("EX8_DATABASE_URL", url.set(database=name).render_as_string(hide_password=False))
        try:
            yield
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def unpack(file, copy, monkeypatch):
    monkeypatch.delenv("EX8_DATABASE_URL", raising=False)
    shutil.unpack_archive(file, copy)


def column(course, numbers):
    return sorted(number for (number,) in course.read(sql.select(numbers)))


@pytest.mark.usefixtures("sandbox")
def test_a_restored_term_has_its_marks_accounts_and_history_and_goes_on(folder, file, copy, tmp_path, monkeypatch):
    tokens = enrolled(folder, 2)
    for name in ("week3", "week4"):
        new_exercise(tmp_path / name)
        monkeypatch.chdir(tmp_path / name)
        ex8("grade", save(tmp_path / f"{name}-work/student-01.ipynb", [COST]).parent, "--course", folder)
        monkeypatch.chdir(tmp_path)
        shutil.rmtree(tmp_path / name)
    week3 = "assignments/week3/grades.csv"
    before_override = outcomes(table(folder / week3))
    password = ex8("staff", "helper", "--assistant", "--course", folder).split()[-1]
    ex8("override", "student-01", "1=1", "--reason", "Why.", "--assignment", "week3", "--course", folder)
    ex8("withdraw", "student-02", "--course", folder)
    paper = save(folder / "assignments/week3/quiz/students/student-01.html").relative_to(folder)
    history = ex8("history", "--course", folder)
    ex8("backup", file, "--course", folder)

    with another_database(monkeypatch):
        ex8("restore", file, "--course", copy)
        assert (copy / "course.db").exists() == (folder / "course.db").exists()
        assert ex8("history", "--course", copy) == history
        for name in (week3, "assignments/week4/grades.csv", "tokens.csv", paper):
            assert (copy / name).read_bytes() == (folder / name).read_bytes()
        with Course(copy) as course:
            assert is_password(course, "helper", password)
            assert read_accounts(course)["helper"].rights == Rights(is_assistant=True)

        ex8("undo", "--course", copy)
        assert [row["token"] for row in table(copy / "tokens.csv").values()] == tokens
        ex8("undo", "--course", copy)
        assert outcomes(table(copy / week3)) == before_override
        more = save(tmp_path / "more/student-02.ipynb", [COST]).parent
        ex8("grade", more, "--assignment", "week3", "--course", copy)
        assert outcomes(table(copy / week3))["student-02"] == before_override["student-01"]


def test_what_is_written_during_a_backup_is_stored_and_is_wholly_outside_it(folder, file, copy, monkeypatch):
    tokens = enrolled(folder, 2)
    copy_tables = backups._copy_tables
    with serving_without_grading(folder) as url:

        def write_and_then_copy(source, target):
            Student(url, tokens[0]).send(SOLVED)
            ex8("token", "student-02", "--course", folder)
            copy_tables(source, target)

        Student(url, tokens[0]).send(SOLVED)
        monkeypatch.setattr(backups, "_copy_tables", write_and_then_copy)
        ex8("backup", file, "--course", folder)
    with Course(folder) as course:
        assert len(column(course, tables.submissions.c.id)) == 2
    unpack(file, copy, monkeypatch)
    with Course(copy) as course:
        assert len(column(course, tables.submissions.c.id)) == 1
        assert students_with_tokens(course, tokens) == ["student-01", "student-02"]
    assert [row["token"] for row in table(copy / "tokens.csv").values()] == tokens


def test_in_a_stream_of_submissions_it_has_all_that_was_acknowledged_with_its_work(folder, file, copy, monkeypatch):
    tokens = enrolled(folder, 60)
    acknowledged = []
    under_way = threading.Event()
    with serving_without_grading(folder) as url:

        def stream():
            for token in tokens:
                acknowledged.append(Student(url, token).send(SOLVED))
                under_way.set()

        sender = threading.Thread(target=stream)
        sender.start()
        assert under_way.wait(60)
        before = len(acknowledged)
        ex8("backup", file, "--course", folder)
        sender.join()
    assert len(acknowledged) == len(tokens)
    unpack(file, copy, monkeypatch)
    with Course(copy) as course:
        submissions = column(course, tables.submissions.c.id)
        assert len(submissions) >= before
        assert column(course, tables.works.c.submission) == submissions


def test_it_is_private_and_cannot_reach_the_live_database(folder, file):
    enrolled(folder, 1)
    ex8("backup", file, "--course", folder)
    assert file.stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(file) as archive:
        modes = {entry.filename: entry.external_attr >> 16 & 0o777 for entry in archive.infolist()}
    assert modes == {"course.db": 0o600, "tokens.csv": 0o600, ".stopped-tokens": 0o600}


def test_a_backup_that_fails_leaves_the_earlier_one(tmp_path, file, monkeypatch):
    def fill_the_disk(_):
        raise OSError(28, "No space left on device")

    enrolled(tmp_path / "course", 1)
    ex8("backup", file, "--course", tmp_path / "course")
    earlier = file.read_bytes()
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert "No space left" in ex8("backup", file, "--course", tmp_path / "course", succeeds=False)
    assert file.read_bytes() == earlier
    assert not list(tmp_path.glob(".backup*"))


def test_nothing_else_is_overwritten(folder, file, copy):
    enrolled(folder, 1)
    assert "is not a backup" in ex8("backup", folder / "tokens.csv", "--course", folder, succeeds=False)
    ex8("backup", file, "--course", folder)
    assert "is not empty" in ex8("restore", file, "--course", folder, succeeds=False)
    if "EX8_DATABASE_URL" in os.environ:
        assert "names is not empty" in ex8("restore", file, "--course", copy, succeeds=False)
        assert not list(copy.iterdir())


def test_a_damaged_backup_restores_nothing(tmp_path, file, copy):
    enrolled(tmp_path / "course", 1)
    ex8("backup", file, "--course", tmp_path / "course")
    whole = file.read_bytes()
    file.write_bytes(whole[:-100])
    assert "not a whole backup" in ex8("restore", file, "--course", copy, succeeds=False)
    file.write_bytes(whole[:200] + bytes(50) + whole[250:])
    assert "is damaged" in ex8("restore", file, "--course", copy, succeeds=False)
    assert not list(copy.iterdir())
