"""Where an LMS launches us, and the page on which staff connect one."""

from dataclasses import asdict
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import Form, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import FormData

from ex8.english import clipped, counted, listed
from ex8.errors import Ex8Error
from ex8_staff.actions.performing import note_in_history
from ex8_staff.lti import launch, records
from ex8_staff.lti.people import student_to_admit
from ex8_staff.lti.roster import fetch_roster
from ex8_staff.lti.tool import public_keys
from ex8_staff.store import accounts
from ex8_staff.store.accounts import ASSISTANT_FROM_THE_LMS, FROM_THE_LMS, Visitor
from ex8_staff.store.course import Course
from ex8_staff.web import cookies
from ex8_staff.web.access import admit
from ex8_staff.web.dependencies import (
    CurrentCourse,
    CurrentTerm,
    CurrentVisitor,
    FormAuthor,
    Render,
    ServerAddress,
)
from ex8_staff.web.fields import FormText, QueryText, SentForm, text_field, tidied
from ex8_staff.web.guards import LmsPage, SignedInPage, guarded_router
from ex8_staff.web.lms_status import lms_status
from ex8_staff.web.responses import link, path_to_root, redirect

for_the_lms = guarded_router(LmsPage)
for_signed_in = guarded_router(SignedInPage)
for_instructors = guarded_router()
LOGIN_FIELDS = ("iss", "login_hint", "lti_message_hint", "target_link_uri", "client_id", "lti_deployment_id")
MAX_TEACHERS_NAME = 80
ClassAction = Literal["approve", "disconnect", "roster"]
MAX_LISTED = 300  # characters of ids in a notice
# The choices for a column, beside the assignments. No assignment's name has a slash.
NO_MARKS = "/none"
EMPTY_IT = "/empty"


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
        return render("lms-form.html", values=values)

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
    term: CurrentTerm,
    address: ServerAddress,
    render: Render,
    id_token: FormText = "",
    state: FormText = "",
) -> Response:
    """Check the LMS's signed token, and sign in the person whom it names."""
    is_our_browser = cookies.began_lms_login(request, state)
    arrival = launch.finish(term, {"id_token": id_token, "state": state}, is_our_browser, f"{address}/lti-launch")
    if arrival.return_url:
        return render("lms-choice.html", launch=arrival)
    if not arrival.lms_class.is_approved:
        title = arrival.lms_class.title
        problem = f"Nearly there. Sign in to this server with a staff account, and approve {title} on its LMS page."
        return render("problem.html", 403, problem=problem)

    response = admit(request, term.course, _visitor(term.course, arrival))
    # By way of another page, because a notice can be left only for a browser that is signed in already.
    response.headers["Location"] = link(f"{path_to_root(request)}lms-landing", link_for=arrival.assignment)
    return response


def _visitor(course: Course, arrival: launch.Launch) -> Visitor:
    person = arrival.person
    if person.role == "student":
        return Visitor("student", student_to_admit(course, person, arrival.lms_class.id))
    name = clipped(person.email or person.name or person.id, MAX_TEACHERS_NAME)
    if person.role == "assistant":
        return Visitor("staff", name + ASSISTANT_FROM_THE_LMS, is_assistant=True)
    return Visitor("staff", name + FROM_THE_LMS)


@for_signed_in.get("/lms-landing")
def land(request: Request, term: CurrentTerm, visitor: CurrentVisitor, link_for: QueryText = "") -> Response:
    """After a launch, go to the link's assignment, or else to the first page with a word on why."""
    names = term.names()
    first_page = f"./{path_to_root(request)}"
    is_staff = visitor.role == "staff"
    if not link_for:
        if is_staff and len(names) > 1:
            notice = "That link names no assignment. An instructor can give its column one on the LMS page."
            return redirect(request, first_page, notice)
        return redirect(request, first_page)
    if link_for not in names and is_staff:
        return redirect(request, first_page, f"That link is for {link_for}, which this course does not have.")
    if link_for not in names or not (is_staff or term.book(link_for).policy.is_open()):
        return redirect(request, first_page, "That assignment is not open.")
    if len(names) == 1:
        return redirect(request, first_page)
    return redirect(request, f"{first_page}a/{quote(link_for)}/")


@for_instructors.get("/lms")
def connection(term: CurrentTerm, address: ServerAddress, render: Render) -> Response:
    platform = records.platform_of(term.course)
    classes = records.read_classes(term.course)
    return render(
        "lms.html",
        address=address,
        platform=asdict(platform) if platform else {},
        classes=classes.values(),
        assignments={book.assignment.name: book.policy for book in term.books()},
        status=lms_status(term, classes),
        no_marks=NO_MARKS,
        empty_it=EMPTY_IT,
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
) -> Response:
    said = _change(term.course, _known_class(term.course, class_id), action)
    note_in_history(term, "lms", said, author)
    return redirect(request, "lms", said)


def _change(course: Course, lms_class: records.LmsClass, action: ClassAction) -> str:
    if action == "roster":
        return _fetch_roster(course, lms_class)
    with records.changing_class(course, lms_class.id) as changed:
        changed.is_approved = action == "approve"
    if action == "approve":
        return f"{lms_class.title} is connected."
    accounts.end_sign_ins_from_the_lms(course)
    return f"{lms_class.title} is not connected."


def _fetch_roster(course: Course, lms_class: records.LmsClass) -> str:
    if not lms_class.is_approved:
        raise Ex8Error(f"{lms_class.title} is not connected.")
    roster = fetch_roster(course, lms_class)
    said = f"The LMS lists {counted(roster.listed, 'student')} in {lms_class.title}."
    if roster.left_out:
        said += f" Withdrawn or taken off here, and not brought back: {clipped(listed(roster.left_out), MAX_LISTED)}."
    return said


@for_instructors.post("/lms-column")
def choose_for_column(
    request: Request,
    term: CurrentTerm,
    author: FormAuthor,
    class_id: Annotated[str, Form(alias="id")] = "",
    column: FormText = "",
    gets: FormText = "",
) -> Response:
    """Say which assignment's marks a column gets."""
    known = _known_class(term.course, class_id)
    if column not in known.columns:
        raise Ex8Error(f"{known.title} has no such column.")
    if gets not in (*term.names(), NO_MARKS, EMPTY_IT):
        raise Ex8Error("The course has no such assignment. Choose another.")

    where = f"In {known.title}, {known.columns[column].title}"
    with records.changing_class(term.course, class_id) as lms_class:
        if gets == NO_MARKS:
            lms_class.stop_column(column, empties_it=False)
            said = f"{where} gets no marks."
        elif gets == EMPTY_IT:
            lms_class.stop_column(column, empties_it=True)
            said = f"{where} gets no marks, and loses those that it was sent."
        else:
            lms_class.give_column(column, gets)
            said = f"{where} gets the marks of {gets}, and no other column does."
    if lms_class != known:
        note_in_history(term, "lms", said, author)
    return redirect(request, "lms", said)


def _known_class(course: Course, class_id: str) -> records.LmsClass:
    lms_class = records.read_classes(course).get(class_id)
    if not lms_class:
        raise Ex8Error("There is no such class.")
    return lms_class
