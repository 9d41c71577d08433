"""What a submission is marked against."""

from dataclasses import dataclass
from functools import cached_property

from ex8.judging.key import Key
from ex8.parts import Part
from ex8_staff.exercise.folder import ExerciseFolder


@dataclass(frozen=True)
class MarkScheme:
    folder: ExerciseFolder
    points: dict[int, float]  # of the parts to be marked
    seconds: float  # the time limit on one call
    seed: str  # from which the cases are drawn
    fixed_seed: str = ""  # of the cases on which the class's mistakes are compared, if those are other ones

    @cached_property
    def parts(self) -> dict[int, Part]:
        return {number: part for number, part in self.folder.exercise.parts.items() if number in self.points}

    @cached_property
    def keys(self) -> dict[str, Key]:
        """By task."""
        names = dict.fromkeys(part.task for part in self.parts.values())
        return {name: self.folder.exercise.functions[name].draw(self.seed) for name in names}

    @cached_property
    def result_entries(self) -> int:
        """The most that the results of one attempt may have in all."""
        return max((len(key.task.outputs) * sum(key.limits) for key in self.keys.values()), default=0)

    @cached_property
    def calls(self) -> str:
        """All that the confined child learns of the keys: a JSON object of each function's inputs."""
        entries = [f'"{name}":{key.calls_text}' for name, key in self.keys.items()]
        return "{" + ",".join(entries) + "}"
