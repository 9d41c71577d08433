"""The two ways to get a process for student code: a confined fork, or a plain new interpreter.

Each is a type of its own, and neither can fall back on the other.
"""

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
from ex8_staff.sandbox.scratch import Scratch

KEPT_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT")
BOOT = """
import gc, json, sys
gc.set_threshold(20_000)
sys.path[:] = json.loads(sys.argv.pop(1))
from ex8_staff.sandbox.worker import {main} as main
main()
"""


@dataclass
class Child:
    requests: IO[bytes]
    replies: IO[bytes]
    cut_off: Callable[[], None]  # ends a blocked read or write, from any thread
    finish: Callable[[], int]  # ends the process, and returns its exit code


@dataclass(frozen=True)
class Confinement:
    hidden: list[Path]
    memory_bytes: int
    user: int | None
    system: str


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


def _start(main: str, scratch: Path, settings: dict[str, Any], **options: Any) -> "subprocess.Popen[bytes]":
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
    command = [sys.executable, "-c", BOOT.format(main=main), *arguments]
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


class UnconfinedLauncher:
    """Starts a new interpreter with no walls for each child."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._briefing = scratch, b""

    def brief(self, briefing: bytes) -> None:
        self._briefing = briefing

    def start(self, calls: bytes, has_slow_modules: bool) -> Child:
        """Its children import whatever they need themselves."""
        process = _start("main_unconfined", self._scratch.path, {}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert process.stdin and process.stdout
        _tell(process, self._briefing + (calls or b"{}") + b"\n")

        def finish() -> int:
            _kill(process)
            return process.wait()

        return Child(process.stdin, process.stdout, lambda: _kill(process), finish)

    def process_ids(self) -> list[int]:
        return []

    def has_ended(self) -> bool:
        return False

    def close(self) -> str:
        return ""


class ConfinedLauncher:
    """Forks each child from one of two warm interpreters. The one with the slow modules starts when first needed."""

    def __init__(self, scratch: Scratch, confinement: Confinement) -> None:
        self._scratch, self._confinement, self._briefing = scratch, confinement, b""
        self._lean = WarmInterpreter(scratch, confinement, has_slow_modules=False)
        self._started = [self._lean]

    def brief(self, briefing: bytes) -> None:
        self._briefing = briefing
        self._lean.brief(briefing)

    def start(self, calls: bytes, has_slow_modules: bool) -> Child:
        if not has_slow_modules:
            return self._lean.fork(calls)
        if self._started == [self._lean]:
            self._started.append(WarmInterpreter(self._scratch, self._confinement, has_slow_modules=True))
            self._started[-1].brief(self._briefing)
        return self._started[-1].fork(calls)

    def process_ids(self) -> list[int]:
        return [interpreter.id for interpreter in self._started]

    def has_ended(self) -> bool:
        return any(interpreter.has_ended() for interpreter in self._started)

    def close(self) -> str:
        """Returns the last words of an interpreter that failed to start."""
        return "".join([interpreter.close() for interpreter in self._started])


class WarmInterpreter:
    """Has NumPy loaded, and forks one confined child at a time."""

    def __init__(self, scratch: Scratch, confinement: Confinement, has_slow_modules: bool) -> None:
        self._control, theirs = socket.socketpair()
        self._calls, libraries = b"", _libraries()
        shared = [Path(sys.base_prefix, "lib"), Path(sys.prefix, "lib")]
        places = [
            *libraries,
            *(place for lib in (*shared, Path("/usr/lib")) for place in lib.glob("python*/*-packages")),
        ]
        installed = [place / secret.name for place in places for secret in (STAFF, BUNDLED)]
        hidden = [*confinement.hidden, STAFF, BUNDLED, *installed]
        settings = {
            "control": theirs.fileno(),
            "readable": [*libraries, STUDENT, scratch.given, *shared],
            "hidden": [path.resolve() for path in hidden if path.exists()],
            "memory_bytes": confinement.memory_bytes,
            "user": confinement.user,
            "system": confinement.system,
            "has_slow_modules": has_slow_modules,
        }
        with theirs:
            streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
            self._process = _start("main_confined", scratch.path, settings, pass_fds=[theirs.fileno()], **streams)
        self.id = self._process.pid

    def brief(self, briefing: bytes) -> None:
        _tell(self._process, briefing)

    def fork(self, calls: bytes) -> Child:
        """A class shares its `calls`, so they are sent and parsed only when they change."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"f"], [theirs.fileno()])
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
        if self._process.stderr and self._process.stderr.closed:  # this is the second time
            return ""
        return "".join(self._process.communicate()[1].decode(errors="replace").strip().splitlines()[-1:])
