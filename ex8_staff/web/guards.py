"""Who may open a page. Each page lies on a router from `guarded_router`, which by default admits only instructors.

FastAPI reads a body before it solves dependencies. So the visitor is checked in the route's class, which comes first,
and no large body is read from a stranger.
"""

from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from ex8_staff.store import accounts
from ex8_staff.web import cookies
from ex8_staff.web.arrival import read_ahead
from ex8_staff.web.fields import text_field
from ex8_staff.web.limits import MAX_BODY_BYTES, allow_body
from ex8_staff.web.responses import add_safety_headers, path_to_root, redirect, visitor_of
from ex8_staff.web.site import site_of

MAX_FIELDS = 20_000
Handler = Callable[[Request], Coroutine[Any, Any, Response]]
Function = TypeVar("Function", bound=Callable[..., Any])


class Page(APIRoute):
    """Admits the visitor, then reads their form, and only then lets FastAPI call the handler."""

    needs_sign_in = True
    role: accounts.Role | None = "staff"  # None admits either
    admits_assistants = False
    is_for_the_lms = False
    is_hand_in = False

    @property
    def body_limit(self) -> int:
        return getattr(self.endpoint, "body_limit", MAX_BODY_BYTES)

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            request.state.page = self  # for the problem page
            try:
                response = await self.answer(request, handler)
            except ClientDisconnect:
                response = Response(status_code=400)
            add_safety_headers(response, self.is_for_the_lms)
            return response

        return guarded

    async def answer(self, request: Request, handler: Handler) -> Response:
        """The handler's response, if the visitor may have it."""
        if not self.is_for_the_lms:
            await _look_up_visitor(request)
        if self.needs_sign_in and not visitor_of(request):
            return _ask_to_sign_in(request)
        if self.role:
            _require_role(request, self.role)
        if self.role == "staff" and not self.admits_assistants and not request.state.visitor.is_instructor:
            raise HTTPException(403, "That page is for instructors.")
        if request.method != "POST":
            return await handler(request)

        if not self.is_for_the_lms:
            _require_our_site(request)
        allow_body(request, self.body_limit)
        async with request.form(max_files=1, max_fields=MAX_FIELDS):  # the request keeps it for FastAPI
            return await handler(request)


class StaffPage(Page):
    """For assistants too. Its handler reads rows through a View, which keeps them to their sections."""

    admits_assistants = True


class StudentPage(Page):
    """For students alone."""

    role = "student"


class SignedInPage(Page):
    """For staff and students alike."""

    role = None


class OpenPage(Page):
    """For anyone."""

    needs_sign_in = False
    role = None


class LmsPage(OpenPage):
    """Reached from another site by design. Its handler checks the LMS's signed token instead."""

    is_for_the_lms = True


class HandInPage(StudentPage):
    """Takes a student's work. Its time counts, so it is read before the wait for a thread or the database."""

    is_hand_in = True

    async def answer(self, request: Request, handler: Handler) -> Response:
        if not accounts.was_issued(site_of(request).seed, cookies.sign_in_secret(request)):
            return await super().answer(request, handler)
        allow_body(request, self.body_limit)
        async with read_ahead(request, request.stream()) as arrived:
            return await super().answer(arrived, handler)


def guarded_router(kind: type[Page] = Page) -> APIRouter:
    """A router for pages of this kind. Where they need a sign-in, each of their forms needs its proof."""
    dependencies = []
    if kind.needs_sign_in:
        dependencies.append(Depends(require_proof))
    return APIRouter(route_class=kind, dependencies=dependencies, include_in_schema=False)


def body_limit(size: int) -> Callable[[Function], Function]:
    """Lets a handler's form be that many bytes. It goes under the router's decorator."""

    def mark(handler: Function) -> Function:
        handler.body_limit = size  # type: ignore[attr-defined]
        return handler

    return mark


async def require_proof(request: Request) -> None:
    """Refuses a form that is not from a page of this sign-in."""
    if request.method != "POST":
        return
    proof = text_field(await request.form(), "proof")
    if not cookies.is_form_proof(request, proof):
        raise HTTPException(403, "That form is from an earlier sign-in or another site. Open its page again.")


async def _look_up_visitor(request: Request) -> None:
    secret = cookies.sign_in_secret(request)
    if secret:
        request.state.visitor = await run_in_threadpool(accounts.signed_in, site_of(request).course, secret)


def _ask_to_sign_in(request: Request) -> Response:
    if request.method == "POST":  # a redirect would lose what they typed
        raise HTTPException(401, "You are no longer signed in, so nothing was saved. Sign in again in another tab.")
    return redirect(request, f"{path_to_root(request)}sign-in")


def _require_role(request: Request, role: accounts.Role) -> None:
    if request.state.visitor.role != role:
        who = "staff" if role == "staff" else "students"
        raise HTTPException(403, f"That page is for {who}.")


def _require_our_site(request: Request) -> None:
    if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        raise HTTPException(403, "That form came from another site, so nothing was done.")
