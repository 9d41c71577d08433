"""How people reach the course: staff accounts, students' tokens, and the server's address."""

from typing import Annotated, Literal

from fastapi import Form, HTTPException, Request, Response

from ex8.config import safe_endpoint
from ex8.errors import Ex8Error
from ex8_staff.actions.enrolling import reissue_tokens
from ex8_staff.actions.performing import note_in_history
from ex8_staff.store import accounts, tokens
from ex8_staff.web import cookies
from ex8_staff.web.dependencies import (
    CurrentCourse,
    CurrentTerm,
    CurrentVisitor,
    FormAuthor,
    Render,
    server_address,
)
from ex8_staff.web.fields import FormText
from ex8_staff.web.guards import SignedInPage, guarded_router
from ex8_staff.web.responses import download, redirect

for_instructors = guarded_router()
for_signed_in = guarded_router(SignedInPage)


@for_instructors.post("/staff")
def change_account(
    request: Request,
    term: CurrentTerm,
    author: FormAuthor,
    render: Render,
    name: FormText = "",
    action: Annotated[Literal["reset", "remove"], Form()] = "reset",
) -> Response:
    """Make an account, give it a new password, or close it."""
    course = term.course
    name = name.lower()
    if action == "remove":
        if name == author.name:
            raise Ex8Error("Ask a colleague to close your own account, so that the course is never left without one.")
        accounts.remove_account(course, name)
        said = f"{name} can no longer sign in."
        note_in_history(term, "account", said, author)
        return redirect(request, "settings", said)

    password = accounts.reset_account(course, name)
    note_in_history(term, "account", f"{name} has a new password.", author)
    response = render("secret.html", what=f"The password of {name}", secret=password, back="settings")
    if name == author.name:  # the reset ended this sign-in too
        secret = accounts.sign_in(course, accounts.Visitor("staff", name))
        cookies.keep_sign_in(request, response, secret)
    return response


@for_instructors.post("/address")
def save_address(request: Request, term: CurrentTerm, author: FormAuthor, address: FormText = "") -> Response:
    """With none saved, the address is the one that each request came to."""
    if address:
        try:
            address = safe_endpoint(address)
        except ValueError as error:
            raise Ex8Error(f"Nothing was saved: {error}.") from None
    term.course.set("address", address)
    said = f"The server's address is {server_address(request, term.course)}."
    note_in_history(term, "address", said, author)
    return redirect(request, "settings", said)


@for_signed_in.post("/token")
def new_token(
    request: Request,
    term: CurrentTerm,
    visitor: CurrentVisitor,
    author: FormAuthor,
    render: Render,
    student: FormText = "",
) -> Response:
    """An instructor may replace any student's token, and a student only theirs."""
    if visitor.role == "student":
        student = visitor.name
    elif not visitor.is_instructor:
        raise HTTPException(403, "That page is for instructors.")
    elif not any(student in book.ownership.students for book in term.books()):
        raise HTTPException(404, "There is no such student.")
    new_tokens = reissue_tokens(term, student, author, keeps_sign_in=cookies.sign_in_secret(request))
    return render("secret.html", what=f"The new token of {student}", secret=new_tokens[student], back="./")


@for_instructors.get(f"/{tokens.TOKENS_FILE}")
def all_tokens(course: CurrentCourse) -> Response:
    path = course.folder / tokens.TOKENS_FILE
    if not path.exists():
        raise HTTPException(404, "This server holds no tokens. Import a roster, or make a new one on a student's page.")
    return download(path.name, path.read_bytes())
