"""Puts the server together, and runs it."""

import gc
import logging
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from anyio import to_thread
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ex8.errors import Ex8Error
from ex8.words import clipped
from ex8_staff.course.store import Course, DatabaseTrouble
from ex8_staff.server import api, instructor
from ex8_staff.server.limits import BodyLimit


@asynccontextmanager
async def _few_threads(_: FastAPI) -> AsyncIterator[None]:
    # The work is nearly all Python, so in a rush more threads only take turns, and everyone waits longer.
    to_thread.current_default_thread_limiter().total_tokens = 3
    yield


def create_app() -> FastAPI:
    """Each worker process calls this, so the course's folder comes through the environment."""
    course = Course(Path(os.environ["EX8_SERVED_COURSE"]))
    # The interactive documentation pages would load scripts from other hosts.
    app = FastAPI(title="ex8 grading endpoint", version="1", docs_url=None, redoc_url=None, lifespan=_few_threads)
    app.include_router(api.router(course))
    app.include_router(instructor.router(course))
    app.add_middleware(BodyLimit)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        # FastAPI's own reply repeats the input, and fails if that holds NaN.
        first = error.errors()[0]
        return JSONResponse({"detail": clipped(f"{'.'.join(map(str, first['loc']))}: {first['msg']}")}, 422)

    @app.exception_handler(DatabaseTrouble)
    async def unavailable(_: Request, error: DatabaseTrouble) -> JSONResponse:
        logging.getLogger("uvicorn.error").error("%s", error)
        return JSONResponse({"detail": "the database is not available; try again"}, 503)

    gc.freeze()  # or each full collection would walk every imported module, and stall all requests
    return app


def check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise Ex8Error(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. Try another --port."
        ) from None


def serve(folder: Path, host: str, port: int, workers: int) -> None:
    os.environ["EX8_SERVED_COURSE"] = str(folder.resolve())
    uvicorn.run(f"{__name__}:create_app", factory=True, host=host, port=port, workers=workers, log_level="warning")
