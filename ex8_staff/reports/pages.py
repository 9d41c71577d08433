"""Fills the templates. The files in a course folder and the server's live pages are the same pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ex8.english import counted, listed, named_parts, number
from ex8.judging.verdict import Finding, Line, Verdict
from ex8.lines.verdicts import VAGUE
from ex8.parts import Part
from ex8.pictures import ADDRESS
from ex8.report import Report
from ex8_staff.gradebook.book import Gradebook, Row
from ex8_staff.gradebook.policy import Policy
from ex8_staff.marks import answers
from ex8_staff.marks.ownership import Waiting
from ex8_staff.model.lateness import shown_time
from ex8_staff.model.records import Submission
from ex8_staff.paths import STAFF
from ex8_staff.reports.markdown import rendered
from ex8_staff.store import ledger
from ex8_staff.store.course import Course

Feedback = dict[str, list[Verdict]]  # by student
# The course of the page that is being filled. An imported macro cannot see the values that its page was given.
_COURSE: ContextVar[Course | None] = ContextVar("course")


def _feedback(verdicts: list[Verdict], total: str = "Total") -> Markup:
    return Markup(Report(verdicts, total=total).html())  # it escapes everything that it is given


def _answer(text: str, submission: Submission) -> Markup:
    """Its pictures are read only now, so that a server does not hold a class's in memory."""
    course = _COURSE.get()
    if course and ADDRESS.search(text):
        return rendered(text, ledger.read_work(course, submission.id).pictures)
    return rendered(text, None)


def _is_marked_up(text: str) -> bool:
    """Whether rendering may hide or change something that a marker would want to see."""
    return bool(re.search(r"[<$*#\\]|]:", re.sub(rf"{ADDRESS.pattern}#", "", text)))


def _time(moment: float, policy: Policy) -> str:
    return shown_time(moment, policy.deadline and policy.deadline.zone or None)


def _definitions(verdicts: list[Verdict]) -> list[tuple[str, str]]:
    """Each piece of code once, under the parts that it was marked for."""
    parts = defaultdict(list)
    for verdict in (verdict for verdict in verdicts if verdict.code and isinstance(verdict.part, int)):
        parts[verdict.code].append(verdict)
    return [
        (f"{named_parts(v.part for v in own)}: {listed(v.title for v in own)}", code) for code, own in parts.items()
    ]


TEMPLATES = Environment(
    loader=FileSystemLoader([STAFF / "reports/templates", STAFF / "web/templates"]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(number=number, feedback=_feedback, definitions=_definitions, counted=counted)
TEMPLATES.filters.update(time=_time, local_time=lambda *own: _time(*own)[:16].replace(" ", "T"))
TEMPLATES.filters.update(rendered=_answer)
TEMPLATES.tests.update(marked_up=_is_marked_up)
TEMPLATES.globals.update(versions=answers.versions, unmarked=answers.UNMARKED)


@dataclass
class CommonMistake:
    finding: Finding
    parts: str
    code: dict[str, str]  # by student
    lines: dict[str, list[Line]]


def render(template: str, **values: Any) -> str:
    """A page that shows written answers needs `course` among its values, for their pictures."""
    before = _COURSE.set(values.get("course"))
    try:
        return TEMPLATES.get_template(template).render(values)
    finally:
        _COURSE.reset(before)


def feedback_page(book: Gradebook, row: Row, verdicts: list[Verdict]) -> str:
    """For the student. While it is open whose code it is, they see none of it."""
    shown = [] if row.may_be_others else verdicts
    return render("feedback.html", row=row, verdicts=shown, policy=book.policy, course=book.course)


def class_report(book: Gradebook, rows: list[Row], waiting: list[Waiting], link: Callable[[str], str]) -> str:
    return render("report.html", **class_figures(book, rows), waiting=waiting, link=link)


def class_figures(book: Gradebook, rows: list[Row]) -> dict[str, Any]:
    feedback = book.feedback(rows)
    marked, points = [row for row in rows if row.mark.total is not None], book.policy.points
    totals, full = [row.mark.total or 0 for row in marked], sum(points.values())
    exercise = book.policy.folder.exercise
    bins = Counter(min(10, int(round(10 * total / full, 6))) for total in totals)
    return dict(  # noqa: C408
        rows=rows,
        parts={part: exercise.marked[part].title for part in points},
        full=full,
        deadline=book.policy.deadline,
        statuses=Counter(row.mark.status for row in rows),
        marked=len(marked),
        averages={"mean": round(fmean(totals), 1), "median": median(totals)} if totals else {},
        histogram=[(10 * step, bins[step]) for step in range(11)],
        passes=Counter(
            v.part for row in marked for v in feedback[row.student.id] if v.status == "passed" or v.points == v.worth
        ),
        mistakes=common_mistakes(feedback, exercise.parts),
    )


def answers_page(book: Gradebook, rows: list[Row]) -> str:
    """The written answers, one question across the class. Nothing if no question has points."""
    exercise, points = book.policy.folder.exercise, book.policy.points
    questions = [question for name, question in exercise.questions.items() if name in points]
    values = {"questions": questions, "points": points, "rubrics": exercise.rubrics, "course": book.course}
    return render("answers.html", rows=[row for row in rows if row.hand_ins], **values) if questions else ""


def common_mistakes(feedback: Feedback, parts: dict[int, Part]) -> list[CommonMistake]:
    """Most common first. Work that was not begun is in the pass rates, and is no mistake."""
    seen: dict[tuple[str, ...], list[tuple[str, Verdict, Finding]]] = defaultdict(list)
    for student, verdicts in feedback.items():
        for verdict in verdicts:
            for finding in verdict.findings:
                if verdict.status != "grader fault" and finding.name not in ("blank", "undefined", "unregistered"):
                    seen[(parts[int(verdict.part)].function, *_kind(finding))].append((student, verdict, finding))
    mistakes = []
    for cases in seen.values():
        usual = Counter(finding.cause for _, _, finding in cases).most_common(1)[0][0]
        finding = next(finding for _, _, finding in cases if finding.cause == usual)
        sunk = named_parts({verdict.part for _, verdict, _ in cases})
        lines = {student: own.lines or raised_at(own.trace)[:1] for student, _, own in cases}
        mistakes.append(CommonMistake(finding, sunk, {student: verdict.code for student, verdict, _ in cases}, lines))
    return sorted(mistakes, key=lambda mistake: -len(mistake.code))


def raised_at(trace: str) -> list[Line]:
    """The lines that an exception's trace quotes, the innermost first."""
    frames = re.findall(r"(?m)^(.+), line (\d+)(?:, in .+)?:\n(.*)", trace)
    return [Line(place, int(number), text, "The error is raised here.") for place, number, text in frames[::-1]]


def _kind(finding: Finding) -> tuple[str, ...]:
    """Where the cause gives only a symptom, the lines tell mistakes apart. With neither, little is known."""
    if finding.named and not finding.trace:
        return (finding.name,)
    lines = finding.lines or raised_at(finding.trace)[:1]
    is_telling = finding.lines and finding.lines[0].remark not in VAGUE
    return finding.name, *(line.remark if is_telling else "".join(line.text.split()) for line in lines)
