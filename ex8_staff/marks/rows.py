"""Makes a student's row of the gradebook from what the course holds. Nothing here reads or writes."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from ex8.english import number
from ex8.judging.verdict import Verdict
from ex8.parts import PartId, part_id
from ex8_staff.marks.hand_ins import Doubt, HandIn
from ex8_staff.marks.merged_rows import about_merged_decisions
from ex8_staff.marks.mistakes import MarkedMistakes, decisions_behind
from ex8_staff.marks.ownership import Ownership
from ex8_staff.marks.ownership_doubts import MIXED, OwnershipDoubts
from ex8_staff.marks.rule import Mark, mark
from ex8_staff.marks.timekeeping import Timekeeper
from ex8_staff.model.lateness import Deadline
from ex8_staff.model.records import Decision, ResultSummary, Student, Submission, WorksheetLine
from ex8_staff.model.sections import lists_section, sure_sections

Results = dict[int, list[ResultSummary]]  # by submission, oldest first


@dataclass
class Row:
    """One student's line in the gradebook, and all that it was worked out from."""

    student: Student
    mark: Mark
    hand_ins: list[HandIn]
    decisions: list[Decision]
    deadline: Deadline | None  # with their extension
    worksheet_times: list[str]
    hints: list[str]  # for staff alone, since they name other people's files
    verdicts: list[Verdict] = field(default_factory=list)  # once gradebook/feedback.py has read them

    @property
    def may_be_others(self) -> bool:
        """Whether it is still open whose code this is."""
        return any(doubt.key.startswith(MIXED) for doubt in self.mark.doubts)

    @property
    def surely_theirs(self) -> list[HandIn]:
        """The submissions that the student may see."""
        if not self.may_be_others:
            return self.hand_ins
        return [hand_in for hand_in in self.hand_ins if hand_in.submission.label.route == "endpoint"]

    @property
    def note(self) -> str:
        """For staff, as in grades.csv."""
        withdrawn = ["Withdrawn."] if self.student.withdrawn else []
        sentences = [*withdrawn, *self.mark.doubt_sentences, *self.mark.notes, *self.hints]
        for place, sentence in enumerate(sentences[:-1]):
            if sentence[-1:].isalnum():  # a reason that was typed with no full stop
                sentences[place] = f"{sentence}."
        return " ".join(sentences)

    def is_in(self, section: str) -> bool:
        """For an export, which must leave nobody out. So a piece of the roster's cell is enough."""
        return self.is_surely_in(section) or lists_section(self.student.section, section)

    def is_surely_in(self, section: str) -> bool:
        """Whether an assistant for that section may see them. Letter case does not matter."""
        section = section.casefold()
        if self.student.id.casefold().startswith(f"{section}/"):
            return True
        return any(name.casefold() == section for name in self.sections)

    @property
    def sections(self) -> list[str]:
        """By the roster, or because work of theirs was graded with that section."""
        names = sure_sections(self.student) + [hand_in.submission.section for hand_in in self.hand_ins]
        return [name for name in names if name]

    def id_within(self, section: str) -> str:
        """As that section's own gradebook has it."""
        prefix = f"{section}/"
        if section and self.student.id[: len(prefix)].casefold() == prefix.casefold():
            return self.student.id[len(prefix) :]
        return self.student.id


class RowMaker:
    """Applies the rule for marks to each student's submissions, with their times and the decisions about them."""

    def __init__(
        self,
        points: dict[PartId, float],
        deadline: Deadline | None,
        ownership: Ownership,
        decisions: list[Decision],
        worksheet_lines: list[WorksheetLine],
    ) -> None:
        self._points = points
        self._ownership = ownership
        self._decisions = decisions
        self._worksheet_lines = worksheet_lines
        self._ownership_doubts = OwnershipDoubts(ownership, decisions)
        self._timekeeper = Timekeeper(deadline, ownership, decisions, worksheet_lines)
        self.mistakes = MarkedMistakes(decisions)
        self._decisions_about: dict[str, list[Decision]] = defaultdict(list)  # by student
        self._take_outs: dict[int, list[Decision]] = defaultdict(list)  # by the submissions that they were made on
        for decision in decisions:
            for student in ownership.students_named(decision.name):
                self._decisions_about[student].append(decision)
            if decision.kind == "take out":
                for submission in decision.seen:
                    self._take_outs[submission].append(decision)

    def row(self, student: Student, submissions: list[Submission], results: Results, holds_marks: bool = False) -> Row:
        """With `holds_marks`, it is as the student sees it while the marks that a person gave are held back."""
        decisions = self._decisions_about.get(student.id, [])
        mistakes = self.mistakes
        if holds_marks:
            decisions = [decision for decision in decisions if not decision.is_a_mark]
            mistakes = MarkedMistakes([])
        hand_ins = []
        came_with_the_work: list[Decision] = []
        for submission, timing in zip(submissions, self._timekeeper.timings(student, submissions), strict=True):
            hand_in = HandIn(submission, results.get(submission.id, []), timing)
            brought = [] if holds_marks else self._brought_by(submission)
            hand_ins.append(mistakes.credited(hand_in, _oldest_first(decisions + brought)))
            came_with_the_work += brought
        decisions = _oldest_first(decisions + came_with_the_work) + decisions_behind(hand_ins)

        doubts = self._ownership_doubts.doubts(student, has_work=bool(submissions))
        doubts += about_merged_decisions(student, decisions)
        doubts += mistakes.about_work_that_left(hand_ins)
        doubts += self._changed_by_upgrade(student, submissions, results)
        result = mark(hand_ins, decisions, self._points, doubts)
        if holds_marks and result.status == "graded":
            result.status = "review"
        times = [line.time for line in self._timekeeper.worksheet_lines(student) if line.time]
        deadline = self._timekeeper.deadline_of(student)
        return Row(student, result, hand_ins, decisions, deadline, times, self._ownership_doubts.hints(student))

    def facts_about(self, student: Student, submissions: list[Submission]) -> object:
        """All that their mark goes by, beside the work. While it compares equal, it need not be worked out again."""
        return (
            self._points,
            self._ownership_doubts.doubts(student),
            self._ownership_doubts.hints(student),
            self._decisions_about.get(student.id),
            [self._brought_by(submission) for submission in submissions if submission.id in self._take_outs],
            student.merged,
            self._timekeeper.facts_about(student),
        )

    def _brought_by(self, submission: Submission) -> list[Decision]:
        """Those that took it out of a mistake, or put it back, while it was someone else's."""
        brought = []
        for decision in self._take_outs.get(submission.id, []):
            owners = set(self._ownership.owners_of(submission))
            if owners.isdisjoint(self._ownership.students_named(decision.name)):
                brought.append(decision)
        return brought

    def _changed_by_upgrade(self, student: Student, submissions: list[Submission], results: Results) -> list[Doubt]:
        """Today's rules may give another total than an earlier release did, for the same work and the same policy."""
        settled = None
        for decision in self._decisions_about.get(student.id, []):
            if decision.kind == "settled":
                settled = decision
            elif decision.kind == "override":  # staff have looked at the row since
                settled = None
        if not settled or not self._as_at_upgrade:
            return []
        work_then = [submission for submission in submissions if submission.id <= settled.value["last_submission"]]
        again = self._as_at_upgrade.row(student, work_then, results).mark
        total = again.total
        if again.doubts or number(total) == settled.value["total"]:  # with doubts, staff are asked already
            return []
        text = (
            f"Before ex8 was upgraded, the total was {settled.value['total']}. "
            f"The same work now comes to {number(total) or 'no mark'}. Accept the row, or override it."
        )
        return [Doubt(text, f"upgrade:{number(total)}")]

    @cached_property
    def _as_at_upgrade(self) -> "RowMaker | None":
        """One with the points, the deadline and the decisions of that day. None if a part has since been dropped."""
        first = next(decision for decision in self._decisions if decision.kind == "settled")
        points = {part_id(part): worth for part, worth in first.value["points"].items()}
        if not points.keys() <= self._points.keys():
            return None
        deadline = Deadline(**first.value["deadline"]) if first.value["deadline"] else None
        decisions = [decision for decision in self._decisions if decision.id < first.id]
        return RowMaker(points, deadline, self._ownership, decisions, self._worksheet_lines)


def _oldest_first(decisions: list[Decision]) -> list[Decision]:
    """Each once."""
    by_id = {decision.id: decision for decision in decisions}
    return [by_id[number] for number in sorted(by_id)]
