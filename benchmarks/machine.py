"""What the timing benchmarks share."""

import compileall
import os
import platform
import subprocess
import time
from typing import Any

import psutil

from ex8_staff.paths import ROOT


def set_up() -> str:
    """Compiles our source, as an install does and as pip has done for nbgrader. Returns what machine this is."""
    for package in ("ex8", "ex8_staff", "ex8_exercise"):
        compileall.compile_dir(ROOT / package, quiet=1)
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
