"""Spreads jobs over a sandbox for each core."""

import os
import queue
from collections.abc import Callable, Sequence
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
        self._start = lambda: Sandbox(hidden, confined)
        self._sandboxes = [self._start() for _ in range(min(cores(), 2))]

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

    def expect(self, jobs: int) -> None:
        """One more than there are cores, so that no core idles while an answer is judged."""
        self._sandboxes += [self._start() for _ in range(len(self._sandboxes), min(cores() + 1, jobs))]

    def run_all(
        self, work: Callable[[Job, Sandbox], Done], jobs: Sequence[Job], keep: Callable[[Job, Done], None]
    ) -> None:
        """`keep` runs in this thread as each job finishes, so after Ctrl-C no half-done job is kept."""
        from tqdm import tqdm

        self.expect(len(jobs))
        idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
        for sandbox in self._sandboxes:
            idle.put(sandbox)

        def borrow(job: Job) -> Done:
            sandbox = idle.get()
            try:
                return work(job, sandbox)
            finally:
                idle.put(sandbox)

        with ThreadPoolExecutor(len(self._sandboxes)) as threads:
            try:
                futures = {threads.submit(borrow, job): job for job in jobs}
                for future in tqdm(as_completed(futures), "Grading", len(jobs), unit="", leave=False, disable=None):
                    keep(futures.pop(future), future.result())
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                for sandbox in self._sandboxes:
                    sandbox.abandon()
                raise
