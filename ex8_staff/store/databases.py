"""Connects to a course's database: SQLite in its folder, or else PostgreSQL."""

import os
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.store.drives import is_on_a_network, keep_to_one_computer

SQLITE_FILE = "course.db"
URL_FILE = "database-url"
LOCK_WAIT_SECONDS = 30


def postgres_url(folder: Path) -> str:
    """From the environment, or as the folder remembers it. Empty for a course on SQLite."""
    url = os.environ.get("EX8_DATABASE_URL", "")
    if url and (folder / SQLITE_FILE).exists():
        raise Ex8Error(f"{folder} keeps its marks in {SQLITE_FILE}. Unset EX8_DATABASE_URL, or name a new --course.")
    if not url and (folder / URL_FILE).exists():
        return (folder / URL_FILE).read_text().strip()
    return url


def postgres_engine(url: str) -> sql.Engine:
    """With a clear error for a mistyped URL or a missing driver."""
    try:
        address = sql.make_url(url)
        if not address.drivername.startswith("postgres"):
            raise ValueError
        address = address.set(drivername="postgresql+psycopg")
        # Each worker holds a connection for its lock while it grades, so the pool must be free to grow.
        return sql.create_engine(address, pool_pre_ping=True, hide_parameters=True, max_overflow=-1)
    except (sql.exc.ArgumentError, ValueError):
        raise Ex8Error("EX8_DATABASE_URL must look like postgresql://user:password@host/database.") from None
    except ImportError:
        raise Ex8Error('PostgreSQL needs its driver: pip install "psycopg[binary]"') from None


def sqlite_engine(path: Path) -> sql.Engine:
    """A new file is made so that only its owner can read it."""
    if not path.exists():
        path.touch(mode=0o600)
    journal = "WAL"
    if is_on_a_network(path.parent):
        keep_to_one_computer(path.parent)
        journal = "DELETE"
    url = sql.URL.create("sqlite", database=str(path.resolve()))
    options = {"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
    engine = sql.create_engine(url, connect_args=options, hide_parameters=True)

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(f"PRAGMA journal_mode = {journal}")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def reason_for(error: Exception) -> str:
    """The first line of what the database said, without the query."""
    said = str(getattr(error, "orig", error))
    return said.strip().partition("\n")[0]
