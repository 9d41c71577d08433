"""The course's copies of its exercises: kept in the database, and unpacked in the course's folder to be loaded.

Student code can read nothing in that folder.
"""

import threading
from pathlib import Path

import sqlalchemy as sql

from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import ExerciseFolder, is_an_exercise, load
from ex8_staff.exercise.snapshot import Snapshot
from ex8_staff.store.course import Course
from ex8_staff.store.tables import exercise_copies

UNPACKED = ".exercises"

_loaded: dict[Path, ExerciseFolder] = {}
_one_at_a_time = threading.Lock()


def keep_copy(course: Course, snapshot: Snapshot) -> None:
    """Store a version that has passed its checks. That does not yet put it in force."""
    archive = snapshot.zipped()
    with course.writing(exclusive=True) as connection:
        if not connection.scalar(sql.select(exercise_copies.c.digest).filter_by(digest=snapshot.digest)):
            connection.execute(exercise_copies.insert().values(digest=snapshot.digest, archive=archive))


def place_of_copy(course: Course, digest: str) -> Path:
    """Where it is unpacked."""
    return course.folder.resolve() / UNPACKED / digest


def open_copy(course: Course, digest: str) -> ExerciseFolder:
    """Each process loads a copy once, after comparing its files with the database's."""
    path = place_of_copy(course, digest)
    with _one_at_a_time:
        if path in _loaded and is_an_exercise(path):  # and its files are still there
            return _loaded[path]
        rows = course.read(sql.select(exercise_copies.c.archive).filter_by(digest=digest))
        if not rows:
            raise Ex8Error(f"The database of {course.folder} has lost the course's copy of its exercise.")
        path.parent.mkdir(mode=0o700, exist_ok=True)
        Snapshot.from_zip(rows[0].archive).unpack(path)
        if path not in _loaded:
            _loaded[path] = load(path, digest)
        return _loaded[path]
