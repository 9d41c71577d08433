"""The parent's side: starts one child at a time, cuts it off when it must, and clears away what it left."""

import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.sandbox.inspection import LEAK, prepared
from ex8_staff.sandbox.processes import Child, ConfinedLauncher, Confinement, UnconfinedLauncher, libraries
from ex8_staff.sandbox.scratch import Furnishing, Scratch
from ex8_staff.sandbox.wire import NO_LANDLOCK, NO_SECCOMP, READY, UNREADABLE, Inspection, Order, Startup

MEMORY_BYTES = 2**30
MAX_MESSAGE_BYTES = 2 * 2**20
START_SECONDS = 60
INSPECTION_SECONDS = 20
WATCH_SECONDS = 0.05

Self = TypeVar("Self", bound="Enclosure")


class Unavailable(Ex8Error):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Student code cannot be confined on this machine ({reason}), so nothing was run. You can:\n"
            f"  - {_remedy(reason)};\n"
            "  - upload the work to an ex8 serve on a Linux server, with your browser; or\n"
            "  - add --unconfined to ex8 grade. The time limit stays, but student code can then do whatever you can."
        )


def _remedy(reason: str) -> str:
    """What to change on this machine."""
    if sys.platform == "win32":
        return "run ex8 inside WSL2, which `wsl --install` sets up, from a clone under ~ and not under /mnt/c"
    if NO_LANDLOCK in reason:
        return (
            "use Linux 5.13 or newer, with landlock in the kernel's lsm= boot option. Docker Desktop's kernel has "
            "none, so run ex8 outside it: on macOS itself, or in WSL2"
        )
    if NO_SECCOMP in reason:
        return "install libseccomp (libseccomp2 on Debian and Ubuntu), and run ex8 outside any emulator"
    if LEAK in reason or sys.platform != "linux":
        return "run ex8 in a virtual machine with Linux 5.13 or newer"
    return (
        "put ex8, its Python environment and TMPDIR on a local Linux disk, and install it there afresh. "
        "Landlock's rules may not take on a shared drive, such as WSL2's /mnt/c"
    )


def require_walls() -> None:
    """Raises on a system for which we have no walls at all."""
    if sys.platform not in ("linux", "darwin"):
        raise Unavailable("it is neither Linux nor macOS")


@dataclass
class Ending:
    """How a child ended."""

    exit_code: int  # negative for a signal
    filled_scratch: bool


@dataclass
class _Watched:
    child: Child
    deadline: float
    filled_scratch: bool = False


class Enclosure:
    """Runs a worker.Program in one child at a time. A subclass says what to ask of it.

    `user` is an unprivileged id to run as, where the kernel's walls may be missing.
    """

    program: str  # as "module:Class"

    def __init__(
        self,
        hidden: Sequence[Path] = (),
        confined: bool = True,
        memory_bytes: int = MEMORY_BYTES,
        user: int | None = None,
    ) -> None:
        # Chosen once. Whatever later becomes of a confined enclosure, it never starts an unconfined child.
        self._confinement: Confinement | None = None
        if confined:
            require_walls()
            self._confinement = Confinement(list(hidden), memory_bytes, user, sys.platform)
        self._user = user
        self._modules: list[str] = []
        self._furnishing: Furnishing | None = None
        self._core: int | None = None
        self._child: Child | None = None
        self._watched: _Watched | None = None
        self._abandoned = False
        self._has_loaded_slow_modules = False
        self._last_words = ""  # of a warm interpreter that failed
        self._open()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def keep_to(self, core: int) -> None:
        """This thread and the children take turns, and are quicker if they share one core's caches."""
        self._core = core
        with suppress(OSError):
            for process in (0, *self._launcher.process_ids()):
                os.sched_setaffinity(process, {core})

    def abandon(self) -> None:
        """From another thread: make whatever is running end soon."""
        self._abandoned = True

    def close(self) -> None:
        """For good: once closed, it runs nothing."""
        self.abandon()
        self._tear_down()

    # For the subclass

    def _furnish(self, furnishing: Furnishing) -> None:
        """Say what the next children are given. Changing it restarts nothing."""
        self._stop_if_abandoned()
        self._furnishing = furnishing
        if self._launcher.has_ended() or not self._scratch.is_intact():
            self._reopen()
        else:
            self._scratch.furnish(furnishing)

    def _prove(self, furnishing: Furnishing, secrets: list[Path]) -> None:
        """Raises unless a child starts and, if it is confined, fails to read the secrets or get out."""
        try:
            self._furnish(furnishing)
            if self._confinement:
                faults = self._inspect(secrets)
                if faults:
                    raise OSError(listed(faults))
            else:
                self._start_child()
                self._end_child()
        except InterruptedError:
            raise
        except OSError as error:
            self.close()
            reason = self._last_words or str(error)
            if self._confinement:
                raise Unavailable(reason) from None
            raise Ex8Error(f"Python does not start: {reason}") from None

    def _preload(self, module: str) -> None:
        """Let children use one more of our modules. The walls hide its file, so the interpreters must start again."""
        if module not in self._modules:
            self._modules.append(module)
            self._reopen()

    def _load_slow_modules(self) -> float:
        """Start the second warm interpreter, if need be. Returns the seconds that it took."""
        started = time.monotonic()
        if not self._has_loaded_slow_modules:
            self._scratch.empty()  # a library may read its settings from there, and keep them for every later child
            try:
                self._start_child(has_slow_modules=True)
                self._has_loaded_slow_modules = True
            finally:
                self._end_child()
        return time.monotonic() - started

    def _start_child(
        self, inputs: str = "", has_slow_modules: bool = False, inspection: Inspection | None = None
    ) -> Child:
        """Returns when it is ready. Even if this raises, _end_child() must follow."""
        self._stop_if_abandoned()
        assert self._furnishing
        order = Order(inputs=inputs, core=self._core, inspection=inspection)
        child = self._launcher.start(self._furnishing, order, has_slow_modules)
        self._child = child
        self._cut_off_at(time.monotonic() + START_SECONDS)
        if child.replies.readline(len(READY)) != READY:
            raise ChildProcessError("the process for student code did not start")
        return child

    def _cut_off_at(self, deadline: float) -> None:
        """Then, or sooner if the child fills its folder or we are abandoned, reading from it ends."""
        assert self._child
        self._watched = _Watched(self._child, deadline)

    def _end_child(self) -> Ending:
        """End the child, and clear away what it left."""
        child = self._child
        filled_scratch = self._watched is not None and self._watched.filled_scratch
        self._child = None
        self._watched = None
        exit_code = 0
        if child:
            try:
                exit_code = child.finish()
            except OSError:
                self._reopen()
                raise
            finally:
                child.close_streams()
        if child or not self._abandoned:  # once closed, there is no folder to restore
            try:
                self._scratch.restore()
            except (OSError, RecursionError):  # the next child must not find it, so move to a new folder
                self._reopen()
        return Ending(exit_code, filled_scratch)

    def _stop_if_abandoned(self) -> None:
        if self._abandoned:
            raise InterruptedError("grading was stopped")

    # Inside

    def _inspect(self, secrets: list[Path]) -> list[str]:
        """What is wrong with the walls."""
        given = [path for path in self._scratch.given.iterdir() if path.is_file()]
        with prepared(secrets, given[:1]) as inspection:
            try:
                child = self._start_child(inspection=inspection)
                self._cut_off_at(time.monotonic() + INSPECTION_SECONDS)
                report = child.replies.readline(MAX_MESSAGE_BYTES)
            finally:
                self._end_child()
        try:
            return msgspec.json.decode(report, type=list[str])
        except UNREADABLE:
            return ["a confined process stopped while its walls were tested"]

    def _open(self) -> None:
        self._closed = threading.Event()
        self._scratch = Scratch(self._user)
        threading.Thread(target=self._watch, args=[self._closed, self._scratch], daemon=True).start()
        startup = Startup(list(self._modules), self.program, libraries())
        self._launcher: ConfinedLauncher | UnconfinedLauncher
        if self._confinement:
            self._launcher = ConfinedLauncher(self._scratch, startup, self._confinement)
        else:
            self._launcher = UnconfinedLauncher(self._scratch, startup)
        self._has_loaded_slow_modules = False

    def _tear_down(self) -> None:
        self._closed.set()
        child = self._child
        self._child = None
        self._last_words = self._launcher.close() or self._last_words
        if child:
            with suppress(OSError):
                child.finish()
            child.close_streams()
        self._scratch.remove()

    def _reopen(self) -> None:
        self._tear_down()
        self._stop_if_abandoned()
        self._open()
        if self._furnishing:
            self._scratch.furnish(self._furnishing)

    def _watch(self, closed: threading.Event, scratch: Scratch) -> None:
        """Runs in a separate thread."""
        while not closed.wait(WATCH_SECONDS):
            watched = self._watched
            if watched is None:
                continue
            is_too_full = scratch.is_too_full()
            if watched is not self._watched:  # that child ended while we were measuring
                continue
            if is_too_full or self._abandoned or time.monotonic() > watched.deadline:
                watched.filled_scratch = is_too_full
                watched.child.cut_off()
