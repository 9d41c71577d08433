"""What the rule for marks works with."""

from collections.abc import Iterator
from dataclasses import dataclass

from ex8.parts import PartId
from ex8_staff.course.lateness import Timing
from ex8_staff.course.records import Decision, Outcome, Submission


@dataclass(frozen=True)
class Doubt:
    text: str
    key: str = ""  # by which an acceptance answers it. Without one, it cannot be accepted.
    part: PartId | None = None


@dataclass(frozen=True, slots=True)
class Entry:
    """A submission, as it stands for one student."""

    submission: Submission
    results: list[Outcome]  # oldest first. The newest counts.
    timing: Timing

    def status(self, part: int) -> str | None:
        """None if it has not been judged on this part. Work whose code was not kept never will be."""
        statuses = self.results[-1].statuses if self.results else {}
        return statuses.get(part, "not attempted" if statuses and not self.submission.digest else None)

    def earns(self, part: int, worth: float) -> float:
        return share_of(worth, self.timing.least) if self.status(part) == "passed" else 0

    def answer(self, question: str) -> str:
        return self.results[-1].answers.get(question, "") if self.results else ""

    def untimed(self, part: PartId) -> Doubt:
        text = f"{self.timing.note} Give the time at which it was handed in, or accept the lower mark."
        if self.submission.label.route == "moodle" and not self.timing.least:
            text += " Importing the worksheet that goes with each download gives the times."
        return Doubt(text, f"time:{self.submission.id}:{part}:{self.timing.due}", part)


def share_of(worth: float, share: float) -> float:
    return worth if share == 1 else round(worth * share, 2)


def against_new_worth(override: Decision, part: PartId, worth: float) -> Iterator[Doubt]:
    points, was_worth = override.value["points"], override.value["worth"]
    if points > worth:
        yield Doubt(f"It is now worth only {worth:g}; override it again.", part=part)
    elif points and was_worth not in (worth, None):
        text = (
            f"It was worth {was_worth:g} when it was overridden, and is now worth {worth:g}. Does the override stand?"
        )
        yield Doubt(text, f"worth:{override.id}:{worth:g}", part)
