"""Fills the templates. The files in a course folder and the server's live pages are the same pages."""

import re
import time
from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from ex8.english import counted, listed, named_parts, number
from ex8.judging.verdict import Verdict
from ex8.pictures import ADDRESS
from ex8.report import Report
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.policy import Policy
from ex8_staff.marks import answers
from ex8_staff.marks.ownership import Waiting
from ex8_staff.marks.rows import Row
from ex8_staff.model.lateness import Deadline, shown_time
from ex8_staff.model.records import Submission
from ex8_staff.paths import STAFF
from ex8_staff.reports.figures import class_figures
from ex8_staff.reports.markdown import rendered
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import read_work

TEMPLATE_FOLDER = STAFF / "reports/templates"
MARKUP = re.compile(r"[<$*#\\]|]:")
CODE_SPAN = re.compile("`([^`]+)`")
FILE_HEADING = re.compile(r"^\[In .+]$", re.MULTILINE)  # grading puts one over each answer, if files differ
# The course of the page that is being filled. An imported macro cannot see the values that its page was given.
_COURSE: ContextVar[Course | None] = ContextVar("course")


def _feedback(verdicts: list[Verdict], total: str = "Total") -> Markup:
    return Markup(Report(verdicts, total=total).html())  # it escapes everything that it is given


def _answer(text: str, submission: Submission) -> Markup:
    """Its pictures are read only now, so that a server does not hold a class's in memory."""
    course = _COURSE.get()
    if course and ADDRESS.search(text):
        return rendered(text, read_work(course, submission.id).pictures)
    return rendered(text, None)


def _without_file_names(text: str) -> str:
    """Students name their files after themselves."""
    if not FILE_HEADING.match(text):
        return text
    return FILE_HEADING.sub("[In one of several files]", text)


def _markdown(text: str) -> Markup:
    return rendered(text, {})


def _with_code(text: str) -> Markup:
    """What lies between two backticks is code."""
    return Markup(CODE_SPAN.sub(r"<code>\1</code>", str(escape(text))))


def _is_marked_up(text: str) -> bool:
    """Whether rendering may hide or change something that a marker would want to see."""
    without_pictures = re.sub(rf"{ADDRESS.pattern}#", "", text)
    return bool(MARKUP.search(without_pictures))


def _time(moment: float, policy: Policy) -> str:
    return shown_time(moment, policy.zone)


def is_still_open(deadline: Deadline | None) -> bool:
    """Until then, the rubric would tell a student what to write in a new answer."""
    return deadline is not None and not deadline.has_passed(time.time())


def _local_time(moment: float, policy: Policy) -> str:
    """As a form's field for a date and time holds it, such as 2030-03-15T23:59."""
    day, clock = _time(moment, policy).split()[:2]
    return f"{day}T{clock[:5]}"


def _definitions(verdicts: list[Verdict]) -> list[tuple[str, str]]:
    """Each piece of code once, after a heading that names the parts that it was marked for."""
    verdicts_by_code = defaultdict(list)
    for verdict in verdicts:
        if verdict.code and isinstance(verdict.part, int):
            verdicts_by_code[verdict.code].append(verdict)
    definitions = []
    for code, on_this_code in verdicts_by_code.items():
        parts = named_parts(verdict.part for verdict in on_this_code)
        titles = listed(verdict.title for verdict in on_this_code)
        definitions.append((f"{parts}: {titles}", code))
    return definitions


TEMPLATES = Environment(
    loader=FileSystemLoader(TEMPLATE_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(
    is_still_open=is_still_open,
    counted=counted,
    definitions=_definitions,
    feedback=_feedback,
    local_time=_local_time,
    markdown=_markdown,
    named_parts=named_parts,
    number=number,
    rendered=_answer,
    time=_time,
    with_code=_with_code,
    without_file_names=_without_file_names,
)
TEMPLATES.tests.update(marked_up=_is_marked_up)
TEMPLATES.globals.update(ticked_rubric=answers.ticked_rubric, versions=answers.versions)


def fill(template: Template, values: dict[str, Any]) -> str:
    """A page that shows written answers needs `course` among its values, for their pictures."""
    before = _COURSE.set(values.get("course"))
    try:
        return template.render(values)
    finally:
        _COURSE.reset(before)


def render(template: str, **values: Any) -> str:
    """Fill the template of that name in this folder."""
    return fill(TEMPLATES.get_template(template), values)


def feedback_page(book: Gradebook, row: Row, verdicts: list[Verdict]) -> str:
    """For the student. While it is open whose code it is, they see none of it."""
    shown = [] if row.may_be_others else verdicts
    return render("feedback.html", row=row, verdicts=shown, policy=book.policy, course=book.course)


def class_report(book: Gradebook, rows: list[Row], waiting: list[Waiting], link: Callable[[str], str]) -> str:
    """For staff. `link` gives the address of a student's feedback."""
    figures = class_figures(book, rows)
    return render("report.html", figures=figures, rows=rows, waiting=waiting, link=link, policy=book.policy)


def answers_page(book: Gradebook, rows: list[Row]) -> str:
    """The written answers, one question across the class. Nothing if no question has points."""
    exercise = book.policy.folder.exercise
    points = book.policy.points
    questions = [question for name, question in exercise.questions.items() if name in points]
    if not questions:
        return ""
    return render(
        "answers.html",
        rows=[row for row in rows if row.hand_ins],
        questions=questions,
        points=points,
        rubrics=exercise.rubrics,
        course=book.course,
    )
