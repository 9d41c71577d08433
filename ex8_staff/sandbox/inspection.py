"""Tests the walls with a harmless child, before any student's code is run.

Walls that leak would endanger the course, and walls that are too tight would fail right answers.
The child tries to get out only to a file and a socket that we make.
"""

import importlib
import os
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ex8_staff.sandbox.wire import Inspection

LEAK = "a confined process could still"
NEEDED_MODULES = ("fractions", "numpy", "scipy", "matplotlib", "ex8")  # each may lie on another drive


@contextmanager
def prepared(secrets: list[Path], given: list[Path]) -> Iterator[Inspection]:
    """In the parent: makes the file and the socket that the child will try to reach."""
    needed = [str(path) for path in given]
    for name in NEEDED_MODULES:
        spec = find_spec(name)
        if spec and spec.origin:
            needed.append(spec.origin)
    with tempfile.NamedTemporaryFile(prefix="ex8-wall-") as file, socket.create_server(("127.0.0.1", 0)) as listener:
        _, port = listener.getsockname()
        yield Inspection(file.name, [str(path) for path in secrets], port, needed)


def faults(inspection: Inspection) -> list[str]:
    """In the child: what it could do and should not, or should and could not."""
    return _leaks(inspection) + _obstacles(inspection)


def _leaks(inspection: Inspection) -> list[str]:
    found = []
    if any(_works(Path(path).read_bytes) for path in (inspection.file, *inspection.secrets)):
        found.append(f"{LEAK} read a file outside its folder")
    if _works(lambda: open(inspection.file, "a").close()):
        found.append(f"{LEAK} write a file outside its folder")
    if _works(lambda: socket.create_connection(("127.0.0.1", inspection.port), 5).close()):
        found.append(f"{LEAK} use the network")
    if _works(lambda: socket.socket(socket.AF_UNIX).close()):  # the way to local services, such as macOS's DNS
        found.append(f"{LEAK} open a local socket")
    if _works(_start_a_process):
        found.append(f"{LEAK} start a process")
    return found


def _obstacles(inspection: Inspection) -> list[str]:
    """Only the first, since the later ones tend to follow from it."""
    for path in inspection.needed:
        if not _works(Path(path).read_bytes):
            return [f"a confined process could not read {path}"]
    if not _works(lambda: importlib.import_module("scipy")):  # it has compiled parts, and is not loaded yet
        return ["a confined process could not import SciPy"]
    if not _works(_compute_and_write):
        return [f"a confined process could not compute and write in {os.getcwd()}"]
    if not _works(lambda: threading.Thread().start()):
        return ["a confined process could not start a thread"]
    return []


def _works(action: Callable[[], object]) -> bool:
    try:
        action()
    except (OSError, ImportError, RuntimeError):
        return False
    return True


def _start_a_process() -> None:
    started = os.fork()
    if started == 0:
        os._exit(0)
    os.waitpid(started, 0)


def _compute_and_write() -> None:
    solution = np.linalg.solve(np.eye(99), np.ones((99, 99)) @ np.ones(99))
    Path("inspection").write_text(str(solution))
    os.remove("inspection")
