"""What the timing benchmarks share."""

import compileall
import os
import platform
import subprocess
import time
from typing import Any, NamedTuple

import psutil

from ex8_staff.paths import ROOT


def set_up() -> str:
    """Compiles our source, as an install does and as pip has done for nbgrader. Returns what machine this is."""
    for package in ("ex8", "ex8_staff", "ex8_exercise"):
        compileall.compile_dir(ROOT / package, quiet=1)
    return f"{os.cpu_count()} cores, {platform.machine()} {platform.system()}, Python {platform.python_version()}"


class Usage(NamedTuple):
    """What a command took."""

    wall_seconds: float
    cpu_seconds: float  # of the whole machine, so keep it idle
    peak_megabytes: float  # of the command and its children


def measured(command: list[Any], **options: Any) -> Usage:
    """Run the command, which must succeed."""
    busy_before = _busy()
    started = time.perf_counter()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    watching_started = time.process_time()
    peak_bytes = 0
    while True:
        try:
            assert process.wait(0.25) == 0, command
            break
        except psutil.TimeoutExpired:
            family = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(map(_resident, family)))
    wall_seconds = time.perf_counter() - started
    watching_seconds = time.process_time() - watching_started
    return Usage(wall_seconds, _busy() - busy_before - watching_seconds, peak_bytes / 2**20)


def _busy() -> float:
    times = psutil.cpu_times()
    return times.user + times.system


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0
