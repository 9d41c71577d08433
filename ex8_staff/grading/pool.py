"""Spreads jobs over a sandbox for each core."""

import os
import queue
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import TypeVar

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.sandbox.runner import Sandbox

Job = TypeVar("Job")
Done = TypeVar("Done")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """The first sandboxes start at once, and warm up while the caller reads the files."""

    def __init__(self, hidden: list[Path], confined: bool) -> None:
        self._most = cores() + 1  # so that no core idles while an answer is judged
        self._start = lambda: Sandbox(hidden, confined)
        self._sandboxes = [self._start() for _ in range(min(self._most, 3))]

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        for sandbox in self._sandboxes:
            sandbox.close()

    def prove(self, folder: ExerciseFolder) -> None:
        """Raises unless student code can be run here."""
        for sandbox in self._sandboxes:
            sandbox.furnish(folder)
        self._sandboxes[0].prove(folder)

    def run_all(
        self, work: Callable[[Job, Sandbox], Done], jobs: Iterable[Job], keep: Callable[[Job, Done], None]
    ) -> None:
        """Each job starts as it is yielded. `keep` runs in this thread, so after Ctrl-C no half-done job is kept."""
        idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
        for sandbox in self._sandboxes:
            idle.put(sandbox)

        def borrow(job: Job) -> Done:
            sandbox = idle.get()
            try:
                return work(job, sandbox)
            finally:
                idle.put(sandbox)

        with ThreadPoolExecutor(self._most) as threads:
            try:
                futures = {}
                for job in jobs:
                    futures[threads.submit(borrow, job)] = job
                    if len(self._sandboxes) < min(len(futures), self._most):
                        self._sandboxes.append(self._start())
                        idle.put(self._sandboxes[-1])
                from tqdm import tqdm  # only now, when the sandboxes are busy

                for future in tqdm(as_completed(futures), "Grading", len(futures), unit="", leave=False, disable=None):
                    keep(futures.pop(future), future.result())
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                for sandbox in self._sandboxes:
                    sandbox.abandon()
                raise
