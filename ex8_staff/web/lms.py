"""Where an LMS launches us, and the page on which staff connect one."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import Form, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import FormData

from ex8.english import clipped, counted
from ex8.errors import Ex8Error
from ex8_staff.actions.performing import note_in_history
from ex8_staff.lti import launch, records
from ex8_staff.lti.people import students_for
from ex8_staff.lti.roster import fetch_roster
from ex8_staff.lti.tool import public_keys
from ex8_staff.store import accounts
from ex8_staff.store.accounts import FROM_THE_LMS, Visitor
from ex8_staff.store.course import Course
from ex8_staff.web import cookies
from ex8_staff.web.access import admit
from ex8_staff.web.dependencies import (
    CurrentBook,
    CurrentCourse,
    CurrentTerm,
    FormAuthor,
    Render,
    ServerAddress,
)
from ex8_staff.web.fields import FormText, SentForm, text_field, tidied
from ex8_staff.web.guards import LmsPage, guarded_router
from ex8_staff.web.lms_status import lms_status
from ex8_staff.web.responses import redirect

for_the_lms = guarded_router(LmsPage)
for_instructors = guarded_router()
LOGIN_FIELDS = ("iss", "login_hint", "lti_message_hint", "target_link_uri", "client_id", "lti_deployment_id")
MAX_TEACHERS_NAME = 80
ClassAction = Literal["approve", "disconnect", "roster", "column"]


@for_the_lms.get("/lti-keys")
def keys(course: CurrentCourse) -> Response:
    return JSONResponse(public_keys(course))


@for_the_lms.get("/lti-login")
@for_the_lms.post("/lti-login")
def begin_launch(
    request: Request, course: CurrentCourse, address: ServerAddress, render: Render, form: SentForm
) -> Response:
    """Send the browser back to the LMS, to fetch a signed token."""
    values = _login_values(request, form)
    is_choosing = values.get("target_link_uri", "").endswith("/lti-choose")
    is_in_a_frame = request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")
    # In a frame, our cookies may be blocked. The LMS's hint may be good only once, so leave before it is used.
    if is_in_a_frame and not is_choosing:
        return render("lms-form.html", to="lti-login", values=values, button="Open it in a new tab", in_a_tab=True)

    path = "lti-choose" if is_choosing else "lti-launch"
    url, state = launch.begin(course, values, f"{address}/{path}")
    response = RedirectResponse(url, 303)
    cookies.keep_lms_login(request, response, state, launch.LOGIN_SECONDS)
    return response


def _login_values(request: Request, form: FormData) -> dict[str, str]:
    """An LMS may send them in a form or in the address."""
    values = {}
    for name in LOGIN_FIELDS:
        value = text_field(form, name) or tidied(request.query_params.get(name, ""))
        if value:
            values[name] = value
    return values


@for_the_lms.post("/lti-launch")
@for_the_lms.post("/lti-choose")
def finish_launch(
    request: Request,
    course: CurrentCourse,
    address: ServerAddress,
    render: Render,
    id_token: FormText = "",
    state: FormText = "",
) -> Response:
    """Check the LMS's signed token, and sign in the person whom it names."""
    is_our_browser = cookies.began_lms_login(request, state)
    arrival = launch.finish(course, {"id_token": id_token, "state": state}, is_our_browser, f"{address}/lti-launch")
    if arrival.choice:
        to, signed = arrival.choice
        return render("lms-form.html", to=to, values={"JWT": signed}, button="Add this assignment", in_a_tab=False)
    if not arrival.lms_class.is_approved:
        title = arrival.lms_class.title
        problem = f"Nearly there. Sign in to this server with a staff account, and approve {title} on its LMS page."
        return render("problem.html", 403, problem=problem)

    person = arrival.person
    if person.role == "staff":
        name = clipped(person.email or person.name or person.id, MAX_TEACHERS_NAME)
        return admit(request, course, Visitor("staff", name + FROM_THE_LMS))
    students = students_for(course, [person], arrival.lms_class.id)
    return admit(request, course, Visitor("student", students[person.id]))


@for_instructors.get("/lms")
def connection(course: CurrentCourse, book: CurrentBook, address: ServerAddress, render: Render) -> Response:
    platform = records.platform_of(course)
    return render(
        "lms.html",
        address=address,
        platform=asdict(platform) if platform else {},
        classes=records.read_classes(course).values(),
        marks=lms_status(book),
    )


@for_instructors.post("/lms")
def register(
    request: Request,
    term: CurrentTerm,
    author: FormAuthor,
    issuer: FormText = "",
    client_id: FormText = "",
    deployment_id: FormText = "",
    login_url: FormText = "",
    token_url: FormText = "",
    keys_url: FormText = "",
) -> Response:
    platform = records.Platform(issuer, client_id, deployment_id, login_url, token_url, keys_url)
    records.register(term.course, platform)
    note_in_history(term, "lms", f"The LMS is {issuer}.", author)
    return redirect(request, "lms", "Saved. Now open the assignment in the LMS, as its teacher.")


@for_instructors.post("/lms-class")
def change_class(
    request: Request,
    term: CurrentTerm,
    author: FormAuthor,
    action: Annotated[ClassAction, Form()],
    class_id: Annotated[str, Form(alias="id")] = "",
    column: FormText = "",
) -> Response:
    lms_class = records.read_classes(term.course).get(class_id)
    if not lms_class:
        raise Ex8Error("There is no such class.")
    said = _change(term.course, lms_class, action, column)
    note_in_history(term, "lms", said, author)
    return redirect(request, "lms", said)


def _change(course: Course, lms_class: records.LmsClass, action: ClassAction, column: str) -> str:
    if action == "approve":
        records.change_class(course, lms_class.id, is_approved=True)
        return f"{lms_class.title} is connected."
    if action == "disconnect":
        records.change_class(course, lms_class.id, is_approved=False)
        accounts.end_sign_ins_from_the_lms(course)
        return f"{lms_class.title} is not connected."
    if action == "roster":
        if not lms_class.is_approved:
            raise Ex8Error(f"{lms_class.title} is not connected.")
        count = fetch_roster(course, lms_class)
        return f"The LMS lists {counted(count, 'student')} in {lms_class.title}."
    if column not in lms_class.columns:
        raise Ex8Error(f"{lms_class.title} has no such column.")
    records.change_class(course, lms_class.id, column=column)
    return f"The marks of {lms_class.title} go to {lms_class.columns[column]}."
