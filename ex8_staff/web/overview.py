"""The first page: the whole term, or one assignment."""

from fastapi import Request, Response

from ex8_staff.web import term_pages
from ex8_staff.web.classroom import class_page
from ex8_staff.web.dependencies import BookInView, ChosenRows, CurrentTerm, CurrentVisitor, Render, is_about_the_term
from ex8_staff.web.fields import QueryWholeNumber
from ex8_staff.web.guards import SignedInPage, guarded_router
from ex8_staff.web.students import students_page
from ex8_staff.web.views import View

for_signed_in = guarded_router(SignedInPage)


@for_signed_in.get("/")
def first_page(
    request: Request,
    term: CurrentTerm,
    book: BookInView,
    visitor: CurrentVisitor,
    render: Render,
    choice: ChosenRows,
    page: QueryWholeNumber = 1,
) -> Response:
    """For one assignment, staff see the class as a list, and a student sees their mark."""
    if not book or is_about_the_term(request):
        if visitor.role == "student":
            return term_pages.students_overview(term, visitor, render)
        return term_pages.staffs_overview(term, visitor, render)
    view = View(book, visitor)
    if visitor.role == "student":
        return students_page(view, render)
    return class_page(view, render, choice, page)
