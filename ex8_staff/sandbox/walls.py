"""Puts a system's walls together. The slow work is done once, and each child closes them before it reads any code."""

import os
import resource
import select
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import threadpoolctl

from ex8_staff.sandbox.wire import NO_LANDLOCK, NO_SECCOMP, WallPlan

MAX_FILE_BYTES = 16 * 2**20
MAX_OPEN_FILES = 128
WATCH_SECONDS = 0.02


class Walls:
    """Made in a warm interpreter. On Linux, that interpreter can then read no more than its children."""

    def __init__(self, plan: WallPlan) -> None:
        self._memory_bytes = plan.memory_bytes
        self._user = plan.user
        self._is_linux = plan.system == "linux"
        self._last_wall: Callable[[], None] | None = None  # seccomp, or Seatbelt
        readable = [Path(path) for path in plan.readable]
        hidden = [Path(path) for path in plan.hidden]
        if self._is_linux:
            self._prepare_linux(readable, hidden)
        else:
            self._prepare_macos(readable, hidden)

    def allow_for_what_is_loaded(self) -> None:
        """Once, before any fork: the libraries that were loaded for children do not count against their memory."""
        if self._is_linux:
            self._memory_bytes += self._size() - self._first_size
            os.close(self._sizes_file)

    def end_with(self, parent: int) -> None:
        """Have this process end when its parent does, where the system can see to that."""
        if self._is_linux:
            self._linux.end_with(parent)

    def close_in(self, parent: int) -> None:
        """In a child: confine this process for good."""
        _limit(resource.RLIMIT_FSIZE, MAX_FILE_BYTES)
        _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
        _limit(resource.RLIMIT_CORE, 0)
        if self._is_linux:
            _limit(resource.RLIMIT_AS, self._memory_bytes)
            if self._user:
                self._linux.become(self._user)
        self.end_with(parent)  # only now, because a change of user undoes it
        if self._last_wall:
            self._last_wall()

    def watch(self, child: int, until: socket.socket) -> None:
        """macOS enforces no limit on memory, so there the child's parent looks, until the socket has news."""
        if self._is_linux:
            return
        while True:
            has_news, _, _ = select.select([until], [], [], WATCH_SECONDS)
            if has_news:
                return
            with suppress(self._psutil.Error):
                if self._psutil.Process(child).memory_info().rss > self._memory_bytes:
                    os.kill(child, signal.SIGKILL)

    def _prepare_macos(self, readable: list[Path], hidden: list[Path]) -> None:
        import psutil

        from ex8_staff.sandbox.macos import seatbelt

        self._psutil = psutil
        self._last_wall = seatbelt(readable, hidden, Path.cwd())

    def _prepare_linux(self, readable: list[Path], hidden: list[Path]) -> None:
        from ex8_staff.sandbox import linux

        self._linux = linux
        self._sizes_file = os.open("/proc/self/statm", os.O_RDONLY)
        vars(threadpoolctl)["_HAS_PROCFS"] = False  # /proc will be closed, and it has another way to find libraries
        with self._required_unless_separate_user(NO_SECCOMP):
            apply_filter = linux.system_call_filter()
            _try_in_a_fork(apply_filter)
            self._last_wall = apply_filter
        with self._required_unless_separate_user(NO_LANDLOCK):
            linux.restrict_files(readable, hidden, Path.cwd())
        self._first_size = self._size()

    @contextmanager
    def _required_unless_separate_user(self, reason: str) -> Iterator[None]:
        """With a separate user, file permissions stand in for a wall that the kernel lacks."""
        try:
            yield
        except Exception as error:
            if not self._user:
                # Said before our socket closes, since the parent ends us as soon as it does.
                print(f"{reason}: {error}", file=sys.__stderr__, flush=True)
                os._exit(1)

    def _size(self) -> int:
        """Of this process's address space, in bytes."""
        pages = int(os.pread(self._sizes_file, 100, 0).split()[0])
        return pages * os.sysconf("SC_PAGE_SIZE")


def _limit(kind: int, wanted: int) -> None:
    _, ceiling = resource.getrlimit(kind)
    if ceiling != resource.RLIM_INFINITY:
        wanted = min(wanted, ceiling)
    resource.setrlimit(kind, (wanted, wanted))


def _try_in_a_fork(apply_filter: Callable[[], None]) -> None:
    """A kernel without seccomp shows only when a filter is applied."""
    if os.fork() == 0:
        try:
            apply_filter()
            os._exit(0)
        finally:
            os._exit(1)
    _, status = os.wait()
    if status != 0:
        raise OSError("the kernel refuses seccomp filters")
