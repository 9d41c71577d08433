"""What the timing benchmarks share."""

import os
import platform
import subprocess
import time
from typing import Any

import psutil


def describe() -> str:
    return f"{os.cpu_count()} cores, {platform.machine()} {platform.system()}, Python {platform.python_version()}"


def measured(command: list[Any], **options: Any) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds of the whole machine (so keep it idle), and the peak MB of the process tree."""
    cpu, started, peak = _busy(), time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    own = time.process_time()
    while True:
        try:
            assert process.wait(0.25) == 0, command
            return time.perf_counter() - started, _busy() - cpu - (time.process_time() - own), peak / 2**20
        except psutil.TimeoutExpired:
            peak = max(peak, sum(map(_resident, [process, *process.children(recursive=True)])))


def _busy() -> float:
    times = psutil.cpu_times()
    return times.user + times.system


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0
