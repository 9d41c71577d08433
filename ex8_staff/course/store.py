"""Opens a course: a private folder, and a database that is brought up to the current schema."""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.course import tables
from ex8_staff.paths import staff_config
from ex8_staff.textfiles import write_privately

SQLITE_FILE = "course.db"
URL_FILE = "database-url"


class DatabaseTrouble(Ex8Error):
    pass


def points_in(settings: dict[str, Any]) -> dict[int, float]:
    """As they were at the last ex8 grade or ex8 serve."""
    return {int(part): points for part, points in (settings.get("points") or staff_config().points).items()}


class Course:
    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder
        url = _postgres_url(folder)
        if not create and not url and not (folder / SQLITE_FILE).exists():
            raise Ex8Error(
                f"There is no course in {folder}. ex8 grade or ex8 roster starts one; --course names another."
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.engine = _postgres(url) if url else _sqlite(folder / SQLITE_FILE)
        # SQLite makes a waiting writer sleep and poll, which is far slower than queueing here.
        self._one_writer = nullcontext() if url else threading.Lock()
        self._upgrade()
        # Remembered, or a command run without the variable would start a second gradebook.
        if url and not (folder / URL_FILE).exists():
            write_privately(folder / URL_FILE, url.encode())

    def __enter__(self) -> "Course":
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """A transaction that is on disk once it ends."""
        with self._one_writer, self._explained(), self.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def read(self, query: sql.Executable, **values: Any) -> list[sql.Row[Any]]:
        with self._explained(), self.engine.connect() as connection:
            return list(connection.execute(query, values))

    def settings(self) -> dict[str, Any]:
        return {row.name: row.value for row in self.read(_SETTINGS)}

    def get(self, name: str) -> Any:
        return self.settings().get(name)

    def set(self, name: str, value: Any, replace: bool = True) -> bool:
        """Returns whether it was written."""
        with self.writing() as connection:
            _lock(connection)
            if not replace and connection.execute(_SETTINGS.filter_by(name=name)).first():
                return False
            connection.execute(tables.settings.delete().filter_by(name=name))
            connection.execute(tables.settings.insert().values(name=name, value=value))
        return True

    def points(self) -> dict[int, float]:
        return points_in(self.settings())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sql.exc.DBAPIError, sql.exc.TimeoutError) as error:
            reason = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise DatabaseTrouble(f"Cannot use the database of {self.folder}: {reason}") from None

    def _upgrade(self) -> None:
        with self.writing() as connection:
            _lock(connection)
            is_new = not sql.inspect(connection).has_table("alembic_version")
            if is_new or connection.scalar(sql.text("SELECT version_num FROM alembic_version")) != tables.VERSION:
                _migrate(connection)
            if is_new:
                connection.execute(tables.settings.insert().values(name="seed", value=secrets.token_hex(16)))


_SETTINGS = tables.settings.select()


def _lock(connection: sql.Connection) -> None:
    """Several servers may start at once."""
    if connection.dialect.name == "postgresql":
        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(8)))


def _migrate(connection: sql.Connection) -> None:
    from alembic import command, config, util  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    try:
        command.upgrade(settings, "head")
    except util.CommandError:
        raise Ex8Error("This course was written by a newer ex8. Upgrade ex8 to open it.") from None


def _postgres_url(folder: Path) -> str:
    url = os.environ.get("EX8_DATABASE_URL", "")
    if url and (folder / SQLITE_FILE).exists():
        raise Ex8Error(f"{folder} keeps its marks in {SQLITE_FILE}. Unset EX8_DATABASE_URL, or name a new --course.")
    return url or ((folder / URL_FILE).read_text().strip() if (folder / URL_FILE).exists() else "")


def _postgres(url: str) -> sql.Engine:
    try:
        address = sql.make_url(url)
        if not address.drivername.startswith("postgres"):
            raise ValueError
        return sql.create_engine(address.set(drivername="postgresql+psycopg"), pool_pre_ping=True, hide_parameters=True)
    except (sql.exc.ArgumentError, ValueError):
        raise Ex8Error("EX8_DATABASE_URL must look like postgresql://user:password@host/database.") from None
    except ImportError:
        raise Ex8Error('PostgreSQL needs its driver: pip install "psycopg[binary]"') from None


def _sqlite(path: Path) -> sql.Engine:
    if not path.exists():
        path.touch(mode=0o600)
    url = sql.URL.create("sqlite", database=str(path.resolve()))
    engine = sql.create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, hide_parameters=True)

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")

    return engine
