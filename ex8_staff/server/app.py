"""Puts the server together, and runs it."""

import gc
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path

import uvicorn
from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ex8.errors import Ex8Error
from ex8_staff.endpoint import api
from ex8_staff.endpoint.holding import Holding
from ex8_staff.endpoint.intake import Intake
from ex8_staff.endpoint.refusals import refusal
from ex8_staff.paths import STAFF
from ex8_staff.store.course import Course
from ex8_staff.store.tokens import mend_tokens_file
from ex8_staff.web import routers
from ex8_staff.web.limits import BodyLimit
from ex8_staff.web.problems import problem_page
from ex8_staff.web.site import Site

# Not `-m`, which would import from the current folder: it may hold students' files.
START_WORKERS = (
    "import sys; del sys.path[0]; sys.path.append(sys.argv.pop(1)); from ex8_staff.server.workers import main; main()"
)


@asynccontextmanager
async def _few_threads(_: FastAPI) -> AsyncIterator[None]:
    # The work is nearly all Python, so in a rush more threads only take turns, and everyone waits longer.
    to_thread.current_default_thread_limiter().total_tokens = 3
    yield


def _end_with(supervisor: BaseProcess) -> None:
    """With --workers, uvicorn's processes would go on serving after the one that started them was killed."""
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)


async def _answer_error(request: Request, error: Exception) -> Response:
    """Programs get JSON, and people get a page."""
    if f"{request.scope['path']}/".startswith(f"{api.PREFIX}/"):
        return refusal(error)
    return await run_in_threadpool(problem_page, request, error)


def app_for(course: Course) -> FastAPI:
    """The endpoint and the pages of this course. Nothing in it grades."""
    # The interactive documentation pages would load scripts from other hosts.
    app = FastAPI(title="ex8 grading endpoint", version="2", docs_url=None, redoc_url=None, lifespan=_few_threads)
    app.state.site = Site(course)
    app.state.intake = Intake(course)
    app.state.holding = Holding(course)
    app.include_router(api.submitting)
    app.include_router(api.asking)
    for prefix in ("", routers.ASSIGNMENTS_FOLDER):
        for router in routers.ROUTERS:
            app.include_router(router, prefix=prefix)
    app.add_middleware(BodyLimit)
    for kind in (HTTPException, RequestValidationError, Ex8Error, OSError):
        app.add_exception_handler(kind, _answer_error)
    return app


def create_app() -> FastAPI:
    """Each worker process calls this, so the course's folder comes through the environment."""
    supervisor = multiprocessing.parent_process()
    if supervisor:
        threading.Thread(target=_end_with, args=[supervisor], daemon=True).start()
    course = Course(Path(os.environ["EX8_SERVED_COURSE"]))
    mend_tokens_file(course)  # this process may be taking the place of one that was killed
    app = app_for(course)
    for book in app.state.site.term.books():  # or the first visitor would wait while the whole term is read
        book.everyone()
    gc.freeze()  # or each full collection would walk every imported module, and stall all requests
    return app


def check_port(host: str, port: int) -> None:
    """Refuse a port that is taken, before anything is started."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise Ex8Error(f"Cannot listen on {host}, port {port}: {cause}. Try another --port.") from None


@contextmanager
def grading(folder: Path) -> Iterator[None]:
    """Keep a process running that grades what is stored. It must show that it can before anything is accepted."""

    def start() -> None:
        command = [sys.executable, "-c", START_WORKERS, str(STAFF.parent), str(folder.resolve())]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True
        )
        processes.append(process)
        assert process.stdout
        said = process.stdout.readline()
        if said != "ready\n":
            said += process.stdout.read()
            raise Ex8Error(said.strip() or "The process that grades did not start.")

    def restart_when_lost() -> None:
        while not stopping.wait(1):
            if processes[-1].poll() is not None:
                _stop(processes[-1])
                with suppress(Ex8Error):
                    start()

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the process is waited for
    processes: list[subprocess.Popen[str]] = []
    stopping = threading.Event()
    restarter = threading.Thread(target=restart_when_lost, daemon=True)
    try:
        start()
        restarter.start()
        yield
    finally:
        stopping.set()
        if restarter.is_alive():
            restarter.join()
        for process in processes:
            _stop(process)


def _stop(process: "subprocess.Popen[str]") -> None:
    assert process.stdin and process.stdout
    process.stdin.close()  # which tells it to end
    process.stdout.close()
    process.wait()


def serve(folder: Path, host: str, port: int, workers: int) -> None:
    """Answer requests until the process is stopped."""
    os.environ["EX8_SERVED_COURSE"] = str(folder.resolve())
    uvicorn.run(f"{__name__}:create_app", factory=True, host=host, port=port, workers=workers, log_level="warning")
