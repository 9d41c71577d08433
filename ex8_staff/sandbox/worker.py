"""The process that student code runs in or is forked from. It starts fresh, so it never held a key or a secret."""

import gc
import json
import os
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ex8_staff.sandbox.job import rehearse, serve


def main() -> None:
    settings = json.loads(sys.argv.pop())
    sys.path[:] = [os.getcwd(), *settings["libraries"]]
    np.random.seed(0)  # so that regrading repeats itself
    if settings["control"] is None:
        _serve_unconfined()
    else:
        _fork_on_request(socket.socket(fileno=settings["control"]), _prepare_walls(settings))


def _serve_unconfined() -> None:
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        _silence()
        serve(requests, replies)


def _silence() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)


def _prepare_walls(settings: dict[str, Any]) -> list[Callable[[], None]]:
    """Do the slow work once. Returns the steps that each child takes before it reads any student code."""
    from ex8_staff.sandbox import confine

    user = settings["user"]
    steps: list[Callable[[], None]] = [lambda: confine.limit_resources(settings["memory_bytes"])]
    steps += [lambda: confine.become(user)] if user else []
    readable, hidden = ([Path(path) for path in settings[name]] for name in ("readable", "hidden"))

    def filter_calls() -> None:
        apply = confine.system_call_filter()
        if not os.fork():  # a kernel without seccomp shows only when a filter is applied
            try:
                apply()
                os._exit(0)
            finally:
                os._exit(1)
        if os.wait()[1]:
            raise OSError("the kernel refuses seccomp filters")
        steps.append(apply)

    for wall in (filter_calls, lambda: confine.restrict_files(readable, hidden, Path.cwd())):
        try:
            wall()
        except Exception as error:
            if not user:  # with a separate user, file permissions stand in for what the kernel lacks
                sys.exit(f"{type(error).__name__}: {error}")
    return steps


def _fork_on_request(control: socket.socket, walls: list[Callable[[], None]]) -> None:
    """Each child gets a socket of its own, so no student's code ever passes through this process."""
    _silence()
    rehearse()
    gc.freeze()  # or a collection in the child would copy every page
    while channels := socket.recv_fds(control, 1, 1)[1]:
        if not (child := os.fork()):
            try:
                control.close()
                with open(channels[0], "rb") as requests, open(channels[0], "wb", closefd=False) as replies:
                    for wall in walls:
                        wall()
                    serve(requests, replies)
            finally:
                os._exit(1)
        os.close(channels[0])
        try:
            control.recv(1)  # "stop", or the parent has gone
        finally:
            os.kill(child, signal.SIGKILL)
        control.sendall(str(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])).encode())
