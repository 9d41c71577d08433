"""Reads a submission's body before anything that can wait, so that a busy server never makes work late.

BodyLimit takes the time as the last byte is read. Nothing here needs a thread or the database to get that far, and
nothing elsewhere may block the event loop.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile

from starlette.requests import Request
from starlette.types import Message

from ex8_staff.web.limits import MAX_BODY_BYTES

CHUNK_BYTES = 2**16


@asynccontextmanager
async def read_ahead(request: Request, chunks: AsyncIterator[bytes]) -> AsyncIterator[Request]:
    """Read all the chunks of the request's body now. Yields a request from which that body can be read later."""
    with SpooledTemporaryFile(max_size=MAX_BODY_BYTES) as body:
        async for chunk in chunks:
            body.write(chunk)
        size = body.tell()
        body.seek(0)

        async def receive() -> Message:
            await asyncio.sleep(0)  # so that other bodies are read, and timed, while this one is parsed
            chunk = body.read(CHUNK_BYTES)
            return {"type": "http.request", "body": chunk, "more_body": body.tell() < size}

        yield Request(request.scope, receive)


def arrived_at(request: Request) -> float:
    """When the last byte of the body was read, in seconds since 1970."""
    return request.scope["arrived_at"]
