"""The page for the whole course: its staff accounts, and the server's address."""

from typing import Annotated, Literal

from fastapi import Form, Request, Response

from ex8.config import safe_endpoint
from ex8.errors import Ex8Error
from ex8_staff.actions import staffing
from ex8_staff.actions.performing import note_in_history
from ex8_staff.gradebook.term import Term
from ex8_staff.store.accounts import Rights, read_accounts
from ex8_staff.web.dependencies import CurrentTerm, FormAuthor, Render, SentRenewal, ServerAddress, server_address
from ex8_staff.web.fields import FormText, Text
from ex8_staff.web.guards import guarded_router
from ex8_staff.web.responses import redirect

for_instructors = guarded_router()
FormRole = Annotated[Literal["assistant", "instructor"], Form()]
TickedSections = Annotated[tuple[Text, ...], Form(alias="section")]


@for_instructors.get("/course")
def course_page(term: CurrentTerm, address: ServerAddress, render: Render) -> Response:
    staff = read_accounts(term.course).values()
    rows = staffing.rows_of_the_term(term)
    sections = staffing.known_sections(rows)
    for account in staff:
        sections += account.rights.sections
    sizes = {section: len(staffing.students_in(rows, section)) for section in dict.fromkeys(sections)}
    left_out = {account.name: staffing.cells_left_out(rows, account.rights) for account in staff}
    return render(
        "course.html", staff=staff, sizes=sizes, left_out=left_out, in_words=staffing.in_words, address=address
    )


@for_instructors.post("/staff")
def add_account(
    term: CurrentTerm,
    author: FormAuthor,
    render: Render,
    renewal: SentRenewal,
    name: FormText = "",
    role: FormRole = "assistant",
    sections: TickedSections = (),
) -> Response:
    """It asks first, and then shows the password."""
    name = staffing.account_name(name)
    rights = ticked_rights(term, role, sections)
    if renewal:
        password = staffing.give_password(term, name, author, rights, renewal)
        return render("secret.html", what=f"The password of {name}", secret=password, back="course")

    replaces = staffing.password_fingerprint(term.course, name)
    if name in read_accounts(term.course):
        raise Ex8Error(f"{name} has an account already, so nothing was changed.")
    return render(
        "ask.html",
        question=f"Add {name}, as {staffing.in_words(rights)}?",
        consequence="The next page shows their password.",
        fields=[("name", name), ("role", role), ("replaces", replaces), *[("section", each) for each in sections]],
        back="course",
    )


@for_instructors.post("/staff-password")
def new_password(
    term: CurrentTerm, author: FormAuthor, render: Render, renewal: SentRenewal, name: FormText = ""
) -> Response:
    """It asks first, and then shows the password."""
    staffing.account_called(read_accounts(term.course), name)
    if renewal:
        password = staffing.give_password(term, name, author, renewal=renewal)
        return render("secret.html", what=f"The password of {name}", secret=password, back="course")
    return render(
        "ask.html",
        question=f"Make a new password for {name}?",
        consequence="The old one will stop working, and their other sign-ins will end. This cannot be undone.",
        fields=[("name", name), ("replaces", staffing.password_fingerprint(term.course, name))],
        back="course",
    )


@for_instructors.post("/staff-role")
def change_role(
    request: Request,
    term: CurrentTerm,
    author: FormAuthor,
    name: FormText = "",
    role: FormRole = "assistant",
    sections: TickedSections = (),
    was: FormText = "",
) -> Response:
    """`was` is the role that the page showed."""
    before = staffing.account_called(read_accounts(term.course), name).rights
    rights = ticked_rights(term, role, sections)
    staffing.check_new_role(name, before, rights, was, author)
    return redirect(request, "course", staffing.set_rights(term, name, rights, author))


@for_instructors.post("/staff-close")
def close_account(
    request: Request, term: CurrentTerm, author: FormAuthor, render: Render, renewal: SentRenewal, name: FormText = ""
) -> Response:
    """It asks first."""
    name = staffing.account_name(name)
    if name == author.name:
        raise Ex8Error("Ask a colleague to close your own account.")
    if name not in read_accounts(term.course):  # as after a double click
        return redirect(request, "course", f"{name} has no account now.")
    current = staffing.password_fingerprint(term.course, name)
    if renewal:
        renewal.require_current(current)
        return redirect(request, "course", staffing.close_account(term, name, author))
    return render(
        "ask.html",
        question=f"Close the account of {name}?",
        consequence="They will be signed out, and their password will stop working. Their marks and decisions stay.",
        fields=[("name", name), ("replaces", current)],
        back="course",
    )


@for_instructors.post("/address")
def save_address(request: Request, term: CurrentTerm, author: FormAuthor, address: FormText = "") -> Response:
    """With none saved, the address is the one that each request came to."""
    if address:
        try:
            address = safe_endpoint(address)
        except ValueError as error:
            raise Ex8Error(f"Nothing was saved: {error}.") from None
    has_changed = address != (term.course.get("address") or "")
    if has_changed:
        term.course.set("address", address)
    said = f"The server's address is {server_address(request, term.course)}."
    if has_changed:
        note_in_history(term, "address", said, author)
    return redirect(request, "course", said)


def ticked_rights(term: Term, role: str, sections: tuple[str, ...]) -> Rights:
    """From a form's role and sections."""
    if role == "assistant":
        return staffing.assistants_rights(term, list(sections))
    if sections:
        raise Ex8Error("An instructor has every section. Untick the sections, or choose Assistant.")
    return Rights()
