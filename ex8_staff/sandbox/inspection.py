"""Tests the walls with a harmless child, on a file and a socket of our own, before any student's code is run."""

import os
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from ex8_staff.sandbox.protocol import Inspection


@contextmanager
def prepared(secrets: list[Path]) -> Iterator[Inspection]:
    """In the parent."""
    with tempfile.NamedTemporaryFile(prefix="ex8-wall-") as file, socket.create_server(("127.0.0.1", 0)) as listener:
        yield Inspection(file.name, list(map(str, secrets)), listener.getsockname()[1])


def faults(inspection: Inspection) -> list[str]:
    """In the child: what it could do and should not, or should and could not."""

    def start_a_process() -> None:
        if not (started := os.fork()):
            os._exit(0)
        os.waitpid(started, 0)

    def compute() -> None:
        Path("inspection").write_text(str(np.linalg.solve(np.eye(99), np.ones((99, 99)) @ np.ones(99))))
        os.remove("inspection")
        import fractions  # noqa: F401

    def works(attempt: Callable[[], object]) -> bool:
        with suppress(OSError, ImportError):
            attempt()
            return True
        return False

    forbidden = {
        "read a file outside its folder": any(
            works(Path(own).read_bytes) for own in (inspection.file, *inspection.secrets)
        ),
        "write a file outside its folder": works(lambda: open(inspection.file, "a").close()),
        "use the network": works(lambda: socket.create_connection(("127.0.0.1", inspection.port), 5).close()),
        "start a process": works(start_a_process),
    }
    found = [f"a confined process could still {what}" for what, worked in forbidden.items() if worked]
    return found + ["a confined process could not compute and use its own folder"] * (not works(compute))
