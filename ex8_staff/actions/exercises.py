"""Adds an exercise to a course as an assignment, or brings the assignment up to date with the exercise's folder.

That takes two steps, so that a command can check all else in between: prepare, which changes no mark, and apply.
"""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ex8.errors import Ex8Error
from ex8_staff.actions.configs import THE_EXERCISES, follow_config, listed_points
from ex8_staff.actions.performing import Author, perform
from ex8_staff.actions.settings import settings_from
from ex8_staff.exercise.folder import ExerciseFolder, current_exercise, load
from ex8_staff.exercise.packages import MissingPackage
from ex8_staff.exercise.snapshot import require_ready, take_snapshot
from ex8_staff.gradebook.policy import exercise_of
from ex8_staff.gradebook.term import Term
from ex8_staff.model.actions import EX8_ITSELF, Change
from ex8_staff.paths import BUNDLED
from ex8_staff.queue.again import grade_again
from ex8_staff.store import history
from ex8_staff.store.assignments import Assignment, assignments_of
from ex8_staff.store.copies import keep_copy, open_copy
from ex8_staff.store.course import Course
from ex8_staff.store.results import newest_result

NOT_IN_FORCE = "Your edits are NOT in force. The course goes by the last version that passed ex8 build's checks."


@dataclass(frozen=True)
class Update:
    """The checked exercise that an assignment is to go by. The assignment may not be in the course yet."""

    assignment: Assignment
    folder: ExerciseFolder
    source: Path | None = None  # the author's folder, if this is a copy of what is there now
    problem: str = ""  # why what is there now cannot be used


def assignment_from(course: Course, source: Path) -> Assignment:
    """The one that an author's folder is for: by the exercise's name or, if that cannot be loaded, by the folder."""
    try:
        return Assignment(course, load(source).exercise.name)
    except Ex8Error:
        for assignment in assignments_of(course):
            record = assignment.settings()["exercise"]
            if record and record["folder"] == str(source):
                return assignment
        raise


def prepare(assignment: Assignment, source: Path | None) -> Update:
    """Check the author's folder `source`, if it has changed. With none, the assignment stays as it is."""
    course = assignment.course
    settings = assignment.settings()
    record = settings.get("exercise")
    if "seed" not in settings:
        _require_a_distinct_name(assignment)
    if source and _is_bundled(settings):
        raise Ex8Error(f"The course's {assignment.name} is ex8's own exercise. Give the one in {source} another name.")
    if not source and not record:
        return Update(assignment, load(BUNDLED))
    if record and not source and "copy" not in record:
        source = Path(record["folder"])
    if not source:
        return Update(assignment, _in_force(course, settings))

    in_force = record.get("copy") if record else None
    try:
        return Update(assignment, _checked_copy(course, source, in_force, settings.get("seed", "")), source)
    except Ex8Error as error:
        if not in_force and isinstance(error, MissingPackage):
            raise
        if not in_force:
            raise Ex8Error(f"{error}\nNothing is marked until the exercise passes ex8 build.") from None
        return Update(assignment, _in_force(course, settings), problem=f"{error}\n{NOT_IN_FORCE}")


def apply(term: Term, update: Update, by: Author, config: Path | None = None) -> list[str]:
    """Put it in force, with its points or those of the config that is named. Returns what to say."""
    assignment = update.assignment
    settings = assignment.settings()
    followed = follow_config(settings, update.folder, _configs_met(assignment, settings), config)
    values = dict(followed.values)
    if update.source or "seed" not in settings:
        values["exercise"] = _record(update.folder, update.source)

    if "seed" in settings:
        said = _update(term, assignment, settings, values, by)
    else:
        said = _add(term, assignment, values, by)
    if followed.met != assignment.note("configs"):
        assignment.set_note("configs", followed.met)
    if assignment.note("is_placeholder"):
        assignment.set_note("is_placeholder", False)
    if followed.remark:
        said.append(followed.remark)
    return said


def add_placeholder(term: Term) -> None:
    """A course that begins with a roster takes the current folder's exercise, until staff say which they mean."""
    folder = current_exercise()
    assignment = Assignment(term.course, folder.exercise.name)
    followed = follow_config({}, folder, {}, None)
    _add(term, assignment, followed.values | {"exercise": _record(folder, None)}, Author(EX8_ITSELF))
    assignment.set_note("configs", followed.met)
    assignment.set_note("is_placeholder", True)


def _add(term: Term, assignment: Assignment, values: dict[str, Any], by: Author) -> list[str]:
    """The first assignment is open at once, and later ones are hidden until staff open them."""
    others = assignments_of(term.course)
    placeholder = others[0] if len(others) == 1 and _is_unused_placeholder(others[0]) else None
    is_first = not others or placeholder is not None
    settings = values | {"seed": secrets.token_hex(16), "opens_at": 0 if is_first else None}
    change = Change("add", f"Added {assignment.name}.", assignment.name, settings)
    with term.course.writing(exclusive=True) as connection:
        if placeholder:
            history.hand_over(connection, placeholder.name, assignment.name)
        history.record(connection, change, by.name, marks_changed=0)
    grade_again(assignment)  # it may hold work from before it was undone, for another version
    if is_first:
        return []
    said = [f"Added {assignment.name} to the course. Students do not see it until you run ex8 open."]
    first = others[0]
    if first.note("is_placeholder") and first.settings().get("deadline"):  # it may have been set from the wrong folder
        said.append(f"The deadline that the course began with is that of {first.name}, not of {assignment.name}.")
    return said


def _update(
    term: Term, assignment: Assignment, settings: dict[str, Any], values: dict[str, Any], by: Author
) -> list[str]:
    changed = {name: value for name, value in values.items() if value != settings.get(name)}
    sentences = []
    if "exercise" in changed and changed["exercise"].get("copy") != settings["exercise"].get("copy"):
        sentences.append("The course takes this version of the exercise, and stored work is to be marked again.")
    if "points" in changed:
        old, new = listed_points(settings), listed_points(values)
        sentences.append(f"The points change from {old} to {new}, for everyone in the course.")
    if "seconds" in changed:
        sentences.append(f"The time limit is now {values['seconds']:g} s.")
    summary = " ".join(sentences) or "The exercise's folder or config has changed."
    kind = "exercise" if "exercise" in changed else "points"
    is_first_copy = "exercise" in changed and "copy" not in settings["exercise"]  # there is nothing to go back to
    change = Change(kind, summary, assignment.name, changed, can_be_undone=not is_first_copy)
    if not changed:
        return []
    done = perform(term, change, by)
    if not sentences or not newest_result(term.course):
        return []
    return [str(done)]


def _configs_met(assignment: Assignment, settings: dict[str, Any]) -> dict[str, Any]:
    """The note outlives an undo, so it may tell of an assignment, or a version, that is no longer in force."""
    if "seed" not in settings:
        return {}
    met = assignment.note("configs") or {}
    if "copy" in (settings["exercise"] or {}):
        in_force = exercise_of(assignment.course, settings)
        if in_force.is_checked:  # it may need a package that the new version does without
            met[THE_EXERCISES] = settings_from(in_force.authors_config(), in_force)
    return met


def _require_a_distinct_name(assignment: Assignment) -> None:
    """Commands take a name in any letter case, and so do the folders of some systems."""
    for other in assignments_of(assignment.course):
        if other.name.casefold() == assignment.name.casefold() and not _is_unused_placeholder(other):
            raise Ex8Error(
                f"{assignment.name} differs from the course's {other.name} only in letter case. "
                "Spell it the same to update that one, or give it another name."
            )


def _is_bundled(settings: dict[str, Any]) -> bool:
    return "seed" in settings and not settings["exercise"]


def _is_unused_placeholder(assignment: Assignment) -> bool:
    if not assignment.note("is_placeholder"):
        return False
    enrolments = history.read_enrolments(assignment.course, assignment.name)
    has_groups_or_times = any(enrolment.assignment == assignment.name for enrolment in enrolments)
    if has_groups_or_times and not _is_bundled(assignment.settings()):  # they were given from its own folder
        return False
    its_actions = [action for action in history.read_actions(assignment.course) if action.assignment == assignment.name]
    return len(its_actions) == 1


def _in_force(course: Course, settings: dict[str, Any]) -> ExerciseFolder:
    folder = exercise_of(course, settings)
    require_ready(folder)
    return folder


def _checked_copy(course: Course, source: Path, in_force: str | None, seed: str) -> ExerciseFolder:
    snapshot = take_snapshot(source)
    if snapshot.digest != in_force:
        from ex8_staff.authoring.checks import checked_copy  # slow to import

        with checked_copy(snapshot, source) as copy:
            copy.exercise.draw(seed)
        keep_copy(course, snapshot)
    return open_copy(course, snapshot.digest)


def _record(folder: ExerciseFolder, source: Path | None) -> dict[str, str] | None:
    """The setting "exercise". ex8's own has none, and follows the installed version."""
    if folder.path == BUNDLED:
        return None
    record = {"name": folder.exercise.name, "folder": str(source or folder.path)}
    if folder.digest:
        record["copy"] = folder.digest
    return record
