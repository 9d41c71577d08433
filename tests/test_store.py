"""The database's schema, and courses that earlier releases wrote."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ex8_staff.course import tables
from ex8_staff.course.store import Course
from tests.support import ex8

STORED = Path(__file__).with_name("stored")


def test_the_migrations_build_the_declared_schema(folder):
    with Course(folder, create=True) as course, course.engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == tables.VERSION
        assert compare_metadata(context, tables.metadata) == []


@pytest.mark.parametrize("dump", sorted(STORED.glob("*.sql")), ids=lambda path: path.stem)
def test_a_stored_course_opens_whole(dump, tmp_path):
    with closing(sqlite3.connect(tmp_path / "course.db")) as database:
        database.executescript(dump.read_text(encoding="utf-8"))
    ex8("export", "--to", "csv", "--course", tmp_path)
    assert (tmp_path / "grades.csv").read_text() == dump.with_suffix(".csv").read_text()
    assert "smallest case" in (tmp_path / "feedback/student-01.html").read_text(encoding="utf-8")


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
