"""What the endpoint does with a submission before FastAPI parses it."""

import asyncio
import logging
from collections.abc import AsyncIterator

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ex8_staff.endpoint.refusals import unknown_token
from ex8_staff.store.course import Course, DatabaseTrouble
from ex8_staff.store.tokens import students_with_tokens
from ex8_staff.web.arrival import read_ahead
from ex8_staff.web.guards import Handler
from ex8_staff.web.limits import MAX_BODY_BYTES, MAX_SUBMISSION_BYTES, allow_body
from ex8_staff.web.site import site_of

BEARER = HTTPBearer(auto_error=False)


class SubmissionRoute(APIRoute):
    """Reads and times the body before any wait, and tells only a known token what is wrong with it."""

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def receive(request: Request) -> Response:
            try:
                return await _receive(request, handler)
            except ClientDisconnect:
                raise HTTPException(400, "the body was cut short") from None
            except (DatabaseTrouble, OSError) as error:
                logging.getLogger("uvicorn.error").error("A submission could not be stored: %s", error)
                raise HTTPException(503, "NOT submitted: the server could not store it; try again") from None

        return receive


async def _receive(request: Request, handler: Handler) -> Response:
    bearer = await BEARER(request)
    if not bearer:
        raise unknown_token()
    sender = _Sender(site_of(request).course, bearer.credentials)
    allow_body(request, MAX_SUBMISSION_BYTES)
    try:
        async with read_ahead(request, _chunks(request, sender)) as arrived:
            return await handler(arrived)
    except RequestValidationError:
        await sender.require_known()
        raise
    except HTTPException as refusal:
        if refusal.status_code in (400, 413):
            await sender.require_known()
        raise


class _Sender:
    """Looks the token up only when asked. For a small, valid body, the write that stores it does so."""

    def __init__(self, course: Course, token: str) -> None:
        self._course = course
        self._token = token
        self._lookup: asyncio.Task[list[str | None]] | None = None

    def look_up(self) -> "asyncio.Task[list[str | None]]":
        """Start the lookup, unless it has begun. Its thread is not one of the pages'."""
        if self._lookup is None:
            self._lookup = asyncio.create_task(asyncio.to_thread(students_with_tokens, self._course, [self._token]))
        return self._lookup

    async def require_known(self) -> None:
        [student] = await self.look_up()
        if not student:
            raise unknown_token()


async def _chunks(request: Request, sender: _Sender) -> AsyncIterator[bytes]:
    """A large body goes on being read while its token is looked up, and is dropped once that proves unknown."""
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        if size > MAX_BODY_BYTES and sender.look_up().done():
            await sender.require_known()
        yield chunk
    if size > MAX_BODY_BYTES:
        await sender.require_known()  # the time has been taken, so waiting now costs nothing
