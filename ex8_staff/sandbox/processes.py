"""The two ways to get a process for student code: a confined fork, or a plain new interpreter."""

import json
import os
import signal
import socket
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from ex8_staff.paths import BUNDLED, STAFF, STUDENT

KEPT_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT")
BOOT = """
import gc, json, sys
gc.set_threshold(20_000)
sys.path[:] = json.loads(sys.argv.pop(1))
from ex8_staff.sandbox.worker import main
main()
"""


@dataclass
class Child:
    requests: IO[bytes]
    replies: IO[bytes]
    cut_off: Callable[[], None]  # ends a blocked read or write, from any thread
    finish: Callable[[], int]  # ends the process, and returns its exit code


def _libraries() -> list[Path]:
    """The standard library and the installed packages, but no project folder."""
    standard = Path(sysconfig.get_path("stdlib"))
    paths = [Path(entry) for entry in sys.path if entry]
    kept = [
        p
        for p in paths
        if p.is_relative_to(standard) or p.name in ("site-packages", "dist-packages", "lib-dynload", "DLLs")
    ]
    return list(dict.fromkeys([*kept, Path(np.__file__).parent.parent]))


def _start(scratch: Path, settings: dict[str, Any], **options: Any) -> "subprocess.Popen[bytes]":
    libraries = [str(path) for path in _libraries()]
    environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch))
    environment |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"}
    environment |= {"VECLIB_MAXIMUM_THREADS": "1", "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES"}  # for forks on macOS
    environment["MALLOC_ARENA_MAX"] = "1"  # or each thread would reserve 64 MB of the limit on memory
    arguments = [
        json.dumps([*libraries, str(STAFF.parent)]),
        json.dumps(settings | {"libraries": libraries}, default=str),
    ]
    # In a group of its own, or Ctrl-C would reach student code and be stored as its result.
    options |= {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}
    command = [sys.executable, "-c", BOOT, *arguments]
    return subprocess.Popen(command, cwd=scratch, env=environment, stdin=subprocess.PIPE, **options)


def _tell(process: "subprocess.Popen[bytes]", briefing: bytes) -> None:
    with suppress(OSError):  # a process that did not start is found out when it is waited for
        assert process.stdin
        process.stdin.write(briefing)
        process.stdin.flush()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if process.returncode is None and hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()


def unconfined_child(scratch: Path, briefing: bytes, calls: bytes) -> Child:
    process = _start(scratch, {"control": None}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert process.stdin and process.stdout
    _tell(process, briefing + (calls or b"{}") + b"\n")

    def finish() -> int:
        _kill(process)
        return process.wait()

    return Child(process.stdin, process.stdout, lambda: _kill(process), finish)


class WarmInterpreter:
    """Has NumPy loaded, and forks one confined child at a time."""

    def __init__(
        self, scratch: Path, given: Path, hidden: list[Path], memory_bytes: int, user: int | None, system: str
    ) -> None:
        self._control, theirs = socket.socketpair()
        self._calls, libraries = b"", _libraries()
        shared = [Path(sys.base_prefix, "lib"), Path(sys.prefix, "lib")]
        places = [
            *libraries,
            *(place for lib in (*shared, Path("/usr/lib")) for place in lib.glob("python*/*-packages")),
        ]
        hidden = [*hidden, STAFF, BUNDLED, *(place / secret.name for place in places for secret in (STAFF, BUNDLED))]
        settings = {
            "control": theirs.fileno(),
            "readable": [*libraries, STUDENT, given, *shared],
            "hidden": [path.resolve() for path in hidden if path.exists()],
            "memory_bytes": memory_bytes,
            "user": user,
            "system": system,
        }
        with theirs:
            streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            self._process = _start(scratch, settings, pass_fds=[theirs.fileno()], **streams)
        self.id = self._process.pid

    def brief(self, briefing: bytes) -> None:
        _tell(self._process, briefing)

    def fork(self, preload: set[str], calls: bytes) -> Child:
        """A class shares its `calls`, so they are sent and parsed only when they change."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [f" {' '.join(sorted(preload))}".encode()], [theirs.fileno()])
        ours.sendall(calls * (calls != self._calls) + b"\n")
        self._calls = calls or self._calls

        def cut_off() -> None:
            with suppress(OSError):
                ours.shutdown(socket.SHUT_RDWR)

        def finish() -> int:
            with ours:
                self._control.sendall(b"s")
                if not (code := self._control.recv(16)):
                    raise ConnectionError("the warm interpreter has stopped")
                return int(code)

        return Child(ours.makefile("wb"), ours.makefile("rb"), cut_off, finish)

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def close(self) -> str:
        """End it and its child. Returns its last words, if it failed to start."""
        _kill(self._process)
        self._control.close()
        return "".join(self._process.communicate()[1].decode(errors="replace").strip().splitlines()[-1:])
