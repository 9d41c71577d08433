"""What a handler can ask for by a parameter's type. Those that never wait are `async`, and so take up no thread."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import Depends, Form, Request, Response

from ex8_staff.actions.decisions import Author
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.store.accounts import Visitor
from ex8_staff.store.course import Course
from ex8_staff.web import cookies
from ex8_staff.web.fields import FormWholeNumber, WholeNumber
from ex8_staff.web.responses import page
from ex8_staff.web.site import site_of


async def current_course(request: Request) -> Course:
    return site_of(request).course


def current_book(request: Request) -> Gradebook:
    """The gradebook, and with it the policy, of the assignment that the request is about."""
    return site_of(request).book()


async def current_visitor(request: Request) -> Visitor:
    """Who is signed in. Only for pages whose guard turns strangers away."""
    return request.state.visitor


CurrentCourse = Annotated[Course, Depends(current_course)]
CurrentBook = Annotated[Gradebook, Depends(current_book)]
CurrentVisitor = Annotated[Visitor, Depends(current_visitor)]


async def form_author(
    visitor: CurrentVisitor, decision: FormWholeNumber = 0, result: Annotated[WholeNumber | None, Form()] = None
) -> Author:
    """Who sent the form, with the newest decision and result that its page had shown, if it says."""
    if result is None:
        return Author(visitor.name)
    return Author(visitor.name, decision, result)


async def renderer(request: Request, book: CurrentBook) -> Callable[..., Response]:
    """A function that answers with a page, as in `render("add.html", count=3)`."""
    return partial(page, request, book)


def server_address(request: Request, course: CurrentCourse) -> str:
    """This server's address, as students and the LMS reach it."""
    saved = course.get("address")
    if saved:
        return saved
    requested = request.base_url.replace(scheme=cookies.scheme(request))
    return str(requested).rstrip("/")


FormAuthor = Annotated[Author, Depends(form_author)]
Render = Annotated[Callable[..., Response], Depends(renderer)]
ServerAddress = Annotated[str, Depends(server_address)]
