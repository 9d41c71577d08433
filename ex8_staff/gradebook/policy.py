"""An assignment's settings, as the rest of ex8 goes by them.

seed         of its test cases
exercise     its name, the author's folder and the course's copy; or None for ex8's own
points       by part, as text
seconds      the time limit
fetch_data   whether handouts fetch the exercise's data, or else from where
deadline     the fields of a Deadline, or None
lms_due      its due date in the LMS, or 0 for none
holds_marks  whether students do not yet see the marks that a person gave
opens_at     from when students see it, or None while it is hidden
zone         the time zone that its opening was given in. A deadline has its own.
"""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ex8.config import Config
from ex8.errors import Ex8Error
from ex8.parts import PartId, for_code
from ex8_staff.exercise.folder import ExerciseFolder, load
from ex8_staff.exercise.outline import outline
from ex8_staff.exercise.packages import MissingPackage
from ex8_staff.model.lateness import Deadline
from ex8_staff.paths import BUNDLED
from ex8_staff.store.assignments import zone_of
from ex8_staff.store.copies import open_copy, place_of_copy
from ex8_staff.store.course import Course
from ex8_staff.textfiles import hashed


class TakenOut(Ex8Error):
    """The action that added the assignment has been undone."""


@dataclass(frozen=True)
class Policy:
    """What an assignment is marked by, and what its students see."""

    folder: ExerciseFolder
    points: dict[PartId, float]  # of the parts that have any. The others are practice, and are not graded.
    seconds: float
    deadline: Deadline | None = None
    fetch_data: bool | str = False
    holds_marks: bool = False
    seed: str = ""
    opens_at: float | None = None
    lms_due: float = 0
    zone: str | None = None  # in which its times are shown, and typed ones are read

    @staticmethod
    def of(course: Course, settings: dict[str, Any]) -> "Policy":
        """From an assignment's settings. The course has the copy of its exercise."""
        if "seed" not in settings:
            raise TakenOut("That assignment has been taken out of the course.")
        folder = exercise_of(course, settings)
        points = {}
        for part in folder.exercise.marked:
            if settings["points"].get(str(part)):
                points[part] = settings["points"][str(part)]
        if not for_code(points):
            raise Ex8Error("None of the course's parts is left in the exercise. Add it to the course again.")
        return Policy(
            folder,
            points,
            settings["seconds"],
            deadline=_deadline_in(settings),
            fetch_data=settings["fetch_data"],
            holds_marks=settings.get("holds_marks", False),
            seed=settings["seed"],
            opens_at=settings.get("opens_at"),
            lms_due=settings.get("lms_due", 0),
            zone=zone_of(course, settings),
        )

    @staticmethod
    def from_config(folder: ExerciseFolder) -> "Policy":
        """Where there is no course."""
        config = folder.config()
        return Policy(folder, points_in(config, folder), config.time_limit_seconds)

    @property
    def full_marks(self) -> float:
        return sum(self.points.values())

    @property
    def points_digest(self) -> str:
        """A form sends this back, so that a mark is never read on another scale than it was typed for."""
        return hashed(repr([(part, float(worth)) for part, worth in self.points.items()]))[:12]

    def is_open(self, moment: float | None = None) -> bool:
        """Whether students see it, now or at that moment."""
        return self.opens_at is not None and self.opens_at <= (moment or time.time())

    def config(self, endpoint: str | None = None) -> Config:
        """For a handout or an autograder."""
        points = dict.fromkeys(self.folder.exercise.marked, 0.0) | self.points
        return Config(endpoint=endpoint, points=points, time_limit_seconds=self.seconds, fetch_data=self.fetch_data)


def points_in(config: Config, folder: ExerciseFolder) -> dict[PartId, float]:
    """Of the exercise's parts that the config leaves any."""
    every_part = config.worth(folder.exercise.marked)
    return {part: worth for part, worth in every_part.items() if worth}


def exercise_of(course: Course, settings: dict[str, Any]) -> ExerciseFolder:
    """The course's own copy. With none, or none that loads here, what this returns is good only for reading marks."""
    record = settings["exercise"]
    if not record:
        return load(BUNDLED)
    if "copy" not in record:
        return _unchecked(record, settings["points"])
    try:
        return open_copy(course, record["copy"])
    except MissingPackage as lack:
        return outline(record["name"], place_of_copy(course, record["copy"]), settings["points"], str(lack))


def _deadline_in(settings: dict[str, Any]) -> Deadline | None:
    if not settings.get("deadline"):
        return None
    deadline = Deadline(**settings["deadline"])
    if not deadline.is_from_lms:
        return deadline
    return replace(deadline, at=settings["lms_due"]) if settings.get("lms_due") else None


def _unchecked(record: dict[str, str], points: dict[str, float]) -> ExerciseFolder:
    """Whatever has become of the author's folder, it must change no total."""
    path = Path(record["folder"])
    with suppress(Ex8Error):
        folder = load(path)
        parts = {str(part) for part in folder.exercise.marked}
        if points.keys() <= parts:
            return folder
    return outline(record["name"], path, points)
