"""Spreads jobs over a sandbox for each core."""

import os
import queue
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.running.runner import Sandbox

Job = TypeVar("Job")
Done = TypeVar("Done")
KEEP_SECONDS = 0.5
HELD_UP_SECONDS = 1.5  # with no job ending, after which the waiting ones get a spare sandbox
SLOW_SECONDS = 6  # likewise, after which the rest are called slow. A sandbox takes some seconds just to load pandas.
MAX_SPARE = 3  # sandboxes beyond one for each core, for the jobs that wait behind slow ones


def cores() -> int:
    """How many this process may use."""
    return len(_usable_cores()) or os.cpu_count() or 1


def _usable_cores() -> list[int]:
    """Only Linux says which."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


class Pool:
    """The first sandbox starts at once, and warms up while the caller reads the files."""

    def __init__(self, hidden: list[Path], confined: bool) -> None:
        # It is told how many. The other jobs' results have been kept by then.
        self.when_only_slow_are_left: Callable[[int], None] = lambda _: None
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
            self._add_sandbox()

    def prove(self, folder: ExerciseFolder) -> None:
        """Raises unless student code can be run here."""
        self._sandboxes[0].prove(folder)

    def run_all(
        self, work: Callable[[Job, Sandbox], Done], jobs: Iterable[Job], keep: Callable[[list[tuple[Job, Done]]], None]
    ) -> None:
        """Each job starts as it is yielded. `keep` gets a few finished ones at a time, and after Ctrl-C the rest."""
        ended: queue.SimpleQueue[Future[tuple[Job, Done]]] = queue.SimpleQueue()
        finished: list[tuple[Job, Done]] = []

        def keep_finished() -> None:
            batch = list(finished)
            finished.clear()  # first, so that a batch is never kept twice
            keep(batch)

        with ThreadPoolExecutor(self._most + MAX_SPARE) as threads:
            try:
                count = 0
                for job in jobs:
                    threads.submit(self._do, work, job).add_done_callback(ended.put)
                    count += 1
                    self.expect(count)
                kept_at = 0.0
                for future in self._as_they_end(ended, count, keep_finished):
                    finished.append(future.result())
                    if time.monotonic() > kept_at + KEEP_SECONDS:
                        kept_at = time.monotonic()
                        keep_finished()
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                for sandbox in self._sandboxes:
                    sandbox.abandon()
                raise
            finally:
                keep_finished()

    def _as_they_end(
        self, ended: queue.SimpleQueue[Future[Done]], count: int, keep_finished: Callable[[], None]
    ) -> Iterator[Future[Done]]:
        """With a progress bar. Whenever none ends for a while, it sees that the slow ones hold up nothing else."""
        from tqdm import tqdm  # slow to import, so only now, when the sandboxes are busy

        left = count
        has_told = False
        quiet_seconds = 0.0
        with tqdm(desc="Grading", total=count, unit="", leave=False, disable=None) as bar:
            while left:
                try:
                    yield ended.get(timeout=HELD_UP_SECONDS)
                    left -= 1
                    quiet_seconds = 0.0
                    bar.update()
                except queue.Empty:
                    quiet_seconds += HELD_UP_SECONDS
                    keep_finished()
                    some_wait = left > len(self._sandboxes)
                    if some_wait and len(self._sandboxes) < self._most + MAX_SPARE:
                        self._add_sandbox()
                    only_slow_are_left = not some_wait and left < count and quiet_seconds >= SLOW_SECONDS
                    if only_slow_are_left and not has_told:
                        has_told = True
                        with bar.external_write_mode():
                            self.when_only_slow_are_left(left)

    def _add_sandbox(self) -> None:
        sandbox = Sandbox(self._hidden, self._confined)
        self._sandboxes.append(sandbox)
        self._idle.put(sandbox)

    def _do(self, work: Callable[[Job, Sandbox], Done], job: Job) -> tuple[Job, Done]:
        """In a thread, with a sandbox that is idle."""
        sandbox = self._idle.get()
        try:
            if len(self._sandboxes) == len(self._cores):  # with one on each core, none gains by moving
                sandbox.keep_to(self._cores[self._sandboxes.index(sandbox)])
            return job, work(job, sandbox)
        finally:
            self._idle.put(sandbox)
