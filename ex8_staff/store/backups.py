"""Copies a running course into a zip, and back. The zip holds a course on SQLite, whichever database it came from.

It never holds the database's address, so a copy cannot write to the course that it was made from.
"""

import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.store import tables
from ex8_staff.store.accounts import PASSWORD_FILE
from ex8_staff.store.assignments import FOLDERS
from ex8_staff.store.course import ID_SETTING, Course, create_schema, put_setting
from ex8_staff.store.databases import SQLITE_FILE, URL_FILE, postgres_engine, postgres_url, reason_for
from ex8_staff.store.tokens import STOPPED_FILE, TOKENS_FILE
from ex8_staff.textfiles import write_privately

MARK = b"ex8 backup"  # the zip's comment
SECRET_FILES = (TOKENS_FILE, STOPPED_FILE, PASSWORD_FILE)  # the database has only their hashes
PAPER_CHECKS = ("quiz/**/*.html", f"{FOLDERS}/*/quiz/**/*.html")  # once printed, they cannot be written again
SHORT_LIVED = (tables.sign_ins, tables.lti_logins, tables.open_answers)  # a restore must not revive these
IS_A_COPY = "lti_is_paused"  # a setting, which keeps a copy from sending marks to the original's LMS
INVITATION = "lti_invitation"  # a setting that works once, so a restore must not revive it
ROWS_AT_ONCE = 50  # a row may hold a whole notebook
PRIVATE_FILE = 0o100600


def write_backup(course: Course, path: Path) -> None:
    """The course as it was at one moment. The file appears whole or not at all, and replaces only another backup."""
    if path.exists() and not _is_a_backup(path):
        raise Ex8Error(f"{path} is there already, and is not a backup. Give another name.")
    if not path.parent.is_dir():
        raise Ex8Error(f"There is no folder {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        database = Path(scratch, SQLITE_FILE)
        database.touch(mode=0o600)
        secret_files = _take_snapshot(course, database)
        unfinished = Path(scratch, "backup.zip")
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.comment = MARK
                archive.write(database, SQLITE_FILE)
                for name, content in (secret_files | _paper_checks(course.folder)).items():
                    archive.writestr(name, content)
                    archive.getinfo(name).external_attr = PRIVATE_FILE << 16
            file.flush()
            os.fsync(file.fileno())
        os.replace(unfinished, path)


def restore_backup(path: Path, folder: Path) -> None:
    """Into a new or empty folder and, if the environment names one, into an empty PostgreSQL database."""
    if not _is_a_backup(path):
        raise Ex8Error(f"{path} is not a whole backup of a course.")
    if folder.exists() and any(folder.iterdir()):
        raise Ex8Error(f"{folder} is not empty. Restore into a new folder, so that nothing is overwritten.")
    url = postgres_url(folder)
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".restoring-") as scratch:
        unpacked = Path(scratch)
        _unpack(path, unpacked)
        with Course(unpacked, is_on_sqlite=True) as course:  # this brings an older backup up to today's schema
            if url:
                _fill_postgres(course, url)
        if url:
            (unpacked / SQLITE_FILE).unlink()
            write_privately(unpacked / URL_FILE, url.encode())
        for entry in list(unpacked.iterdir()):
            entry.rename(folder / entry.name)


def _is_a_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == MARK and SQLITE_FILE in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _take_snapshot(course: Course, database: Path) -> dict[str, bytes]:
    """Copy the tables into that file. Returns the secret files, as they were at the same moment."""
    copy = sql.create_engine(sql.URL.create("sqlite", database=str(database)), hide_parameters=True)
    secret_files = {}
    with _copying(copy, "The backup was not made") as target, course.engine.connect() as source:
        with course.writing(exclusive=True):  # for an instant, so that no token is being changed
            _begin_snapshot(source)
            for name in SECRET_FILES:
                if (course.folder / name).exists():
                    secret_files[name] = (course.folder / name).read_bytes()
        _copy_tables(source, target)
    return secret_files


def _begin_snapshot(connection: sql.Connection) -> None:
    """From its first read on, the connection sees nothing that others write."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN")
    else:
        connection.execution_options(isolation_level="REPEATABLE READ")
    connection.execute(tables.settings.select()).all()


@contextmanager
def _copying(engine: sql.Engine, failure: str) -> Iterator[sql.Connection]:
    """One transaction on the database that is being filled."""
    try:
        with engine.begin() as connection:
            yield connection
    except sql.exc.DBAPIError as error:
        raise Ex8Error(f"{failure}: {reason_for(error)}") from None
    finally:
        engine.dispose()


def _copy_tables(source: sql.Connection, target: sql.Connection) -> None:
    create_schema(target)
    for table in tables.metadata.sorted_tables:
        if table in SHORT_LIVED:
            continue
        query = table.select().execution_options(yield_per=ROWS_AT_ONCE)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
    # It lets folders open the original database. The copy is another course's.
    target.execute(tables.settings.delete().filter_by(name=ID_SETTING))
    target.execute(tables.settings.delete().filter_by(name=INVITATION))
    if target.execute(tables.settings.select().filter_by(name="lti")).first():
        put_setting(target, IS_A_COPY, True)


def _paper_checks(folder: Path) -> dict[str, bytes]:
    pages = {}
    for pattern in PAPER_CHECKS:
        for page in folder.glob(pattern):
            pages[page.relative_to(folder).as_posix()] = page.read_bytes()
    return pages


def _unpack(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                Path(archive.extract(entry, folder)).chmod(0o700 if entry.is_dir() else 0o600)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise Ex8Error(f"{path} is damaged, so nothing was restored.") from None


def _fill_postgres(course: Course, url: str) -> None:
    with _copying(postgres_engine(url), "Nothing was restored") as target, course.engine.connect() as source:
        if sql.inspect(target).get_table_names():
            raise Ex8Error("The database that EX8_DATABASE_URL names is not empty. Restore into a new one.")
        _copy_tables(source, target)
        for table in tables.metadata.sorted_tables:
            numbers = table.autoincrement_column
            if numbers is not None:  # new rows must be numbered after the copied ones
                sequence = sql.func.pg_get_serial_sequence(table.name, numbers.name)
                target.execute(sql.select(sql.func.setval(sequence, sql.func.max(numbers))))
