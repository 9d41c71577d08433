"""Spreads jobs over a sandbox for each core."""

import os
import queue
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import TypeVar

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.running.runner import Sandbox

Job = TypeVar("Job")
Done = TypeVar("Done")
KEEP_SECONDS = 0.5


def cores() -> int:
    """How many this process may use."""
    return len(_usable_cores()) or os.cpu_count() or 1


def _usable_cores() -> list[int]:
    """Only Linux says which."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class Pool:
    """The first sandbox starts at once, and warms up while the caller reads the files."""

    def __init__(self, hidden: list[Path], confined: bool) -> None:
        self._hidden = hidden
        self._confined = confined
        self._cores = _usable_cores()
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
        """Start as many sandboxes as that many jobs can use."""
        while len(self._sandboxes) < min(jobs, self._most):
            sandbox = Sandbox(self._hidden, self._confined)
            self._sandboxes.append(sandbox)
            self._idle.put(sandbox)

    def prove(self, folder: ExerciseFolder) -> None:
        """Raises unless student code can be run here."""
        self._sandboxes[0].prove(folder)

    def run_all(
        self, work: Callable[[Job, Sandbox], Done], jobs: Iterable[Job], keep: Callable[[list[tuple[Job, Done]]], None]
    ) -> None:
        """Each job starts as it is yielded. `keep` gets a few finished ones at a time, and after Ctrl-C the rest."""

        running: set[Future[tuple[Job, Done]]] = set()
        finished: list[tuple[Job, Done]] = []
        kept_at = 0.0
        with ThreadPoolExecutor(self._most) as threads:
            try:
                for job in jobs:
                    running.add(threads.submit(self._do, work, job))
                    self.expect(len(running))
                from tqdm import tqdm  # slow to import, so only now, when the sandboxes are busy

                for future in tqdm(as_completed(running), "Grading", len(running), unit="", leave=False, disable=None):
                    running.remove(future)
                    finished.append(future.result())
                    if time.monotonic() > kept_at + KEEP_SECONDS:
                        batch = finished
                        finished = []  # first, so that a batch is never kept twice
                        kept_at = time.monotonic()
                        keep(batch)
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                for sandbox in self._sandboxes:
                    sandbox.abandon()
                raise
            finally:
                keep(finished)

    def _do(self, work: Callable[[Job, Sandbox], Done], job: Job) -> tuple[Job, Done]:
        """In a thread, with a sandbox that is idle."""
        sandbox = self._idle.get()
        try:
            if len(self._sandboxes) == len(self._cores):  # with one on each core, none gains by moving
                sandbox.keep_to(self._cores[self._sandboxes.index(sandbox)])
            return job, work(job, sandbox)
        finally:
            self._idle.put(sandbox)
