"""The two ways to get a child: a confined fork, or a plain new interpreter.

Each is a type of its own, and neither can fall back on the other. A confined child is made in three steps:

    warm interpreter        has the libraries loaded, and never learns of any furnishing
      briefed process       a fork that has read one furnishing's briefing, and the latest inputs
        child               a fork that closes the walls, and only then reads what it is to run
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
from msgspec.structs import replace

from ex8_staff.paths import BUNDLED, STAFF, STUDENT
from ex8_staff.sandbox.priority import pass_on_priority
from ex8_staff.sandbox.scratch import Furnishing, Scratch
from ex8_staff.sandbox.wire import Order, Startup, WallPlan, encoded, send_socket, send_to_child

MAX_BRIEFED = 3  # processes kept for each warm interpreter. Each holds some memory, and a new one costs some time.
LIBRARY_FOLDERS = ("site-packages", "dist-packages", "lib-dynload", "DLLs")
KEPT_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT")
SCRATCH_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP")
FIXED_VARIABLES = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",  # for forks on macOS
    "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the limit on memory
}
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

    def close_streams(self) -> None:
        for stream in (self.requests, self.replies):
            with suppress(OSError):
                stream.close()


@dataclass(frozen=True)
class Confinement:
    hidden: list[Path]
    memory_bytes: int
    user: int | None
    system: str


class UnconfinedLauncher:
    """Starts a new interpreter with no walls for each child."""

    def __init__(self, scratch: Scratch, startup: Startup) -> None:
        self._scratch = scratch
        self._startup = startup

    def start(self, furnishing: Furnishing, order: Order, has_slow_modules: bool) -> Child:
        """Its children import whatever they need themselves."""
        process = _start_python(
            "main_unconfined", self._scratch.path, self._startup, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert process.stdin and process.stdout
        with suppress(OSError):  # a process that did not start is found out when it is waited for
            send_to_child(process.stdin, replace(order, briefing=furnishing.briefing))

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
    """Has two warm interpreters. The one with the slow modules starts when it is first needed."""

    def __init__(self, scratch: Scratch, startup: Startup, confinement: Confinement) -> None:
        self._folder = scratch.path
        self._startup = replace(startup, walls=_wall_plan(scratch, confinement))
        self._lean = WarmInterpreter(self._folder, self._startup)
        self._full: WarmInterpreter | None = None

    def start(self, furnishing: Furnishing, order: Order, has_slow_modules: bool) -> Child:
        if not has_slow_modules:
            return self._lean.start(furnishing, order)
        if self._full is None:
            self._full = WarmInterpreter(self._folder, replace(self._startup, has_slow_modules=True))
        return self._full.start(furnishing, order)

    def process_ids(self) -> list[int]:
        return [interpreter.id for interpreter in self._started()]

    def has_ended(self) -> bool:
        return any(interpreter.has_ended() for interpreter in self._started())

    def close(self) -> str:
        """Returns the last words of an interpreter that failed to start."""
        last_words = ""
        for interpreter in self._started():
            last_words += interpreter.close()
        return last_words

    def _started(self) -> list["WarmInterpreter"]:
        return [self._lean, self._full] if self._full else [self._lean]


class WarmInterpreter:
    """Has NumPy loaded, and forks a briefed process for each furnishing."""

    def __init__(self, folder: Path, startup: Startup) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = _start_python(
                "main_confined",
                folder,
                replace(startup, control=theirs.fileno()),
                pass_fds=[theirs.fileno()],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
        self.id = self._process.pid
        self._briefed: dict[Furnishing, BriefedProcess] = {}  # the most recently used comes last
        self._is_closed = False

    def start(self, furnishing: Furnishing, order: Order) -> Child:
        briefed = self._briefed.pop(furnishing, None)
        if briefed is None:
            briefed = BriefedProcess(_ask_for_fork(self._control))
            order = replace(order, briefing=furnishing.briefing)
        self._briefed[furnishing] = briefed
        if len(self._briefed) > MAX_BRIEFED:
            oldest = next(iter(self._briefed))
            self._briefed.pop(oldest).close()
        return briefed.start(order)

    def has_ended(self) -> bool:
        if self._process.poll() is not None:
            return True
        return any(briefed.has_ended() for briefed in self._briefed.values())

    def close(self) -> str:
        """End it and all its forks. Returns its last words, if it failed to start."""
        if self._is_closed:
            return ""
        self._is_closed = True
        _kill(self._process)
        self._control.close()
        for briefed in self._briefed.values():
            briefed.close()
        _, errors = self._process.communicate()
        lines = errors.decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else ""


class BriefedProcess:
    """Forks one confined child at a time."""

    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._inputs = ""

    def start(self, order: Order) -> Child:
        """Many children share their inputs, so those are sent and parsed only when they change."""
        if order.inputs == self._inputs:
            order = replace(order, inputs="")
        channel = _ask_for_fork(self._control)
        channel.sendall(encoded(order))
        if order.inputs:
            self._inputs = order.inputs

        def cut_off() -> None:
            with suppress(OSError):
                channel.shutdown(socket.SHUT_RDWR)

        def finish() -> int:
            with channel:
                self._control.sendall(b"s")  # stop
                exit_code = self._control.recv(16)
            if not exit_code:
                raise ConnectionError("the warm interpreter has stopped")
            return int(exit_code)

        return Child(channel.makefile("wb"), channel.makefile("rb"), cut_off, finish)

    def has_ended(self) -> bool:
        """Between children it says nothing, so anything to read is the end of the stream."""
        try:
            self._control.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
        return True

    def close(self) -> None:
        """It ends when its socket does."""
        self._control.close()


def _ask_for_fork(control: socket.socket) -> socket.socket:
    """Returns a socket to the new process."""
    ours, theirs = socket.socketpair()
    with theirs:
        send_socket(control, theirs)
    return ours


def libraries() -> list[str]:
    """The folders of the standard library and the installed packages, but no project folder."""
    standard = Path(sysconfig.get_path("stdlib"))
    folders = []
    for entry in sys.path:
        path = Path(entry)
        if entry and (path.is_relative_to(standard) or path.name in LIBRARY_FOLDERS):
            folders.append(str(path))
    folders.append(str(Path(np.__file__).parent.parent))
    return list(dict.fromkeys(folders))


def _wall_plan(scratch: Scratch, confinement: Confinement) -> WallPlan:
    python_folders = [Path(folder) for folder in libraries()]
    shared_folders = [Path(sys.base_prefix, "lib"), Path(sys.prefix, "lib")]
    readable = [*python_folders, STUDENT, scratch.given, *shared_folders]

    # Another Python on this machine may have our staff packages installed, inside a folder that is readable.
    package_folders = list(python_folders)
    for folder in (*shared_folders, Path("/usr/lib")):
        package_folders += folder.glob("python*/*-packages")
    hidden = [*confinement.hidden, scratch.shelf, STAFF, BUNDLED]
    for folder in package_folders:
        hidden += [folder / STAFF.name, folder / BUNDLED.name]

    return WallPlan(
        readable=[str(path) for path in readable],
        hidden=[str(path.resolve()) for path in hidden if path.exists()],
        memory_bytes=confinement.memory_bytes,
        user=confinement.user,
        system=confinement.system,
    )


def _start_python(main: str, folder: Path, startup: Startup, **options: Any) -> "subprocess.Popen[bytes]":
    """`main` names a function of worker.py."""
    environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    environment |= dict.fromkeys(SCRATCH_VARIABLES, str(folder))
    environment |= FIXED_VARIABLES
    import_path = json.dumps([*startup.libraries, str(STAFF.parent)])
    process = subprocess.Popen(
        [sys.executable, "-c", BOOT.format(main=main), import_path, encoded(startup).decode().strip()],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        # In a separate group, or Ctrl-C would reach student code and be stored as its result.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )
    pass_on_priority(process.pid)
    return process


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if process.returncode is None and hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
