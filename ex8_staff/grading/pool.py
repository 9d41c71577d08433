"""Spreads jobs over a sandbox for each core."""

import os
import queue
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import TypeVar

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.sandbox.runner import Sandbox

Job = TypeVar("Job")
Done = TypeVar("Done")
KEEP_SECONDS = 0.5


def cores() -> int:
    return len(_usable_cores()) or os.cpu_count() or 1


def _usable_cores() -> list[int]:
    """Only Linux says which."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class Pool:
    """The first sandbox starts at once, and warms up while the caller reads the files."""

    def __init__(self, hidden: list[Path], confined: bool) -> None:
        self._start = lambda: Sandbox(hidden, confined)
        self._most = cores()
        self._sandboxes: list[Sandbox] = []
        self._idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
        self.expect(1)

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        for sandbox in self._sandboxes:
            sandbox.close()

    def expect(self, jobs: int) -> None:
        while len(self._sandboxes) < min(jobs, self._most):
            self._sandboxes.append(self._start())
            self._idle.put(self._sandboxes[-1])

    def prove(self, folder: ExerciseFolder) -> None:
        """Raises unless student code can be run here."""
        self._sandboxes[0].prove(folder)

    def run_all(
        self, work: Callable[[Job, Sandbox], Done], jobs: Iterable[Job], keep: Callable[[list[tuple[Job, Done]]], None]
    ) -> None:
        """Each job starts as it is yielded. `keep` gets a few finished ones at a time, and after Ctrl-C the rest."""

        def borrow(job: Job) -> tuple[Job, Done]:
            sandbox = self._idle.get()
            try:
                if len(self._sandboxes) == len(usable):  # with one on each core, none gains by moving
                    sandbox.keep_to(usable[self._sandboxes.index(sandbox)])
                return job, work(job, sandbox)
            finally:
                self._idle.put(sandbox)

        usable, futures, finished, kept_at = _usable_cores(), set(), [], 0.0
        with ThreadPoolExecutor(self._most) as threads:
            try:
                for job in jobs:
                    futures.add(threads.submit(borrow, job))
                    self.expect(len(futures))
                from tqdm import tqdm  # only now, when the sandboxes are busy

                for future in tqdm(as_completed(futures), "Grading", len(futures), unit="", leave=False, disable=None):
                    futures.remove(future)
                    finished.append(future.result())
                    if time.monotonic() > kept_at + KEEP_SECONDS:
                        full, finished, kept_at = finished, [], time.monotonic()
                        keep(full)
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                for sandbox in self._sandboxes:
                    sandbox.abandon()
                raise
            finally:
                keep(finished)
