"""What the endpoint says about a submission."""

from dataclasses import dataclass, field

from ex8.english import number, percent_off
from ex8.judging.verdict import Verdict


@dataclass
class Receipt:
    """That there is one means that the work is stored. The rest is known once it has been graded."""

    student: str
    verdicts: list[Verdict] | None = None
    notes: list[str] = field(default_factory=list)
    share: float = 1  # of its points that it keeps, after the late policy
    total: float | None = None  # the student's mark in the gradebook, over all their work
    is_settled: bool = False

    def heading(self) -> str:
        """The first thing that the student reads after submitting."""
        if self.verdicts is None:
            return (
                f"Submitted as {self.student}. Your work is stored, and will be graded soon."
                "\nBelow is this computer's self-check."
            )
        if self.share == 1:
            return f"Submitted as {self.student}. {self._mark_so_far()}"
        cost = "it is kept, but does not count"
        if self.share:
            cost = f"{percent_off(self.share)} is taken off"
        return f"Submitted LATE as {self.student}: {cost}. {self._mark_so_far()}"

    def _mark_so_far(self) -> str:
        text = "You have no mark yet."
        if self.total is not None:
            text = f"Your mark, from the best of each part, is {number(self.total)}."
        if not self.is_settled:
            text += " That may still change."
        return text
