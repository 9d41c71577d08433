"""An assignment's points and deadline, and what its students see."""

from typing import Annotated, Literal

from fastapi import Form, Request, Response
from pydantic import ValidationError

from ex8.config import Config, in_words
from ex8.english import listed, number
from ex8.errors import Ex8Error
from ex8_staff.actions.deadline import set_deadline
from ex8_staff.actions.decisions import record_setting
from ex8_staff.gradebook.policy import Policy, set_points
from ex8_staff.store import accounts, ledger
from ex8_staff.web import history
from ex8_staff.web.dependencies import CurrentBook, CurrentCourse, FormAuthor, Render, ServerAddress
from ex8_staff.web.fields import FormText, SentForm, Text, text_field, typed_number
from ex8_staff.web.guards import guarded_router
from ex8_staff.web.responses import redirect

for_staff = guarded_router()


@for_staff.get("/settings")
def settings_forms(course: CurrentCourse, book: CurrentBook, address: ServerAddress, render: Render) -> Response:
    return render(
        "settings.html",
        staff=accounts.staff_names(course),
        address=address,
        was=_as_shown(book.policy),
        extensions=history.standing_extensions(book),
        changes=history.latest_changes(book),
    )


@for_staff.post("/points")
def save_points(
    request: Request,
    book: CurrentBook,
    author: FormAuthor,
    form: SentForm,
    seconds: FormText = "",
    fetches_data: Annotated[Text, Form(alias="fetch-data")] = "",
    was: FormText = "",
) -> Response:
    policy = book.policy
    _require_unchanged(policy, "points", was)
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

    set_points(book.course, config)
    if time_limit != policy.seconds:
        book.course.set(again_up_to=ledger.newest_result(book.course))
    given = listed(f"{part}: {number(worth)}" for part, worth in points.items() if worth)
    said = f"The points are {given}. The time limit is {time_limit:g} s."
    record_setting(book.course, said, author)
    return redirect(request, "settings", said)


@for_staff.post("/deadline")
def save_deadline(
    request: Request,
    book: CurrentBook,
    author: FormAuthor,
    when: FormText = "",
    zone: FormText = "",
    late_per_day: Annotated[Text, Form(alias="late-per-day")] = "",
    grace_days: Annotated[Text, Form(alias="grace-days")] = "",
    was: FormText = "",
) -> Response:
    """With no time, there is no deadline."""
    _require_unchanged(book.policy, "deadline", was)
    penalty = typed_number(late_per_day, "The penalty")
    grace = typed_number(grace_days, "The grace") or 0
    said = set_deadline(book.course, when or "none", zone or None, penalty, grace)
    record_setting(book.course, said, author)
    return redirect(request, "settings", said)


@for_staff.post("/showing")
def hold_or_show_marks(
    request: Request, book: CurrentBook, author: FormAuthor, action: Annotated[Literal["hold", "show"], Form()]
) -> Response:
    book.course.set(holds_marks=action == "hold")
    if action == "hold":
        said = "Marks that a person gave are held back from students."
    else:
        said = "Marks that a person gave are shown to students."
    record_setting(book.course, said, author)
    return redirect(request, "settings", said)


def _as_shown(policy: Policy) -> dict[str, str]:
    """What each form shows, as a text that it sends back in its field `was`."""
    points = (policy.points, policy.seconds, policy.fetch_data)
    return {"points": str(points), "deadline": str(policy.deadline)}


def _require_unchanged(policy: Policy, form: str, was: str) -> None:
    if was and was != _as_shown(policy)[form]:
        raise Ex8Error(f"Someone has changed the {form} since you opened that page, so nothing was saved. Reload it.")
