"""Bounds on what one request, and one student, can ask of the server."""

import threading
import time
from collections import Counter

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2**20  # from a stranger, and for a form with no file
MAX_SUBMISSION_BYTES = 8 * 2**20  # from a known token. Code is about 15 kB, and the rest is for answers' pictures.
REQUESTS_A_MINUTE = 600


class BodyLimit:
    """Refuses a body that is too large, and notes in the scope's `arrived_at` when its last byte was read.

    A route may raise the limit, by setting the scope's `body_limit` before it reads.
    """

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


class RequestRate:
    """Covers requests for receipts, in this process. The database itself limits new submissions."""

    def __init__(self) -> None:
        self._lock, self._minute = threading.Lock(), 0
        self._counts: Counter[str] = Counter()

    def count(self, student: str) -> None:
        with self._lock:
            if (minute := int(time.monotonic() // 60)) != self._minute:
                self._minute, self._counts = minute, Counter()
            self._counts[student] += 1
            if self._counts[student] > REQUESTS_A_MINUTE:
                raise too_often(f"{REQUESTS_A_MINUTE} requests")


def too_often(limit: str) -> HTTPException:
    return HTTPException(429, f"the limit is {limit} a minute; wait a little", {"Retry-After": "60"})
