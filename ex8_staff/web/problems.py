"""The page that says why a request was not done."""

import logging

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ex8_staff.store.course import DatabaseTrouble
from ex8_staff.web.guards import Page
from ex8_staff.web.responses import add_safety_headers, page, visitor_of
from ex8_staff.web.uploads import NO_FILE


def problem_page(request: Request, error: Exception) -> Response:
    """The answer to an error. It reads nothing from the database, which may be what failed."""
    route: Page | None = getattr(request.state, "page", None)
    status = _status(error)
    if route is None:
        problem = "There is no page at this address."
    elif route.is_hand_in:
        problem = f"NOT submitted: {_sentence(request, error)}"
    else:
        problem = _sentence(request, error)

    response = page(request, None, "problem.html", status, problem=problem)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    add_safety_headers(response, route is not None and route.is_for_the_lms)
    return response


def _status(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    if isinstance(error, DatabaseTrouble | OSError):
        return 503
    return 400


def _sentence(request: Request, error: Exception) -> str:
    if isinstance(error, HTTPException):
        return error.detail
    if isinstance(error, RequestValidationError):
        return _about_a_field(error)
    if isinstance(error, DatabaseTrouble | OSError):
        logging.getLogger("uvicorn.error").error("%s", error)
        return _about_storage(request, error)
    return str(error)


def _about_a_field(error: RequestValidationError) -> str:
    first = error.errors()[0]
    field = first["loc"][1]  # after "body" or "query"
    if field == "file":
        return NO_FILE
    if first["type"] == "missing":
        return f"Nothing was done, because the field “{field}” is empty."
    return f"Nothing was done, because the field “{field}” cannot be used. {first['msg']}."


def _about_storage(request: Request, error: Exception) -> str:
    sentence = "The server cannot read or save the course just now. Try again."
    visitor = visitor_of(request)
    if visitor and visitor.role == "staff":
        cause = getattr(error, "strerror", None) or error
        sentence += f" The cause: {cause}."
    return sentence
