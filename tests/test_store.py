"""The database's schema, and courses that earlier releases wrote."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import sqlalchemy as sql
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext

from ex8_staff.course import ledger, tables
from ex8_staff.course.accounts import is_password
from ex8_staff.course.store import Course
from ex8_staff.course.tokens import students_with_tokens
from ex8_staff.paths import STAFF
from ex8_staff.textfiles import hashed
from tests.support import ex8, outcomes, save, table

STORED = Path(__file__).with_name("stored")
OLD_TOKEN = "ex8_6d6abf854ad3df767487a9331480d932"  # of student-01 in that simulated course


def assert_has_the_declared_schema(course):
    with course.engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == tables.VERSION
        assert compare_metadata(context, tables.metadata) == []


def restore(dump, folder):
    """Put a dump of a released course in the folder's database, which may be PostgreSQL."""
    folder.mkdir()
    path = folder / "course.db" if "EX8_DATABASE_URL" not in os.environ else folder.with_name("source.db")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(dump.read_text(encoding="utf-8"))
    if url := os.environ.get("EX8_DATABASE_URL"):
        (folder / "database-url").write_text(url)
        source, old = sql.create_engine(f"sqlite:///{path}", poolclass=sql.NullPool), sql.MetaData()
        old.reflect(source)
        with (
            sql.create_engine(url.replace("://", "+psycopg://"), poolclass=sql.NullPool).begin() as target,
            source.connect() as rows,
        ):
            settings = Config(attributes={"connection": target})
            settings.set_main_option("script_location", str(STAFF / "course/migrations"))
            command.upgrade(settings, dump.stem)
            for each in (each for each in old.sorted_tables if each.name != "alembic_version"):
                target.execute(each.insert(), rows.execute(each.select()).mappings().all())


def test_a_course_in_schema_0001_opens_whole_and_no_settled_mark_changes_silently(folder, sandbox, tmp_path):
    """The dump and its grades.csv were written by the release that had that schema."""
    restore(STORED / "0001.sql", folder)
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
        assert students_with_tokens(course, [OLD_TOKEN]) == ["student-01"] and len(ledger.read_sent(course)) == 6
        assert_has_the_declared_schema(course)

    ex8("deadline", "none", "--course", folder)
    ex8("override", "student-02", "--reason", "It should", "--course", folder)
    ex8("grade", save(tmp_path / "student-01.ipynb"), "--course", folder)
    rows = outcomes(table(folder / "grades.csv"))
    assert {rows[student] for student in ("late_101", "student-01", "student-02", "student-08")} == {("100", "graded")}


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
    stored = (Path(__file__).parent / "stored/0001.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(tmp_path / "course.db")) as database:
        database.executescript(re.sub(r"(?<='password_hash','\")\w+", hashed("the old one"), stored))
    with Course(tmp_path) as course:
        assert is_password(course, "instructor", "the old one") and not is_password(course, "instructor", "other")
