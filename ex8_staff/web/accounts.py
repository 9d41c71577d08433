"""How people reach the course: staff accounts, students' tokens, and the server's address."""

from typing import Annotated, Literal

from fastapi import Form, HTTPException, Request, Response

from ex8.config import safe_endpoint
from ex8.errors import Ex8Error
from ex8_staff.actions.decisions import record_setting
from ex8_staff.store import accounts, tokens
from ex8_staff.web import cookies
from ex8_staff.web.dependencies import CurrentBook, CurrentCourse, CurrentVisitor, FormAuthor, Render, server_address
from ex8_staff.web.fields import FormText
from ex8_staff.web.guards import SignedInPage, guarded_router
from ex8_staff.web.responses import download, redirect
from ex8_staff.web.rows import row_for_visitor

for_staff = guarded_router()
for_signed_in = guarded_router(SignedInPage)


@for_staff.post("/staff")
def change_account(
    request: Request,
    course: CurrentCourse,
    author: FormAuthor,
    render: Render,
    name: FormText = "",
    action: Annotated[Literal["reset", "remove"], Form()] = "reset",
) -> Response:
    """Make an account, give it a new password, or close it."""
    name = name.lower()
    if action == "remove":
        if name == author.name:
            raise Ex8Error("Ask a colleague to close your own account, so that the course is never left without one.")
        accounts.remove_account(course, name)
        said = f"{name} can no longer sign in."
        record_setting(course, said, author)
        return redirect(request, "settings", said)

    password = accounts.reset_account(course, name)
    record_setting(course, f"{name} has a new password.", author)
    response = render("secret.html", what=f"The password of {name}", secret=password, back="settings")
    if name == author.name:  # the reset ended this sign-in too
        secret = accounts.sign_in(course, accounts.Visitor("staff", name))
        cookies.keep_sign_in(request, response, secret)
    return response


@for_staff.post("/address")
def save_address(request: Request, course: CurrentCourse, author: FormAuthor, address: FormText = "") -> Response:
    """With none saved, the address is the one that each request came to."""
    if address:
        try:
            address = safe_endpoint(address)
        except ValueError as error:
            raise Ex8Error(f"Nothing was saved: {error}.") from None
    course.set(address=address)
    said = f"The server's address is {server_address(request, course)}."
    record_setting(course, said, author)
    return redirect(request, "settings", said)


@for_signed_in.post("/token")
def new_token(
    course: CurrentCourse, book: CurrentBook, visitor: CurrentVisitor, render: Render, student: FormText = ""
) -> Response:
    """Staff may replace any student's token, and a student only theirs."""
    student = row_for_visitor(book, visitor, student).student.id
    new_tokens = tokens.reissue(course, [student], ends_sign_ins=visitor.role == "staff")
    return render("secret.html", what=f"The new token of {student}", secret=new_tokens[student], back="./")


@for_staff.get(f"/{tokens.TOKENS_FILE}")
def all_tokens(course: CurrentCourse) -> Response:
    path = course.folder / tokens.TOKENS_FILE
    if not path.exists():
        raise HTTPException(404, "This server holds no tokens. Import a roster, or make a new one on a student's page.")
    return download(path.name, path.read_bytes())
