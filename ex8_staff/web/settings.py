"""An assignment's points and deadline, and what its students see."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Form, Response
from pydantic import ValidationError

from ex8.config import Config, in_words
from ex8.errors import Ex8Error
from ex8_staff.actions.settings import FROM_THE_LMS, hold_marks, set_deadline, set_opening, set_points
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.policy import Policy
from ex8_staff.lti.platforms import platform_of
from ex8_staff.lti.status import who_charges
from ex8_staff.model.records import Decision
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentBook, Render
from ex8_staff.web.fields import FormText, SentForm, Text, text_field, typed_number
from ex8_staff.web.guards import guarded_router

for_instructors = guarded_router()


@for_instructors.get("/settings")
def settings_forms(book: CurrentBook, render: Render) -> Response:
    return render(
        "settings.html",
        was=_as_shown(book.policy),
        extensions=standing_extensions(book),
        who_charges=who_charges(book.policy) if platform_of(book.course) else "",
    )


@for_instructors.post("/points")
def save_points(
    book: CurrentBook,
    act: Act,
    form: SentForm,
    seconds: FormText = "",
    fetches_data: Annotated[Text, Form(alias="fetch-data")] = "",
    was: FormText = "",
) -> Response:
    policy = book.policy
    points = {}
    for part in policy.folder.exercise.marked:
        typed = text_field(form, f"points-{part}")
        points[part] = typed_number(typed, f"Part {part}'s points") or 0
    time_limit = typed_number(seconds, "The time limit") or 0
    fetch_data: bool | str = False
    if fetches_data:
        fetch_data = policy.fetch_data or True  # a source that was named is kept
    try:
        config = Config(points=points, time_limit_seconds=time_limit, fetch_data=fetch_data)
    except ValidationError as error:
        raise Ex8Error(f"Nothing was saved: {in_words(error.errors()[0])}.") from None

    change = set_points(book, config)
    if not change.is_empty:
        _require_unchanged(policy, "points", was)
    return act.do(change, "settings")


@for_instructors.post("/deadline")
def save_deadline(
    book: CurrentBook,
    act: Act,
    when: FormText = "",
    zone: FormText = "",
    late_per_day: Annotated[Text, Form(alias="late-per-day")] = "",
    grace_days: Annotated[Text, Form(alias="grace-days")] = "",
    from_lms: Annotated[Text, Form(alias="from-lms")] = "",
    was: FormText = "",
) -> Response:
    """With no time, there is no deadline."""
    if from_lms:
        when = FROM_THE_LMS
    penalty = typed_number(late_per_day, "The penalty")
    grace = typed_number(grace_days, "The grace") or 0
    change = set_deadline(book, when or "none", zone or None, penalty, grace)
    if not change.is_empty:
        _require_unchanged(book.policy, "deadline", was)
    return act.do(change, "settings")


@for_instructors.post("/showing")
def hold_or_show_marks(book: CurrentBook, act: Act, action: Annotated[Literal["hold", "show"], Form()]) -> Response:
    return act.do(hold_marks(book, action == "hold"), "settings")


@for_instructors.post("/opening")
def open_or_hide(
    book: CurrentBook,
    act: Act,
    action: Annotated[Literal["now", "never", "at"], Form()],
    when: FormText = "",
    zone: FormText = "",
) -> Response:
    return act.do(set_opening(book, when if action == "at" else action, zone or None), "settings")


def standing_extensions(book: Gradebook) -> list[Decision]:
    """Each student's last extension, unless it was withdrawn."""
    last_by_student = {}
    for decision in book.decisions:
        if decision.kind == "extension":
            last_by_student[book.ownership.current_id(decision.name)] = decision
    return [replace(decision, name=student) for student, decision in last_by_student.items() if decision.value]


def _as_shown(policy: Policy) -> dict[str, str]:
    """What each form shows, as a text that it sends back in its field `was`."""
    points = (policy.points, policy.seconds, policy.fetch_data)
    return {"points": str(points), "deadline": str(policy.deadline)}


def _require_unchanged(policy: Policy, form: str, was: str) -> None:
    if was and was != _as_shown(policy)[form]:
        raise Ex8Error(f"Someone has changed the {form} since you opened that page. Nothing was saved: open it again.")
