"""Opens a course: a private folder, and a database that is brought up to the current schema."""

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
from ex8_staff.store.databases import SQLITE_FILE, URL_FILE, postgres_engine, postgres_url, reason_for, sqlite_engine
from ex8_staff.textfiles import write_privately

ID_FILE = "course-id"
ID_SETTING = "id"
EXCLUSIVE_LOCK = 8  # any number would do, so long as every process uses the same
_SETTINGS = tables.settings.select()


class DatabaseTrouble(Ex8Error):
    """The database cannot be read or written just now."""


class Course:
    """A course's folder and its database. The other modules here each keep one kind of thing in it."""

    def __init__(self, folder: Path, create: bool = False, is_on_sqlite: bool = False) -> None:
        """With `is_on_sqlite`, it does not matter which database the environment names."""
        self.folder = folder
        url = "" if is_on_sqlite else postgres_url(folder)
        if not create and not url and not (folder / SQLITE_FILE).exists():
            raise Ex8Error(
                f"There is no course in {folder}. ex8 grade or ex8 roster starts one; --course names another."
            )
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.engine = postgres_engine(url) if url else sqlite_engine(folder / SQLITE_FILE)
        self.is_on_postgres = bool(url)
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
            if not self.is_on_postgres:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif exclusive:
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(EXCLUSIVE_LOCK)))
            yield connection

    def read(self, query: sql.Executable, **values: Any) -> list[Any]:
        """The query's rows. `values` fill its parameters."""
        with self._explained(), self.engine.connect() as connection:
            return list(connection.execute(query, values).all())

    def each(self, query: sql.Executable, **values: Any) -> Iterator[Any]:
        """As read(), for more rows than should be held at once."""
        with self._explained(), self.engine.connect() as connection:
            result = connection.execution_options(yield_per=1000).execute(query, values)
            for rows in result.partitions():
                yield from rows

    def settings(self) -> dict[str, Any]:
        """Those of the whole course, such as its address. An assignment's are in assignments.py."""
        return {row.name: row.value for row in self.read(_SETTINGS)}

    def get(self, name: str) -> Any:
        """One setting, or None."""
        return self.settings().get(name)

    def set(self, name: str, value: Any) -> None:
        """Overwrite one setting."""
        with self.writing(exclusive=True) as connection:
            put_setting(connection, name, value)

    def set_once(self, name: str, value: Any) -> None:
        """Unless another process has set it first."""
        with self.writing(exclusive=True) as connection:
            if not connection.execute(_SETTINGS.filter_by(name=name)).first():
                put_setting(connection, name, value)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sql.exc.DBAPIError, sql.exc.TimeoutError) as error:
            raise DatabaseTrouble(f"Cannot use the database of {self.folder}: {reason_for(error)}") from None

    def _open(self) -> None:
        with self.writing(exclusive=True) as connection:  # several servers may start at once
            is_new = not sql.inspect(connection).has_table("alembic_version")
            if is_new:
                create_schema(connection)
                put_setting(connection, "seed", secrets.token_hex(16))
            if self.is_on_postgres:
                self._claim(connection, is_new)
            if connection.scalar(sql.text("SELECT version_num FROM alembic_version")) != tables.VERSION:
                _migrate(connection, self.folder)

    def _claim(self, connection: sql.Connection, is_new: bool) -> None:
        """A database holds one course. The folders that may open it bear its id."""
        path = self.folder / ID_FILE
        course_id = connection.scalar(sql.select(tables.settings.c.value).filter_by(name=ID_SETTING))
        if course_id is None and (is_new or (self.folder / URL_FILE).exists()):
            course_id = secrets.token_hex(8)
            put_setting(connection, ID_SETTING, course_id)
            write_privately(path, f"{course_id}\n".encode())
        if not path.exists() or path.read_text(errors="replace").strip() != course_id:
            raise Ex8Error(
                f"That database holds the course of another folder than {self.folder}. A new course needs a database "
                f"of its own. To serve the same course from here too, copy the file {ID_FILE} from its folder."
            )


def put_setting(connection: sql.Connection, name: str, value: Any) -> None:
    """As Course.set(), inside a transaction."""
    connection.execute(tables.settings.delete().filter_by(name=name))
    connection.execute(tables.settings.insert().values(name=name, value=value))


def create_schema(connection: sql.Connection) -> None:
    """Straight to the newest one, since loading Alembic takes longer than grading a small class."""
    tables.metadata.create_all(connection)
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
    connection.execute(sql.text("INSERT INTO alembic_version VALUES (:version)"), {"version": tables.VERSION})


def _migrate(connection: sql.Connection, folder: Path) -> None:
    from alembic import command, config, util  # slow to import, and seldom needed

    scripts = Path(__file__).with_name("migrations")
    settings = config.Config(attributes={"connection": connection, "folder": folder})
    settings.set_main_option("script_location", str(scripts).replace("%", "%%"))
    try:
        command.upgrade(settings, "head")
    except util.CommandError:
        raise Ex8Error("This course was written by a newer ex8. Upgrade ex8 to open it.") from None
