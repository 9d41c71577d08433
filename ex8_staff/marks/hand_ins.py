"""What the rule for marks works with."""

from dataclasses import dataclass, field

from ex8.parts import PartId
from ex8_staff.model.lateness import Timing
from ex8_staff.model.records import Decision, ResultSummary, Submission


@dataclass(frozen=True)
class Doubt:
    """A reason why a row is not settled, as a question for staff."""

    text: str
    key: str = ""  # by which an acceptance answers it. Without one, it cannot be accepted.
    part: PartId | None = None


@dataclass(frozen=True)
class Credit:
    """What a wrong part is given for its mistake: by staff's decision, or else a share from the definition."""

    decision: Decision | None = None
    share: float = 0

    @property
    def comment(self) -> str:
        return self.decision.reason if self.decision else ""

    def points(self, worth: float) -> float:
        if self.decision:
            return points_given(self.decision, worth)
        return share_of(worth, self.share)


@dataclass(frozen=True, slots=True)
class HandIn:
    """A submission as it stands for one student: with its results, and how late it is for them."""

    submission: Submission
    results: list[ResultSummary]  # oldest first. The newest counts.
    timing: Timing
    credits: dict[int, Credit] = field(default_factory=dict)  # by part, for its newest result
    credits_before: dict[int, Credit] = field(default_factory=dict)  # for older ones, whose mistakes had other ids
    taken_out: dict[str, Decision] = field(default_factory=dict)  # by mistake: what keeps this work out of it

    @property
    def moment(self) -> float:
        """When it was handed in or, where that is not known, when it was stored."""
        return self.timing.at or self.submission.stored_at

    @property
    def is_unreadable(self) -> bool:
        """Whether it was graded, and held nothing that could be run."""
        return bool(self.results) and not self.results[-1].statuses

    @property
    def is_blank(self) -> bool:
        """Whether it was graded, and attempts no part and answers no question."""
        if not self.results or self.results[-1].answers:
            return False
        return set(self.results[-1].statuses.values()) == {"not attempted"}

    def is_out_of(self, mistake: str, root: str = "") -> bool:
        """Work that is out of a mistake is also out of those that come from calling its function."""
        return mistake in self.taken_out or root in self.taken_out

    def status(self, part: int) -> str | None:
        """None if it has not been judged on this part."""
        if not self.results:
            return None
        statuses = self.results[-1].statuses
        if part in statuses:
            return statuses[part]
        if statuses and not self.submission.digest:  # its code was not kept, so it never will be
            return "not attempted"
        return None

    def earns(self, part: int, worth: float) -> float:
        """The points that it surely earns, after its late penalty."""
        return share_of(self.before_penalty(part, worth), self.timing.least)

    def before_penalty(self, part: int, worth: float) -> float:
        """The points that it would earn if it were on time."""
        if self.status(part) == "passed":
            return worth
        if part in self.credits:
            return self.credits[part].points(worth)
        return 0

    def could_earn(self, worth: float) -> float:
        """The most that its lateness could leave of a part."""
        return share_of(worth, self.timing.most)

    def answer(self, question: str) -> str:
        """To a written question. Empty if there is none."""
        if not self.results:
            return ""
        return self.results[-1].answers.get(question, "")

    def doubt_about_time(self, part: PartId) -> Doubt:
        key = f"time:{self.submission.id}:{part}:{self.timing.due}"
        return Doubt(f"{self.timing.note} {self.timing.remedy}", key, part)


def share_of(worth: float, share: float) -> float:
    if share == 1:
        return worth
    return round(worth * share, 2)


def points_given(override: Decision, worth: float) -> float:
    """What a person's mark comes to. It keeps its share of the part when the part's points change."""
    was_worth = override.value["worth"]
    if not was_worth:  # the first release did not keep it
        return min(override.value["points"], worth)
    if was_worth == worth:
        return override.value["points"]
    return share_of(worth, override.value["points"] / was_worth)
