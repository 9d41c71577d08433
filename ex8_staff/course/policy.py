"""The points, the time limit and the deadline. They belong to the course, and follow one config file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ex8.config import FILE_NAME, Config, load_config
from ex8_staff.course.lateness import Deadline
from ex8_staff.course.store import Course
from ex8_staff.paths import ROOT
from ex8_staff.submissions.files import shown


@dataclass(frozen=True)
class Policy:
    points: dict[int, float]
    seconds: float
    deadline: Deadline | None

    @staticmethod
    def of(settings: dict[str, Any]) -> "Policy":
        values = (
            settings if {"points", "seconds"} <= settings.keys() else _values(load_config(ROOT / FILE_NAME)) | settings
        )
        points = {int(part): worth for part, worth in values["points"].items()}
        return Policy(points, values["seconds"], Deadline(**values["deadline"]) if values.get("deadline") else None)


def take_config(course: Course, path: Path | None = None) -> str:
    """Apply what has changed in the current folder's config, or all of the one that is named. Returns what to say.

    A config that the course has not met applies only to a course that still has the default points. Otherwise a
    command that was run from the wrong folder would change everyone's total.
    """
    named, path = path is not None, path or Path(FILE_NAME)
    defaults, settings = _values(load_config(ROOT / FILE_NAME)), course.settings()
    now = {name: settings.get(name, default) for name, default in defaults.items()}
    values, met = _values(load_config(path)) if named or path.exists() else now, settings.get("configs", {})
    place = shown(str(path.resolve()))
    before = (
        now
        if named
        else met.get(place) or (defaults if now["points"] in (defaults["points"], values["points"]) else values)
    )
    changes = now | {name: value for name, value in values.items() if value != before[name]}
    course.set(**changes, configs=met | {place: values} if path.exists() else met)
    old, new, theirs = (", ".join(f"{p:g}" for p in side["points"].values()) for side in (now, changes, values))
    if old != new and "points" in settings:
        return f"The points change from {old} to {new}, for everyone in the course, as {path} says."
    return f"The course keeps its points ({new}). To take those of {path}, add --config {path}." * (theirs != new)


def _values(config: Config) -> dict[str, Any]:
    return {"points": {str(part): worth for part, worth in config.points.items()}, "seconds": config.time_limit_seconds}
