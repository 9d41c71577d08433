"""The process that student code runs in or is forked from. It starts fresh, so it never held a key or a secret."""

import gc
import io
import json
import os
import signal
import socket
import sys
import threading
from functools import partial
from multiprocessing.context import BaseContext
from typing import Any

import numpy as np

from ex8.calling import timelimit
from ex8.calling.answers import task_from_json
from ex8.calling.attempt import quietly
from ex8.parts import Part, Task
from ex8_staff.model.work import Cell
from ex8_staff.sandbox import imports, jupyter, older_numpy
from ex8_staff.sandbox.child import Calls, read_calls, serve
from ex8_staff.sandbox.plan import Handout
from ex8_staff.sandbox.protocol import Briefing, Job, Message, Reply, encoded, send
from ex8_staff.sandbox.statements import blocks

THREAD_STACK_BYTES = 2 * 2**20  # the default of 8 MB would let a pool of threads use up the limit on memory


def main_confined() -> None:
    """The warm interpreter. It runs no student code itself, and each of its children closes the walls first."""
    settings = _set_up()
    with quietly():
        _fork_on_request(socket.socket(fileno=settings["control"]), settings)


def main_unconfined() -> None:
    """Runs one request in this very process, with no walls."""
    _set_up()
    with quietly():
        _serve_unconfined(_briefed(), read_calls(sys.stdin.buffer.readline()))


def _set_up() -> dict[str, Any]:
    settings: dict[str, Any] = json.loads(sys.argv.pop())
    sys.path[:], sys.dont_write_bytecode = settings["libraries"], True
    np.random.seed(0)  # so that regrading repeats itself
    timelimit.process_is_disposable = True
    threading.stack_size(THREAD_STACK_BYTES)
    jupyter.install()
    older_numpy.install()
    imports.load_files_as_at_home()
    return settings


def _briefed() -> Handout:
    """Waits until the parent says which exercise it is."""
    briefing = Briefing(**json.loads(sys.stdin.buffer.readline() or sys.exit()))
    raw: list[Any] = briefing.tasks
    return Handout(list(map(task_from_json, raw)), briefing.given_cells)


def _serve_unconfined(handout: Handout, calls: Calls) -> None:
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        _silence()
        serve(requests, replies, handout, calls)


def _silence() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)


def _fork_on_request(control: socket.socket, settings: dict[str, Any]) -> None:
    """Each child gets a socket of its own, so no student's code ever passes through this process."""
    from ex8_staff.sandbox.walls import Walls

    if settings["has_slow_modules"]:
        imports.load_newer_syntax()
    walls = Walls(settings)
    # A ThreadPool asks for locks that processes can share, which the walls forbid. Locks for threads will do.
    BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[method-assign, assignment, return-value]
    if settings["has_slow_modules"]:
        imports.load_slow_modules()
    _rehearse()
    handout, calls = _briefed(), Calls()
    _silence()
    while (request := socket.recv_fds(control, 1, 1))[1]:
        [channel] = request[1]
        with open(channel, "rb", closefd=False) as before_the_job:  # that is sent only once the child is ready
            calls = read_calls(text) if (text := before_the_job.readline().strip()) else calls
        walls.measure()
        gc.freeze()  # or a collection in the child would copy every page
        if not (child := os.fork()):
            try:
                control.close()
                with open(channel, "rb") as requests, open(channel, "wb", closefd=False) as replies:
                    walls.close_in()
                    if not settings["has_slow_modules"]:
                        sys.meta_path.insert(0, imports.SlowImportAlarm(partial(_ask_for_slow_modules, replies)))
                    serve(requests, replies, handout, calls)
            finally:
                os._exit(1)
        os.close(channel)
        try:
            walls.watch(child, control)
            control.recv(1)  # "stop", or the parent has gone
        finally:
            os.kill(child, signal.SIGKILL)
        control.sendall(str(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])).encode())


def _ask_for_slow_modules(replies: io.BufferedIOBase) -> None:
    send(replies, Message(needs_slow_modules=True))
    os._exit(0)


def _rehearse() -> None:
    """Python sets much up on first use. Doing that once, before forking, spares every child."""
    handout = Handout([Task("f", ("A",), ("a", "b"), (Part(1, "", 1, "f", (0, 1)),))], {})
    code = "import numpy as np\ndef f(A):\n    return np.sum(A @ A.T) + A.mean(0), np.linspace(0, 1, 3)"
    job = Job([Cell("cell 1", code)], {}, [1], 10, 10)
    calls: Calls = {"f": ([{"A": np.ones((1, 1))}] * 10, [])}
    requests = encoded(job) + encoded(Reply([], []))
    path, names = list(sys.path), dict(vars(jupyter.MAIN))
    for _ in range(10):
        serve(io.BytesIO(requests), io.BytesIO(), handout, calls)
        blocks.cache_clear()
    sys.path[:] = path
    vars(jupyter.MAIN).clear()
    vars(jupyter.MAIN).update(names)
