"""The exercise, the points, the time limit and the deadline. They belong to the course, and follow one config file."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ex8.config import FILE_NAME, Config, load_config
from ex8.errors import Ex8Error
from ex8.parts import PartId, for_code
from ex8_staff.exercise.folder import ExerciseFolder, authors_folder, current_exercise, load
from ex8_staff.exercise.outline import outline
from ex8_staff.model.lateness import Deadline
from ex8_staff.paths import BUNDLED
from ex8_staff.store.copies import loaded_copy, open_copy
from ex8_staff.store.course import Course
from ex8_staff.textfiles import shown

OPEN_COURSE = "EX8_OPEN_COURSE"  # the folder of the course that a command opened, for the processes that it starts too


@dataclass(frozen=True)
class Policy:
    folder: ExerciseFolder
    points: dict[PartId, float]  # of the parts that have any. The others are practice, and are not graded.
    seconds: float
    deadline: Deadline | None = None
    fetch_data: bool | str = False
    holds_marks: bool = False  # whether students do not yet see the marks that a person gave

    @staticmethod
    def of(settings: dict[str, Any], course: Course | None = None) -> "Policy":
        folder = exercise_of(settings, course)
        values = (
            settings if {"points", "seconds"} <= settings.keys() else _values(folder, folder.own_config()) | settings
        )
        points = {
            part: values["points"][str(part)] for part in folder.exercise.marked if values["points"].get(str(part))
        }
        if not for_code(points):
            raise Ex8Error(
                "None of the course's parts is left in the exercise. Run ex8 grade in the exercise's folder."
            )
        deadline = Deadline(**values["deadline"]) if values.get("deadline") else None
        return Policy(
            folder, points, values["seconds"], deadline, *(values.get(n, False) for n in ("fetch_data", "holds_marks"))
        )

    def config(self, endpoint: str | None = None) -> Config:
        """For a handout or an autograder."""
        points = dict.fromkeys(self.folder.exercise.marked, 0.0) | self.points
        return Config(endpoint=endpoint, points=points, time_limit_seconds=self.seconds, fetch_data=self.fetch_data)

    @staticmethod
    def from_config(folder: ExerciseFolder) -> "Policy":
        """Where there is no course."""
        config = folder.config()
        points = {part: worth for part, worth in config.worth(folder.exercise.marked).items() if worth}
        return Policy(folder, points, config.time_limit_seconds)


def take_config(
    course: Course, named: Path | None = None, folder: ExerciseFolder | None = None, source: Path | None = None
) -> str:
    """Apply what has changed in the current folder's config, or all of the one that is named. Returns what to say.

    A config that the course has not met applies only to a course that still has the exercise's own points. Otherwise a
    command that was run from the wrong folder would change everyone's total.

    A `folder` that is a new copy of the author's folder `source` comes into force together with its points.
    """
    settings = course.settings()
    folder = folder or exercise_of(settings, course)
    exercise = _record(folder, source) if source or "points" not in settings else settings.get("exercise")
    defaults, met = _values(folder, folder.own_config()), settings.get("configs", {})
    path = named or (Path(FILE_NAME) if Path(FILE_NAME).exists() else None)
    # In an author's folder, the config is part of the exercise, and counts only as it was checked.
    is_read = path and (named or not authors_folder())
    values = _values(folder, load_config(path)) if path and is_read else defaults
    place = (path or folder.home / FILE_NAME).resolve()
    # An exercise's own config stays the same one when its folder moves.
    is_exercises = exercise and (not is_read or str(place.parent) == exercise["folder"])
    origin = "the exercise's" if is_exercises else shown(str(place))
    now = {name: settings.get(name, default) for name, default in defaults.items()}
    now["points"] = {part: worth for part, worth in now["points"].items() if worth}
    is_followed = named or origin in met or now["points"] in (defaults["points"], values["points"])
    before = now if named else met.get(origin) or (defaults if is_followed else values)
    changes = now | {name: value for name, value in values.items() if value != before.get(name, False)}
    course.set(**changes, exercise=exercise, configs=met | {origin: values} if path or is_followed else met)
    old, new, theirs = (", ".join(f"{p:g}" for p in side["points"].values()) for side in (now, changes, values))
    if old != new and "points" in settings:
        return f"The points change from {old} to {new}, for everyone in the course."
    return (
        f"The course keeps its points ({new}). To take those of {path}, add --config {path}."
        if path and theirs != new
        else ""
    )


def _record(folder: ExerciseFolder, source: Path | None) -> dict[str, str] | None:
    """The setting "exercise". ex8's own has none, and follows the installed version."""
    if folder.path == BUNDLED:
        return None
    record = {"name": folder.exercise.name, "folder": str(source or folder.path)}
    if folder.digest:
        record["copy"] = folder.digest
    return record


def exercise_of(settings: dict[str, Any], course: Course | None = None) -> ExerciseFolder:
    """The course's own copy. Until it has one, what this returns is unchecked, and is good only for reading marks."""
    if "points" not in settings:  # a new course takes the current folder's
        return current_exercise()
    record = settings.get("exercise")
    if not record:
        return load(BUNDLED)
    if "copy" not in record:
        return _unchecked(record, settings["points"])
    if course:
        return open_copy(course, record["copy"])
    course_folder = Path(os.environ[OPEN_COURSE])
    if copy := loaded_copy(course_folder, record["copy"]):
        return copy
    with Course(course_folder) as opened:
        return open_copy(opened, record["copy"])


def _unchecked(record: dict[str, str], points: dict[str, float]) -> ExerciseFolder:
    """Whatever has become of the author's folder, it must change no total."""
    path = Path(record["folder"])
    with suppress(Ex8Error):
        folder = load(path)
        if points.keys() <= set(map(str, folder.exercise.marked)):
            return folder
    return outline(record["name"], path, points)


def _values(folder: ExerciseFolder, config: Config) -> dict[str, Any]:
    points = {part: worth for part, worth in config.worth(folder.exercise.marked).items() if worth}
    by_name = {str(part): worth for part, worth in points.items()}
    return {"points": by_name, "seconds": config.time_limit_seconds, "fetch_data": config.fetch_data}


def set_points(course: Course, config: Config) -> None:
    """In place of a config file's. They hold until that file is edited."""
    course.set(**_values(exercise_of(course.settings(), course), config))
