"""Puts a system's walls together. The slow work is done once, and each child closes them before it reads any code."""

import os
import resource
import select
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import threadpoolctl

MAX_FILE_BYTES = 16 * 2**20
WATCH_SECONDS = 0.02


class Walls:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._memory_bytes, self._is_linux = settings["memory_bytes"], settings["system"] == "linux"
        self._steps: list[Callable[[], None]] = []
        readable, hidden = ([Path(path) for path in settings[name]] for name in ("readable", "hidden"))
        if self._is_linux:
            self._sizes = os.open("/proc/self/statm", os.O_RDONLY)
            self._prepare_linux(readable, hidden, settings["user"])
            self._first_size = self._own_size()
        else:
            import psutil

            from ex8_staff.sandbox.macos import seatbelt

            self._psutil = psutil
            self._steps.append(seatbelt(readable, hidden, Path.cwd()))

    def measure(self) -> None:
        """Before a fork. What has been loaded for students is not theirs to pay for."""
        self._preloaded = self._own_size() - self._first_size if self._is_linux else 0

    def close_in(self) -> None:
        limits = {resource.RLIMIT_FSIZE: MAX_FILE_BYTES, resource.RLIMIT_NOFILE: 128, resource.RLIMIT_CORE: 0}
        if self._is_linux:
            limits[resource.RLIMIT_AS] = self._memory_bytes + self._preloaded
            os.close(self._sizes)
        for kind, wanted in limits.items():
            ceiling = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling),) * 2)
        for step in self._steps:
            step()

    def watch(self, child: int, until: socket.socket) -> None:
        """macOS enforces no limit on memory, so there the parent looks."""
        while not self._is_linux and not select.select([until], [], [], WATCH_SECONDS)[0]:
            with suppress(self._psutil.Error):
                if self._psutil.Process(child).memory_info().rss > self._memory_bytes:
                    os.kill(child, signal.SIGKILL)

    def _own_size(self) -> int:
        return int(os.pread(self._sizes, 100, 0).split()[0]) * os.sysconf("SC_PAGE_SIZE")

    def _prepare_linux(self, readable: list[Path], hidden: list[Path], user: int | None) -> None:
        from ex8_staff.sandbox import linux

        self._steps += [lambda: linux.become(user)] if user else []
        self._steps.append(partial(linux.end_with, os.getpid()))  # second, because a change of user undoes it
        vars(threadpoolctl)["_HAS_PROCFS"] = False  # /proc will be closed, and it has another way to find libraries

        def filter_calls() -> None:
            apply = linux.system_call_filter()
            if not os.fork():  # a kernel without seccomp shows only when a filter is applied
                try:
                    apply()
                    os._exit(0)
                finally:
                    os._exit(1)
            if os.wait()[1]:
                raise OSError("the kernel refuses seccomp filters")
            self._steps.append(apply)

        for wall in (filter_calls, lambda: linux.restrict_files(readable, hidden, Path.cwd())):
            try:
                wall()
            except Exception as error:
                if not user:  # with a separate user, file permissions stand in for what the kernel lacks
                    sys.exit(f"{type(error).__name__}: {error}")
