"""Brings a course up to date with its exercise's folder, if that passes the checks."""

from dataclasses import dataclass
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import ExerciseFolder, authors_folder, load
from ex8_staff.exercise.snapshot import take_snapshot
from ex8_staff.gradebook.policy import exercise_of, take_config
from ex8_staff.store import ledger
from ex8_staff.store.copies import keep_copy, open_copy
from ex8_staff.store.course import Course

ANOTHER_EXERCISE = "That course is for another exercise than this folder's. Name a new --course."


@dataclass(frozen=True)
class Update:
    """The checked exercise that a command is to go by."""

    folder: ExerciseFolder
    source: Path | None = None  # the author's folder, if this is a copy of what is there now
    problem: str = ""  # why what is there now cannot be used


def prepare_update(course: Course) -> Update:
    """Check the current folder's exercise, if it has changed. No mark changes until the update is applied."""
    settings = course.settings()
    record, source = settings.get("exercise"), authors_folder()
    if not record:
        if source:
            raise Ex8Error(ANOTHER_EXERCISE)
        return Update(exercise_of(settings, course))
    if not source and "copy" in record:
        return Update(exercise_of(settings, course))
    source = source or Path(record["folder"])
    try:
        if str(source) == record["folder"] or load(source).exercise.name == record["name"]:  # folders get moved
            return Update(_checked_copy(course, source, record.get("copy")), source)
    except Ex8Error as error:
        if "copy" not in record:
            raise Ex8Error(f"{error}\nNothing is marked until the exercise passes ex8 build.") from None
        kept = "Your edits are NOT in force. The course goes by the last version that passed ex8 build's checks."
        return Update(exercise_of(settings, course), problem=f"{error}\n{kept}")
    raise Ex8Error(ANOTHER_EXERCISE)


def _checked_copy(course: Course, source: Path, in_force: str | None) -> ExerciseFolder:
    snapshot = take_snapshot(source)
    if snapshot.digest != in_force:
        from ex8_staff.authoring.checks import checked_copy  # slow to import

        with checked_copy(snapshot, source) as copy:
            copy.exercise.draw(course.get("seed"))
        keep_copy(course, snapshot)
    return open_copy(course, snapshot.digest)


def apply_update(course: Course, update: Update, config: Path | None = None) -> list[str]:
    """Put it in force, with its points or those of the config that is named. Returns what to say."""
    before = course.get("exercise")
    said = [take_config(course, config, update.folder, update.source)]
    if update.source and before.get("copy") != update.folder.digest:
        newest = ledger.newest_result(course)
        course.set(again_up_to=newest)  # which tells a running server to mark all stored work again
        if newest:
            said.insert(0, "The course takes this version of the exercise, and stored work is to be marked again.")
    return [line for line in said if line]
