"""Stands in for an exercise that cannot be loaded, so that a course's marks can still be read. It marks nothing."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ex8.parts import WrittenQuestion
from ex8_staff.exercise.definition import Exercise
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.imports import LocalModules
from ex8_staff.exercise.packages import MissingPackage


@dataclass(frozen=True, eq=False)
class Outline(ExerciseFolder):
    lack: str = ""  # the package for want of which a course's copy cannot be loaded, in a sentence

    def require_checked(self) -> None:
        if self.lack:
            raise MissingPackage(self.lack)
        super().require_checked()

    @cached_property
    def written(self) -> list[WrittenQuestion]:
        return list(self.exercise.questions.values())


def outline(name: str, path: Path, points: dict[str, float], lack: str = "") -> Outline:
    """All that is known of it is its name, and each part's number and points."""
    exercise = Exercise(name, name)

    @exercise.function(returns="result")
    def unknown() -> None:
        pass

    for part, worth in points.items():
        if part.isdigit():
            unknown.part(int(part), f"Part {part}", worth)
        else:
            exercise.question(part, f"Question {part}", worth, ["The rubric cannot be read just now."])
    return Outline(path, exercise, LocalModules(path), lack=lack)
