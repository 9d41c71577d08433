"""Where an LMS registers us and launches us."""

from pathlib import Path
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import FormData

from ex8_staff.actions.connecting import follow_due_dates
from ex8_staff.actions.performing import Author, note_in_history
from ex8_staff.gradebook.term import Term
from ex8_staff.lti import launch, registration
from ex8_staff.lti.dates import note_students_date
from ex8_staff.lti.people import student_to_admit, take_out_teacher
from ex8_staff.lti.staff import name_here, rights_given_by_the_lms
from ex8_staff.lti.tool import public_keys
from ex8_staff.store.accounts import Visitor, put_lms_rights
from ex8_staff.web import cookies
from ex8_staff.web.access import admit
from ex8_staff.web.dependencies import CurrentCourse, CurrentTerm, CurrentVisitor, Render, ServerAddress
from ex8_staff.web.fields import QueryText, SentForm, text_field, tidied
from ex8_staff.web.guards import LmsPage, SignedInPage, guarded_router
from ex8_staff.web.responses import link, path_to_root, redirect

for_the_lms = guarded_router(LmsPage)
for_signed_in = guarded_router(SignedInPage)
LOGIN_FIELDS = ("iss", "login_hint", "lti_message_hint", "target_link_uri", "client_id", "lti_deployment_id")
LAUNCH_FIELDS = ("id_token", "state", "error", "error_description")


@for_the_lms.get("/lti-register")
def register(
    term: CurrentTerm,
    address: ServerAddress,
    render: Render,
    key: QueryText = "",
    openid_configuration: QueryText = "",
    registration_token: QueryText = "",
) -> Response:
    """The LMS opens this in a frame, once its administrator has pasted the address that an instructor made."""
    registered = registration.accept(term.course, address, key, openid_configuration, registration_token)
    note_in_history(term, "lms", f"The LMS is {registered.issuer}.", Author(registered.invited_by))
    return render("lms-registered.html", registered=registered)


@for_the_lms.get("/lti-registered.js")
def closing_script() -> Response:
    return Response(Path(__file__).with_name("lms-registered.js").read_bytes(), media_type="text/javascript")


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
    request: Request, term: CurrentTerm, address: ServerAddress, render: Render, form: SentForm
) -> Response:
    """Check the LMS's signed token, and sign in the person whom it names."""
    values = {name: text_field(form, name) for name in LAUNCH_FIELDS}
    is_our_browser = cookies.began_lms_login(request, values["state"])
    arrival = launch.finish(term, values, is_our_browser, f"{address}/lti-launch")
    if arrival.return_url:
        return render("lms-choice.html", launch=arrival)
    if not arrival.lms_class.is_approved:
        title = arrival.lms_class.title
        problem = f"Nearly there. Sign in to this server with a staff account, and approve {title} on its LMS page."
        return render("problem.html", 403, problem=problem)

    visitor = _teacher(term, arrival) if arrival.person.is_staff else _student(term, arrival)
    response = admit(request, term.course, visitor)
    # By way of another page, because a notice can be left only for a browser that is signed in already.
    response.headers["Location"] = link(f"{path_to_root(request)}lms-landing", link_for=arrival.assignment)
    return response


def _student(term: Term, arrival: launch.Launch) -> Visitor:
    student = student_to_admit(term.course, arrival.person, arrival.lms_class)
    if arrival.due is not None and arrival.assignment in term.names():
        note_students_date(term.book(arrival.assignment), student, arrival.due)
    return Visitor("student", student)


def _teacher(term: Term, arrival: launch.Launch) -> Visitor:
    person = arrival.person
    take_out_teacher(term.course, person, arrival.lms_class)
    follow_due_dates(term)
    rights = rights_given_by_the_lms(term.course, person, arrival.lms_class)
    name = name_here(person, rights)
    put_lms_rights(term.course, name, rights)
    return Visitor("staff", name, rights.is_assistant, rights.sections)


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
