"""Tests the walls with a harmless child, on a file and a socket that we make, before any student's code is run."""

import os
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ex8_staff.sandbox.wire import Inspection


@contextmanager
def prepared(secrets: list[Path]) -> Iterator[Inspection]:
    """In the parent: makes the file and the socket that the child will try to reach."""
    with tempfile.NamedTemporaryFile(prefix="ex8-wall-") as file, socket.create_server(("127.0.0.1", 0)) as listener:
        _, port = listener.getsockname()
        yield Inspection(file.name, [str(path) for path in secrets], port)


def faults(inspection: Inspection) -> list[str]:
    """In the child: what it could do and should not, or should and could not."""
    found = []
    if any(_works(Path(path).read_bytes) for path in (inspection.file, *inspection.secrets)):
        found.append("a confined process could still read a file outside its folder")
    if _works(lambda: open(inspection.file, "a").close()):
        found.append("a confined process could still write a file outside its folder")
    if _works(lambda: socket.create_connection(("127.0.0.1", inspection.port), 5).close()):
        found.append("a confined process could still use the network")
    if _works(_start_a_process):
        found.append("a confined process could still start a process")
    if not _works(_compute_write_and_import):
        found.append("a confined process could not compute and use its own folder")
    return found


def _works(action: Callable[[], object]) -> bool:
    try:
        action()
    except (OSError, ImportError):
        return False
    return True


def _start_a_process() -> None:
    started = os.fork()
    if started == 0:
        os._exit(0)
    os.waitpid(started, 0)


def _compute_write_and_import() -> None:
    solution = np.linalg.solve(np.eye(99), np.ones((99, 99)) @ np.ones(99))
    Path("inspection").write_text(str(solution))
    os.remove("inspection")
    import fractions  # noqa: F401
