"""Puts the courses in stored/ back as their releases left them."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sql
from alembic import command
from alembic.config import Config

from ex8_staff.paths import STAFF

STORED = Path(__file__).with_name("stored")


def restore(name, folder):
    """Such as "0001" or "0002-canvas". What lay in /simulated now lies beside the folder."""
    folder.mkdir()
    if name == "0001":
        shutil.copy(STORED / "0001.csv", folder / "grades.csv")
    else:
        for path in (STORED / name).glob("*.csv"):
            shutil.copy(path, folder)
    if (STORED / name / "week3").exists():
        shutil.copytree(STORED / name / "week3", folder.with_name("week3"))

    url = os.environ.get("EX8_DATABASE_URL")
    path = folder.with_name("source.db") if url else folder / "course.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_dump(name).replace("/simulated", folder.parent.as_posix()))
    if url:
        (folder / "database-url").write_text(url)
        _copy_to_postgres(path, url, schema=name[:4])


def stored_rows(name, table):
    """A table as the release wrote it."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_dump(name))
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(f"SELECT * FROM {table}")]


def _dump(name):
    path = STORED / "0001.sql" if name == "0001" else STORED / name / "course.sql"
    return path.read_text(encoding="utf-8")


def _copy_to_postgres(path, url, schema):
    source = sql.create_engine(f"sqlite:///{path}", poolclass=sql.NullPool)
    target = sql.create_engine(url.replace("://", "+psycopg://"), poolclass=sql.NullPool)
    old = sql.MetaData()
    old.reflect(source)
    with target.begin() as writing, source.connect() as reading:
        settings = Config(attributes={"connection": writing})
        settings.set_main_option("script_location", str(STAFF / "store/migrations"))
        command.upgrade(settings, schema)
        for table in old.sorted_tables:
            rows = reading.execute(table.select()).mappings().all()
            if table.name == "alembic_version" or not rows:
                continue
            writing.execute(table.insert(), rows)
            if isinstance(rows[0].get("id"), int):  # its counter must go on from the copied rows
                counter = sql.func.pg_get_serial_sequence(table.name, "id")
                writing.execute(sql.select(sql.func.setval(counter, max(row["id"] for row in rows))))
