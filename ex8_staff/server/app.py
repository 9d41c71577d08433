"""Puts the server together, and runs it."""

import gc
import logging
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
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff import web
from ex8_staff.endpoint import api
from ex8_staff.paths import STAFF
from ex8_staff.store.course import Course
from ex8_staff.web.limits import BodyLimit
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


def create_app() -> FastAPI:
    """Each worker process calls this, so the course's folder comes through the environment."""
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=[supervisor], daemon=True).start()
    site = Site(Course(Path(os.environ["EX8_SERVED_COURSE"])))
    # The interactive documentation pages would load scripts from other hosts.
    app = FastAPI(title="ex8 grading endpoint", version="2", docs_url=None, redoc_url=None, lifespan=_few_threads)
    app.include_router(api.router(site))
    app.router.routes += web.routes(site)
    app.add_middleware(BodyLimit)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        # FastAPI's own reply repeats the input, and fails if that holds NaN.
        first = error.errors()[0]
        return JSONResponse({"detail": clipped(f"{'.'.join(map(str, first['loc']))}: {first['msg']}")}, 422)

    @app.exception_handler(Ex8Error)
    async def unavailable(_: Request, error: Ex8Error) -> JSONResponse:
        logging.getLogger("uvicorn.error").error("%s", error)
        return JSONResponse({"detail": "the course is not available; try again"}, 503)

    gc.freeze()  # or each full collection would walk every imported module, and stall all requests
    return app


def check_port(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise Ex8Error(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. Try another --port."
        ) from None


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
        if (said := process.stdout.readline()) != "ready\n":
            raise Ex8Error(f"{said}{process.stdout.read()}".strip() or "The process that grades did not start.")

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
    os.environ["EX8_SERVED_COURSE"] = str(folder.resolve())
    uvicorn.run(f"{__name__}:create_app", factory=True, host=host, port=port, workers=workers, log_level="warning")
