"""The page on which instructors connect an LMS, and see what it has been sent."""

from dataclasses import asdict
from typing import Annotated, Literal

from fastapi import Form, Request, Response

from ex8.errors import Ex8Error
from ex8_staff.actions import connecting, staffing
from ex8_staff.actions.performing import note_in_history
from ex8_staff.lti import invitations, platforms, records, sendings
from ex8_staff.lti.status import lms_status, who_charges
from ex8_staff.store import accounts
from ex8_staff.web.accounts import FormRole, TickedSections, ticked_rights
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentCourse, CurrentTerm, FormAuthor, Render, ServerAddress
from ex8_staff.web.fields import FormText, Text, TickedStudents
from ex8_staff.web.guards import guarded_router
from ex8_staff.web.responses import redirect

for_instructors = guarded_router()
ClassId = Annotated[Text, Form(alias="id")]


@for_instructors.get("/lms")
def connection(term: CurrentTerm, address: ServerAddress, render: Render) -> Response:
    course = term.course
    platform = platforms.platform_of(course)
    classes = records.read_classes(course)
    staff = accounts.read_lms_staff(course)
    return render(
        "lms.html",
        address=address,
        platform=asdict(platform) if platform else {},
        invitation=invitations.current_invitation(course),
        is_paused=records.is_paused(course),
        classes=classes.values(),
        assignments={book.assignment.name: book.policy for book in term.books()},
        status=lms_status(term, classes),
        who_charges=who_charges,
        follows_roster=connecting.follows_roster(term),
        last_check=course.get(connecting.LAST_CHECK),
        staff=staff,
        sections=staffing.known_sections(staffing.rows_of_the_term(term)) if staff else [],
        in_words=staffing.in_words,
        keep_its_marks=records.KEEP_ITS_MARKS,
        empty_it=records.EMPTY_IT,
    )


@for_instructors.post("/lms-invitation")
def invite(
    request: Request,
    course: CurrentCourse,
    address: ServerAddress,
    author: FormAuthor,
    action: Annotated[Literal["make", "cancel"], Form()],
) -> Response:
    """The address by which an LMS registers itself."""
    if action == "cancel":
        invitations.cancel_invitation(course)
        return redirect(request, "lms", "That address no longer works.")
    invitations.invite(course, address, author.name)
    return redirect(request, "lms")


@for_instructors.post("/lms")
def register_by_hand(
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
    platform = platforms.Platform(issuer, client_id, deployment_id, login_url, token_url, keys_url)
    platforms.register(term.course, platform)
    note_in_history(term, "lms", f"The LMS is {issuer}.", author)
    return redirect(request, "lms", "Saved. Now add an assignment in the LMS, and open it as its teacher.")


@for_instructors.post("/lms-class")
def approve_or_disconnect(
    request: Request,
    term: CurrentTerm,
    author: FormAuthor,
    action: Annotated[Literal["approve", "disconnect"], Form()],
    class_id: ClassId = "",
) -> Response:
    known = records.known_class(term.course, class_id)
    is_approved = action == "approve"
    said = f"{known.title} is {'connected' if is_approved else 'not connected'}."
    if known.is_approved == is_approved:
        return redirect(request, "lms", said)
    with records.changing_class(term.course, class_id) as lms_class:
        lms_class.is_approved = is_approved
    if not is_approved:
        accounts.end_sign_ins_from_the_lms(term.course)
    note_in_history(term, "lms", said, author)
    connecting.follow_due_dates(term)
    return redirect(request, "lms", said)


@for_instructors.post("/lms-roster")
def follow_roster(
    term: CurrentTerm,
    act: Act,
    action: Annotated[Literal["follow", "stop"], Form()],
    vouched_for: TickedStudents = (),
) -> Response:
    if action == "stop":
        return act.do(connecting.stop_following_roster(term), "lms")
    return act.do(connecting.follow_roster(term, vouched_for), "lms")


@for_instructors.post("/lms-column")
def choose_for_column(
    term: CurrentTerm, act: Act, class_id: ClassId = "", column: FormText = "", gets: FormText = ""
) -> Response:
    """Say which assignment's marks a column gets. It asks first, since the LMS shows them to students at once."""
    return act.do(connecting.choose_column(term, class_id, column, gets), "lms", always_ask=True)


@for_instructors.post("/lms-again")
def send_again(
    request: Request,
    course: CurrentCourse,
    render: Render,
    which: Annotated[Literal["failed", "all"], Form()],
    class_id: ClassId = "",
    column: FormText = "",
    replaces: FormText = "",
) -> Response:
    """Send a column's marks again. For all of them, it asks first."""
    known = records.known_class(course, class_id)
    if column not in known.columns:
        raise Ex8Error(f"{known.title} has no such column.")
    if which == "all" and not replaces:
        return render(
            "ask.html",
            question=f"Send every mark to {known.name_of(column)} again?",
            consequence="In Canvas, they replace any marks that were changed there by hand.",
            fields=[("which", which), ("id", class_id), ("column", column), ("replaces", "marks")],
            back="lms",
        )
    with records.changing_class(course, class_id) as lms_class:
        lms_class.columns[column].is_gone = False
    sendings.send_again(course, column, only_failed=which == "failed")
    return redirect(request, "lms", "They will be sent in a few seconds.")


@for_instructors.post("/lms-resume")
def resume(
    request: Request, term: CurrentTerm, author: FormAuthor, render: Render, replaces: FormText = ""
) -> Response:
    """For a course that was restored from a backup. It asks first."""
    if replaces:
        return redirect(request, "lms", connecting.resume(term, author))
    if not records.is_paused(term.course):
        raise Ex8Error("This course sends its marks already.")
    to_be_sent = connecting.what_is_to_be_sent(term, records.read_classes(term.course))
    return render(
        "ask.html",
        question="Is this the only copy of the course that is in use?",
        consequence=f"{to_be_sent} From then on, any mark that changes here replaces the one there.",
        fields=[("replaces", "pause")],
        back="lms",
    )


@for_instructors.post("/lms-role")
def change_role(
    request: Request,
    term: CurrentTerm,
    author: FormAuthor,
    name: FormText = "",
    role: FormRole = "assistant",
    sections: TickedSections = (),
    was: FormText = "",
) -> Response:
    """Of a member of staff who comes from the LMS."""
    rights = ticked_rights(term, role, sections)
    return redirect(request, "lms", staffing.set_lms_rights(term, name, rights, was, author))


@for_instructors.post("/lms-learner")
def allow_as_student(
    request: Request, term: CurrentTerm, author: FormAuthor, class_id: ClassId = "", user: FormText = ""
) -> Response:
    """For someone who once taught the class, and now takes it."""
    known = records.known_class(term.course, class_id)
    if user not in known.staff:
        return redirect(request, "lms")
    with records.changing_class(term.course, class_id) as lms_class:
        lms_class.staff.pop(user, None)
    said = f"{known.staff[user]} may come as a student, until the LMS next calls them a teacher."
    note_in_history(term, "lms", said, author)
    return redirect(request, "lms", said)
