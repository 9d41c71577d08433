"""The other side of processes.py. Each interpreter here starts fresh, so it never held a key or a secret."""

import gc
import importlib
import os
import pkgutil
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from multiprocessing.context import BaseContext
from typing import TYPE_CHECKING, Protocol

from ex8.calling.attempt import quietly
from ex8_staff.sandbox.inspection import faults
from ex8_staff.sandbox.wire import READY, Order, Startup, decoded, receive_socket, send_to_parent

if TYPE_CHECKING:
    from ex8_staff.sandbox.walls import Walls

THREAD_STACK_BYTES = 2 * 2**20  # the default of 8 MB would let a pool of threads use up the limit on memory


class Program(Protocol):
    """What children run. It is made from the Startup, while our own files can still be read."""

    def warm_up(self) -> None:
        """In a warm interpreter: do now whatever would otherwise be done in every child."""

    def read_briefing(self, briefing: str) -> None:
        """Once, before any inputs."""

    def read_inputs(self, inputs: str) -> None:
        """They replace the earlier ones."""

    def serve(self, requests: BufferedIOBase, replies: BufferedIOBase) -> None:
        """In the child. Only this may read or run a student's code."""


def main_unconfined() -> None:
    """Be the child, with no walls."""
    _, program = _set_up()
    with quietly():
        order = _take_order(sys.stdin.buffer.readline(), program)
        with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
            _silence()
            _carry_out(order, program, requests, replies)


def main_confined() -> None:
    """Be a warm interpreter: fork a briefed process whenever the parent asks."""
    from ex8_staff.sandbox.walls import Walls  # it cannot be imported on Windows

    startup, program = _set_up()
    assert startup.walls
    control = socket.socket(fileno=startup.control)
    with quietly():
        walls = Walls(startup.walls)
        # A ThreadPool asks for locks that processes can share, which the walls forbid. Locks for threads will do.
        BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[method-assign, assignment, return-value]
        program.warm_up()
        walls.allow_for_what_is_loaded()
        _silence()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that nobody need wait for a briefed process that ends
        this_process = os.getpid()
        for channel in _channels(control):
            if _fork() == 0:
                try:
                    control.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    walls.end_with(this_process)
                    _fork_children(socket.socket(fileno=channel), program, walls)
                finally:
                    os._exit(1)
            os.close(channel)


def _fork_children(control: socket.socket, program: Program, walls: "Walls") -> None:
    """Be a briefed process. Each child gets a separate socket, so no student's code ever passes through this one."""
    this_process = os.getpid()
    for channel in _channels(control):
        with open(channel, "rb", closefd=False) as stream:  # nothing follows the order until the child is ready
            order = _take_order(stream.readline(), program)
        child = _fork()
        if child == 0:
            try:
                control.close()
                with open(channel, "rb") as requests, open(channel, "wb", closefd=False) as replies:
                    walls.close_in(this_process)
                    _carry_out(order, program, requests, replies)
            finally:
                os._exit(1)
        os.close(channel)
        try:
            walls.watch(child, control)
            control.recv(1)  # "stop", or the parent has gone
        finally:
            os.kill(child, signal.SIGKILL)
        _, status = os.waitpid(child, 0)
        control.sendall(str(os.waitstatus_to_exitcode(status)).encode())


def _set_up() -> tuple[Startup, Program]:
    startup: Startup = decoded(sys.argv.pop(), Startup)
    for name in startup.modules:
        importlib.import_module(name)
    program_class = pkgutil.resolve_name(startup.program)
    sys.path[:] = startup.libraries
    sys.dont_write_bytecode = True
    threading.stack_size(THREAD_STACK_BYTES)
    return startup, program_class(startup)


def _channels(control: socket.socket) -> Iterator[int]:
    """The descriptor of a socket for each process that the parent asks for, until it goes."""
    while True:
        descriptor = receive_socket(control)
        if descriptor is None:
            return
        yield descriptor


def _fork() -> int:
    gc.freeze()  # or a collection in the new process would copy every page
    return os.fork()


def _take_order(line: bytes, program: Program) -> Order:
    order: Order = decoded(line, Order)
    if order.core is not None:
        with suppress(OSError):
            os.sched_setaffinity(0, {order.core})
    if order.briefing:
        program.read_briefing(order.briefing)
    if order.inputs:
        program.read_inputs(order.inputs)
    return order


def _carry_out(order: Order, program: Program, requests: BufferedIOBase, replies: BufferedIOBase) -> None:
    replies.write(READY)
    replies.flush()
    if order.inspection:
        send_to_parent(replies, faults(order.inspection))
    else:
        program.serve(requests, replies)


def _silence() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
