"""The exercise, the points, the time limit and the deadline. They belong to the course, and follow one config file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ex8.config import FILE_NAME, Config, load_config
from ex8.errors import Ex8Error
from ex8.parts import PartId, for_code
from ex8_staff.course.lateness import Deadline
from ex8_staff.course.store import Course
from ex8_staff.exercise.folder import ExerciseFolder, current_exercise, is_an_exercise, load
from ex8_staff.paths import BUNDLED
from ex8_staff.textfiles import shown


@dataclass(frozen=True)
class Policy:
    folder: ExerciseFolder
    points: dict[PartId, float]  # of the parts that have any. The others are practice, and are not graded.
    seconds: float
    deadline: Deadline | None = None
    fetch_data: bool | str = False
    holds_marks: bool = False  # whether students do not yet see the marks that a person gave

    @staticmethod
    def of(settings: dict[str, Any]) -> "Policy":
        folder = exercise_of(settings)
        values = (
            settings if {"points", "seconds"} <= settings.keys() else _values(folder, folder.own_config()) | settings
        )
        points = {
            part: values["points"][str(part)] for part in folder.exercise.marked if values["points"].get(str(part))
        }
        if not for_code(points):
            raise Ex8Error(f"None of the course's parts is left in the exercise. Run ex8 grade in {folder.path}.")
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


def take_config(course: Course, named: Path | None = None) -> str:
    """Apply what has changed in the current folder's config, or all of the one that is named. Returns what to say.

    A config that the course has not met applies only to a course that still has the exercise's own points. Otherwise a
    command that was run from the wrong folder would change everyone's total.
    """
    settings = course.settings()
    folder = exercise_of(settings)
    defaults, met = _values(folder, folder.own_config()), settings.get("configs", {})
    path = named or (Path(FILE_NAME) if Path(FILE_NAME).exists() else None)
    values, place = (
        _values(folder, load_config(path)) if path else defaults,
        (path or folder.home / FILE_NAME).resolve(),
    )
    # An exercise's own config stays the same one when its folder moves.
    origin = "the exercise's" if folder.path != BUNDLED and place.parent == folder.home else shown(str(place))
    now = {name: settings.get(name, default) for name, default in defaults.items()}
    now["points"] = {part: worth for part, worth in now["points"].items() if worth}
    is_followed = named or origin in met or now["points"] in (defaults["points"], values["points"])
    before = now if named else met.get(origin) or (defaults if is_followed else values)
    changes = now | {name: value for name, value in values.items() if value != before.get(name, False)}
    exercise = None if folder.path == BUNDLED else {"name": folder.exercise.name, "folder": str(folder.path)}
    course.set(**changes, exercise=exercise, configs=met | {origin: values} if path or is_followed else met)
    old, new, theirs = (", ".join(f"{p:g}" for p in side["points"].values()) for side in (now, changes, values))
    if old != new and "points" in settings:
        return f"The points change from {old} to {new}, for everyone in the course."
    return (
        f"The course keeps its points ({new}). To take those of {path}, add --config {path}."
        if path and theirs != new
        else ""
    )


def exercise_of(settings: dict[str, Any]) -> ExerciseFolder:
    """A new course takes the current folder's. After that, a copy here stands in for it, since folders get moved."""
    if "points" not in settings:
        return current_exercise()
    own, is_here = settings.get("exercise"), is_an_exercise(Path.cwd()) and Path.cwd().resolve() != BUNDLED
    if not is_here:
        return load(Path(own["folder"]) if own else BUNDLED)
    if not own or (load(Path.cwd()).exercise.name != own["name"] and str(Path.cwd().resolve()) != own["folder"]):
        raise Ex8Error("That course is for another exercise than this folder's. Name a new --course.")
    return load(Path.cwd())


def _values(folder: ExerciseFolder, config: Config) -> dict[str, Any]:
    points = {part: worth for part, worth in config.worth(folder.exercise.marked).items() if worth}
    by_name = {str(part): worth for part, worth in points.items()}
    return {"points": by_name, "seconds": config.time_limit_seconds, "fetch_data": config.fetch_data}


def set_points(course: Course, config: Config) -> None:
    """In place of a config file's. They hold until that file is edited."""
    course.set(**_values(exercise_of(course.settings()), config))
