"""Students' tokens: a new one, and the file of them all."""

from fastapi import HTTPException, Response

from ex8_staff.actions.enrolling import reissue_tokens, token_fingerprint
from ex8_staff.store.tokens import TOKENS_FILE
from ex8_staff.web.dependencies import CurrentCourse, CurrentTerm, CurrentVisitor, FormAuthor, Render, SentRenewal
from ex8_staff.web.fields import FormText
from ex8_staff.web.guards import SignedInPage, guarded_router
from ex8_staff.web.responses import download, link

for_instructors = guarded_router()
for_signed_in = guarded_router(SignedInPage)


@for_signed_in.post("/token")
def new_token(
    term: CurrentTerm,
    visitor: CurrentVisitor,
    author: FormAuthor,
    render: Render,
    renewal: SentRenewal,
    student: FormText = "",
) -> Response:
    """It asks first. An instructor may replace any student's token, and a student only theirs."""
    back = link("student", id=student)
    if visitor.role == "student":
        student = visitor.name
        back = "./"
    elif not visitor.is_instructor:
        raise HTTPException(403, "That page is for instructors.")
    elif not any(student in book.ownership.students for book in term.books()):
        raise HTTPException(404, "There is no such student.")

    if renewal:
        token = reissue_tokens(term, student, author, renewal)[student]
        return render("secret.html", what=f"The new token of {student}", secret=token, back=back)
    return render(
        "ask.html",
        question=f"Make a new token for {student}?",
        consequence="The old one will stop working, in notebooks and in other browsers. This cannot be undone.",
        fields=[("student", student), ("replaces", token_fingerprint(term, student))],
        back=back,
    )


@for_instructors.get(f"/{TOKENS_FILE}")
def all_tokens(course: CurrentCourse) -> Response:
    path = course.folder / TOKENS_FILE
    if not path.exists():
        raise HTTPException(404, "This server holds no tokens. Import a roster, or make a new one on a student's page.")
    return download(path.name, path.read_bytes())
