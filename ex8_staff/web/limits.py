"""Bounds on the size of a request's body."""

import time

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2**20  # from a stranger, and for a form with no file
MAX_SUBMISSION_BYTES = 8 * 2**20  # from a known token. Code is about 15 kB, and the rest is for answers' pictures.


class BodyLimit:
    """Refuses a body that is too large, and notes in the scope's `arrived_at` when its last byte was read."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counting() -> Message:  # counted as it arrives, since a chunked body declares no length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            limit = scope.get("body_limit", MAX_BODY_BYTES)
            if received > limit:
                raise HTTPException(413, f"the submission is larger than the limit of {limit // 2**20} MB")
            if message["type"] == "http.request" and not message.get("more_body"):
                scope["arrived_at"] = time.time()
            return message

        await self.app(scope, counting, send)


def allow_body(request: Request, size: int) -> None:
    """Let this request's body be that many bytes. Call it before any of the body is read."""
    request.scope["body_limit"] = size
