"""Finds the mistakes that several students share."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from ex8.english import named_parts
from ex8.judging.verdict import Finding, Line, Verdict
from ex8.lines.verdicts import VAGUE
from ex8.parts import Part

NOT_BEGUN = ("blank", "undefined", "unregistered")
TRACE_FRAME = re.compile(r"(?m)^(.+), line (\d+)(?:, in .+)?:\n(.*)")


@dataclass
class Example:
    """One student's making of a mistake."""

    student: str
    verdict: Verdict
    finding: Finding

    @property
    def lines(self) -> list[Line]:
        return _lines_at_fault(self.finding)


@dataclass
class CommonMistake:
    finding: Finding  # with the cause that most were told
    parts: str  # in words
    examples: list[Example]  # one for each student


def common_mistakes(feedback: dict[str, list[Verdict]], parts: dict[int, Part]) -> list[CommonMistake]:
    """Most common first. Work that was not begun is in the pass rates, and is no mistake."""
    alike = defaultdict(list)
    for student, verdicts in feedback.items():
        for verdict in verdicts:
            for finding in verdict.findings:
                if verdict.status == "grader fault" or finding.name in NOT_BEGUN:
                    continue
                function = parts[int(verdict.part)].function
                alike[function, _kind(finding)].append(Example(student, verdict, finding))
    mistakes = [_summarised(examples) for examples in alike.values()]
    return sorted(mistakes, key=lambda mistake: len(mistake.examples), reverse=True)


def raised_at(trace: str) -> list[Line]:
    """The lines that an exception's trace quotes, the innermost first."""
    lines = []
    for place, number, text in reversed(TRACE_FRAME.findall(trace)):
        lines.append(Line(place, int(number), text, "The error is raised here."))
    return lines


def _summarised(examples: list[Example]) -> CommonMistake:
    causes = Counter(example.finding.cause for example in examples)
    usual = max(examples, key=lambda example: causes[example.finding.cause])
    parts = named_parts({example.verdict.part for example in examples})
    by_student = {example.student: example for example in examples}
    return CommonMistake(usual.finding, parts, list(by_student.values()))


def _lines_at_fault(finding: Finding) -> list[Line]:
    return finding.lines or raised_at(finding.trace)[:1]


def _kind(finding: Finding) -> tuple[str, ...]:
    """Where the cause gives only a symptom, the lines tell mistakes apart. With neither, little is known."""
    if finding.named and not finding.trace:
        return (finding.name,)
    if finding.lines and finding.lines[0].remark not in VAGUE:
        remarks = [line.remark for line in finding.lines]
        return (finding.name, *remarks)
    without_spaces = ["".join(line.text.split()) for line in _lines_at_fault(finding)]
    return (finding.name, *without_spaces)
