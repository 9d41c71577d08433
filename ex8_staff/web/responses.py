"""The ways in which a handler answers: a page, a redirect or a file."""

from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import FileSystemLoader

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.paths import STAFF
from ex8_staff.reports import pages as reports
from ex8_staff.store.accounts import Visitor
from ex8_staff.web import cookies
from ex8_staff.web.site import site_of

TEMPLATES = reports.TEMPLATES.overlay(loader=FileSystemLoader([STAFF / "web/templates", reports.TEMPLATE_FOLDER]))
CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'self'; base-uri 'none'"
ONLY_OUR_SITE = "; form-action 'self'; frame-ancestors 'none'"


def visitor_of(request: Request) -> Visitor | None:
    """Who is signed in, once the page's guard has looked them up."""
    return getattr(request.state, "visitor", None)


def page(request: Request, book: Gradebook | None, template: str, status_code: int = 200, **values: Any) -> Response:
    """Fill the template with these values, and with those that every page has."""
    notice = cookies.read_notice(request)
    on_every_page = {
        "visitor": visitor_of(request),
        "proof": cookies.form_proof(request),
        "course": site_of(request).course,
        "assignment": book.assignment.name if book else "",
        "policy": book.policy if book else None,
        "has_several": False,
        "notice": notice,
        "here": request.url.path.rpartition("/")[2],
        "root": path_to_root(request),
    }
    text = reports.fill(TEMPLATES.get_template(template), on_every_page | values)
    response = HTMLResponse(text, status_code)
    if notice:
        cookies.forget_notice(request, response)
    return response


def path_to_root(request: Request) -> str:
    """What goes before a link from this address to a page at the top, such as `../`."""
    folders_deep = request.scope["path"].count("/") - 1
    return "../" * folders_deep


def link(path: str, **query: Any) -> str:
    """The relative address of a page."""
    if not query:
        return path
    return f"{path}?{urlencode(query)}"


def redirect(request: Request, path: str, *notice: str, **query: Any) -> Response:
    """Send the browser to another page, which shows the notice. The path is relative."""
    response = RedirectResponse(link(path, **query), 303)
    if notice:
        cookies.leave_notice(request, response, notice)
    return response


def download(name: str, content: bytes) -> Response:
    """A file that the browser saves under this name."""
    kind = "text/csv" if name.endswith(".csv") else "application/octet-stream"
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, media_type=kind, headers=headers)


def add_safety_headers(response: Response, is_for_the_lms: bool) -> None:
    """An LMS shows its pages in a frame, and takes their forms. No other page allows either."""
    policy = CONTENT_POLICY
    if not is_for_the_lms:
        policy += ONLY_OUR_SITE
    response.headers["Content-Security-Policy"] = policy
    response.headers["Cache-Control"] = "no-store"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
