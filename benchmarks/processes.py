"""The CPU time of our own processes. Unlike the time on the clock, it means something on a busy machine."""

import os
import resource
import statistics
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

QUIET_SECONDS = 4
QUIET_SHARE = 0.25  # of a core


def cpu_seconds(process: psutil.Process) -> float:
    """So far, of the process and all its descendants, with those that have ended and been waited for."""
    total = 0.0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            times = each.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def wait_until_quiet(server: psutil.Process) -> None:
    while True:
        before = cpu_seconds(server)
        time.sleep(QUIET_SECONDS)
        if cpu_seconds(server) - before < QUIET_SHARE * QUIET_SECONDS:
            return


@dataclass(frozen=True)
class Took:
    wall_seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.wall_seconds:.2f} s, and {self.cpu_seconds:.2f} s of CPU"


def timed(command: list[str | os.PathLike[str]]) -> Took:
    """Run a command that starts no sandbox. A sandbox's children are not counted, since nobody waits for them."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    started = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    wall_seconds = time.perf_counter() - started
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Took(wall_seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def median(times: list[Took]) -> Took:
    wall = statistics.median(took.wall_seconds for took in times)
    cpu = statistics.median(took.cpu_seconds for took in times)
    return Took(wall, cpu)
