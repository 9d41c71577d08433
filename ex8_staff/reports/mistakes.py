"""Says what the class's mistakes are: each one's cause, and each member's lines."""

import re
from collections import Counter
from dataclasses import dataclass

from ex8.judging.verdict import Finding, Line, Verdict
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.mistakes import ClassMistake, Member
from ex8_staff.store.results import read_verdicts

TRACE_FRAME = re.compile(r"(?m)^(.+), line (\d+)(?:, in .+)?:\n(.*)")


@dataclass
class Example:
    """One student's making of a mistake."""

    member: Member
    verdicts: list[Verdict]  # on the mistake's parts

    @property
    def student(self) -> str:
        return self.member.row.student.id

    @property
    def findings(self) -> list[Finding]:
        """Each cause once."""
        by_cause: dict[str, Finding] = {}
        for verdict in self.verdicts:
            for finding in verdict.findings:
                by_cause.setdefault(finding.cause, finding)
        return list(by_cause.values())

    @property
    def lines(self) -> list[Line]:
        """Those at fault, each once."""
        by_place: dict[tuple[str, int], Line] = {}
        for verdict in self.verdicts:
            for finding in verdict.findings:
                for line in finding.lines or raised_at(finding.trace)[:1]:
                    by_place.setdefault((line.place, line.number), line)
        return list(by_place.values())

    @property
    def code(self) -> str:
        return "\n\n".join(dict.fromkeys(verdict.code for verdict in self.verdicts))


@dataclass
class DescribedMistake:
    mistake: ClassMistake
    examples: list[Example]  # one for each member
    with_a_second_slip: list[Example]
    callers: list["DescribedMistake"]

    @property
    def findings(self) -> list[Finding]:
        """With the causes that most members were told."""
        causes = [tuple(finding.cause for finding in example.findings) for example in self.examples]
        [(usual, _)] = Counter(causes).most_common(1)
        return self.examples[causes.index(usual)].findings

    @property
    def usual_remark(self) -> str:
        """What most members were told of their line, where the cause gives only a symptom."""
        if all(finding.named for finding in self.findings):
            return ""
        remarks = Counter(example.lines[0].remark for example in self.examples if example.lines)
        return max(remarks, key=remarks.__getitem__, default="")


def described(book: Gradebook, mistakes: list[ClassMistake]) -> list[DescribedMistake]:
    """It reads the members' feedback."""
    result_ids = []
    for mistake in mistakes:
        result_ids += [member.hand_in.results[-1].id for member in mistake.members + mistake.with_a_second_slip]
    stored = read_verdicts(book.course, result_ids)

    def example(member: Member, mistake: ClassMistake) -> Example:
        verdicts = stored[member.hand_in.results[-1].id]
        return Example(member, [verdict for verdict in verdicts if verdict.part in mistake.parts])

    descriptions = []
    for mistake in mistakes:
        examples = [example(member, mistake) for member in mistake.members]
        with_a_second_slip = [example(member, mistake) for member in mistake.with_a_second_slip]
        descriptions.append(DescribedMistake(mistake, examples, with_a_second_slip, described(book, mistake.callers)))
    return descriptions


def raised_at(trace: str) -> list[Line]:
    """The lines that an exception's trace quotes, the innermost first."""
    lines = []
    for place, number, text in reversed(TRACE_FRAME.findall(trace)):
        lines.append(Line(place, int(number), text, "The error is raised here."))
    return lines
