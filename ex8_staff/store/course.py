"""Opens a course: a private folder, and a database that is brought up to the current schema."""

import os
import secrets
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.store import tables
from ex8_staff.store.drives import is_on_a_network, keep_to_one_computer
from ex8_staff.textfiles import write_privately

SQLITE_FILE = "course.db"
URL_FILE = "database-url"
ID_FILE = "course-id"


class DatabaseTrouble(Ex8Error):
    pass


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
        # SQLite folds course.db-wal into course.db when the last connection closes, so none may be left open at exit.
        weakref.finalize(self, self.engine.dispose)
        # SQLite makes a waiting writer sleep and poll, which is far slower than queueing here.
        self._one_writer = nullcontext() if url else threading.Lock()
        try:
            self._open()
        except Ex8Error:
            self.engine.dispose()
            raise
        # Remembered, or a command run without the variable would start a second gradebook.
        if url and not (folder / URL_FILE).exists():
            write_privately(folder / URL_FILE, url.encode())

    def __enter__(self) -> "Course":
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def writing(self, exclusive: bool = False) -> Iterator[sql.Connection]:
        """A transaction that is on disk once it ends. Those that are `exclusive` take turns, on any database."""
        with self._one_writer, self._explained(), self.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif exclusive:
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(8)))
            yield connection

    @contextmanager
    def revising(self) -> Iterator[sql.Connection]:
        """A transaction that changes whose work is whose, or how it counts. Servers then read all of that afresh."""
        with self.writing(exclusive=True) as connection:
            _set(connection, "revision", secrets.token_hex(8))
            yield connection

    def read(self, query: sql.Executable, **values: Any) -> list[Any]:
        with self._explained(), self.engine.connect() as connection:
            return list(connection.execute(query, values))

    def each(self, query: sql.Executable, **values: Any) -> Iterator[Any]:
        """As read(), for more rows than should be held at once."""
        with self._explained(), self.engine.connect() as connection:
            yield from connection.execution_options(yield_per=1000).execute(query, values)

    def settings(self) -> dict[str, Any]:
        return {row.name: row.value for row in self.read(_SETTINGS)}

    def get(self, name: str) -> Any:
        return self.settings().get(name)

    def set(self, **values: Any) -> None:
        with self.revising() as connection:
            for name, value in values.items():
                _set(connection, name, value)

    def set_once(self, name: str, value: Any) -> None:
        with self.writing(exclusive=True) as connection:
            if not connection.execute(_SETTINGS.filter_by(name=name)).first():
                _set(connection, name, value)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sql.exc.DBAPIError, sql.exc.TimeoutError) as error:
            reason = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise DatabaseTrouble(f"Cannot use the database of {self.folder}: {reason}") from None

    def _open(self) -> None:
        with self.writing(exclusive=True) as connection:  # several servers may start at once
            is_new = not sql.inspect(connection).has_table("alembic_version")
            if is_new:
                _create(connection)
            if connection.dialect.name == "postgresql":
                self._claim(connection, is_new)
            if connection.scalar(sql.text("SELECT version_num FROM alembic_version")) != tables.VERSION:
                _migrate(connection, self.folder)

    def _claim(self, connection: sql.Connection, is_new: bool) -> None:
        """A database holds one course. The folders that may open it bear its id."""
        path = self.folder / ID_FILE
        own = connection.scalar(sql.select(tables.settings.c.value).filter_by(name="id"))
        if own is None and (is_new or (self.folder / URL_FILE).exists()):
            _set(connection, "id", own := secrets.token_hex(8))
            write_privately(path, f"{own}\n".encode())
        if not path.exists() or path.read_text(errors="replace").strip() != own:
            raise Ex8Error(
                f"That database holds the course of another folder than {self.folder}. A new course needs a database "
                f"of its own. To serve the same course from here too, copy the file {ID_FILE} from its folder."
            )


_SETTINGS = tables.settings.select()


def _set(connection: sql.Connection, name: str, value: Any) -> None:
    connection.execute(tables.settings.delete().filter_by(name=name))
    connection.execute(tables.settings.insert().values(name=name, value=value))


def _create(connection: sql.Connection) -> None:
    """Straight to the newest schema, since loading Alembic takes longer than grading a small class."""
    tables.metadata.create_all(connection)
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
    connection.execute(sql.text("INSERT INTO alembic_version VALUES (:version)"), {"version": tables.VERSION})
    _set(connection, "seed", secrets.token_hex(16))


def _migrate(connection: sql.Connection, folder: Path) -> None:
    from alembic import command, config, util  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection, "folder": folder})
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
        # Each worker holds a connection for its lock while it grades, so the pool must be free to grow.
        address = address.set(drivername="postgresql+psycopg")
        return sql.create_engine(address, pool_pre_ping=True, hide_parameters=True, max_overflow=-1)
    except (sql.exc.ArgumentError, ValueError):
        raise Ex8Error("EX8_DATABASE_URL must look like postgresql://user:password@host/database.") from None
    except ImportError:
        raise Ex8Error('PostgreSQL needs its driver: pip install "psycopg[binary]"') from None


def _sqlite(path: Path) -> sql.Engine:
    if not path.exists():
        path.touch(mode=0o600)
    if is_remote := is_on_a_network(path.parent):
        keep_to_one_computer(path.parent)
    url = sql.URL.create("sqlite", database=str(path.resolve()))
    engine = sql.create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, hide_parameters=True)

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        journal = "DELETE" if is_remote else "WAL"
        connection.executescript(
            f"PRAGMA journal_mode = {journal}; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
        )

    return engine
