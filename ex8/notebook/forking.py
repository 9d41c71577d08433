"""Runs the search's edits in a fork of the kernel, where the system has forks.

An edit hands libraries values that no student would. One can crash pandas, or ask NumPy for gigabytes, and LAPACK
complains aloud of NaN. None of that may reach the notebook.
"""

import multiprocessing
import os
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

WALL_SECONDS = 30  # the search stops itself long before, unless a compiled routine hangs
SPARE_BYTES = 256 * 2**20
OUTPUT_STREAMS = (1, 2)
DATA_PAGES = 5  # its place in /proc/self/statm

T = TypeVar("T")


def in_a_fork(call: Callable[[], T]) -> T | None:
    """What the call returns, or None if its process is lost."""
    if "fork" not in multiprocessing.get_all_start_methods():
        return call()
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=_send_result, args=(call, sender))
    with receiver:
        with sender:
            child.start()
        try:
            if receiver.poll(WALL_SECONDS):
                return receiver.recv()
            return None
        except EOFError:
            return None
        finally:
            child.kill()
            child.join()


def _send_result(call: Callable[[], T], sender: Connection) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in OUTPUT_STREAMS:
        os.dup2(nowhere, stream)
    _set_limits()
    sender.send(call())


def _set_limits() -> None:
    import resource  # which Windows lacks

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS does not enforce a limit on memory
        pages = int(Path("/proc/self/statm").read_text().split()[DATA_PAGES])
        most = pages * resource.getpagesize() + SPARE_BYTES
        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY or most < hard:
            resource.setrlimit(resource.RLIMIT_DATA, (most, hard))
