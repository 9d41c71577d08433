"""What a handler can ask for by a parameter's type. Those that never wait are `async`, and so take up no thread."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import Depends, Form, HTTPException, Request, Response

from ex8_staff.actions.performing import Author
from ex8_staff.actions.renewing import Renewal
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.term import Term
from ex8_staff.store.accounts import Visitor
from ex8_staff.store.course import Course
from ex8_staff.web import cookies
from ex8_staff.web.class_list import Choice
from ex8_staff.web.fields import FormText, FormWholeNumber, QueryText, WholeNumber
from ex8_staff.web.responses import page, visitor_of
from ex8_staff.web.site import site_of
from ex8_staff.web.views import View


async def current_course(request: Request) -> Course:
    return site_of(request).course


async def current_term(request: Request) -> Term:
    return site_of(request).term


def assignment_names(request: Request) -> list[str]:
    """Read once for each request."""
    if not hasattr(request.state, "assignment_names"):
        request.state.assignment_names = site_of(request).term.names()
    return request.state.assignment_names


def is_about_the_term(request: Request) -> bool:
    """Whether the course has several assignments, and the address names none of them."""
    return "assignment" not in request.path_params and len(assignment_names(request)) > 1


def book_in_view(request: Request) -> Gradebook | None:
    """Of the assignment that the address names, or else of the first. Only staff see one that is not open."""
    term = site_of(request).term
    visitor = visitor_of(request)
    named = request.path_params.get("assignment")
    for name in assignment_names(request):
        if named not in (None, name):
            continue
        book = term.book(name)
        if book.policy.is_open() or (visitor and visitor.role == "staff"):
            return book
    if named:
        raise HTTPException(404, "There is no such assignment, or it is not open.")
    return None


BookInView = Annotated[Gradebook | None, Depends(book_in_view)]


async def current_book(book: BookInView) -> Gradebook:
    """The gradebook, and with it the policy, of the assignment that the request is about."""
    if not book:
        raise HTTPException(404, "No assignment is open.")
    return book


async def current_visitor(request: Request) -> Visitor:
    """Who is signed in. Only for pages whose guard turns strangers away."""
    return request.state.visitor


CurrentCourse = Annotated[Course, Depends(current_course)]
CurrentTerm = Annotated[Term, Depends(current_term)]
CurrentBook = Annotated[Gradebook, Depends(current_book)]
CurrentVisitor = Annotated[Visitor, Depends(current_visitor)]


async def form_author(
    visitor: CurrentVisitor,
    seen: FormWholeNumber = 0,
    result: Annotated[WholeNumber | None, Form()] = None,
    scale: FormText = "",
) -> Author:
    """Who sent the form, with the newest action and result that its page knew of, if it says."""
    if result is None:
        return Author(visitor.name)
    return Author(visitor.name, seen, result, scale)


async def sent_renewal(request: Request, replaces: FormText = "") -> Renewal | None:
    """None unless the form is from ask.html, where the visitor has said yes."""
    if not replaces:
        return None
    return Renewal(replaces, cookies.sign_in_secret(request), site_of(request).seed)


async def chosen_rows(search: QueryText = "", status: QueryText = "", sort: QueryText = "") -> Choice:
    """Which rows of a list the address asks for, and in what order."""
    return Choice(search, status, sort)


async def current_view(book: CurrentBook, visitor: CurrentVisitor) -> View:
    return View(book, visitor)


async def renderer(request: Request, book: BookInView) -> Callable[..., Response]:
    """A function that answers with a page, as in `render("add.html", count=3)`."""
    return partial(page, request, book, has_several=len(assignment_names(request)) > 1)


def server_address(request: Request, course: CurrentCourse) -> str:
    """This server's address, as students and the LMS reach it."""
    saved = course.get("address")
    if saved:
        return saved
    requested = request.base_url.replace(scheme=cookies.scheme(request))
    return str(requested).rstrip("/")


ChosenRows = Annotated[Choice, Depends(chosen_rows)]
CurrentView = Annotated[View, Depends(current_view)]
FormAuthor = Annotated[Author, Depends(form_author)]
Render = Annotated[Callable[..., Response], Depends(renderer)]
SentRenewal = Annotated[Renewal | None, Depends(sent_renewal)]
ServerAddress = Annotated[str, Depends(server_address)]
