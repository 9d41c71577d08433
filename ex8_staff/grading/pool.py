"""Spreads jobs over a sandbox for each core."""

import os
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from ex8_staff.sandbox.runner import Sandbox

Job = TypeVar("Job")
Done = TypeVar("Done")
STACK_BYTES = 128 * 2**20  # Python 3.10 recurses without a check when it parses a very long expression


@contextmanager
def sandboxes(jobs: int, hidden: list[Path], confined: bool) -> Iterator[list[Sandbox]]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with ExitStack() as stack:
        started = []
        for _ in range(max(1, min(cores, jobs))):  # all are started before any is waited for
            started.append(Sandbox(hidden, confined))
            stack.callback(started[-1].close)
        yield [sandbox.__enter__() for sandbox in started]


def run_all(
    work: Callable[[Job, Sandbox], Done], jobs: Sequence[Job], pool: list[Sandbox], keep: Callable[[Job, Done], None]
) -> None:
    """`keep` runs in this thread as each job finishes, so after Ctrl-C no half-done job is kept."""
    idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
    for sandbox in pool:
        idle.put(sandbox)

    def borrow(job: Job) -> Done:
        sandbox = idle.get()
        try:
            return work(job, sandbox)
        finally:
            idle.put(sandbox)

    threading.stack_size(STACK_BYTES)
    with ThreadPoolExecutor(len(pool)) as threads:
        try:
            futures = {threads.submit(borrow, job): job for job in jobs}
            threading.stack_size(0)
            for future in tqdm(as_completed(futures), "Grading", len(jobs), unit="", leave=False, disable=None):
                keep(futures.pop(future), future.result())
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            for sandbox in pool:
                sandbox.abandon()
            raise
