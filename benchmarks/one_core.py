"""The deadline rush on a server that is held to one core, with its CPU time. See docs/benchmarks.md."""

import argparse
import os
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.grading import QUICK, USUAL
from benchmarks.machine import set_up
from benchmarks.processes import cpu_seconds, wait_until_quiet
from benchmarks.rush import sustained
from ex8_staff.queue.due import WITHOUT_LINES
from ex8_staff.store.assignments import assignments_of
from ex8_staff.store.course import Course
from ex8_staff.store.results import read_graded_by
from tests.support import serving
from tests.visitors import enrolled


def cpu_by_job(server: psutil.Process) -> dict[str, float]:
    """So far. The server starts the process that judges, and that starts the sandboxes."""
    [grader] = server.children()
    answering = sum(server.cpu_times()[:2])
    judging = sum(grader.cpu_times()[:2])
    return {
        "answering requests": answering,
        "drawing cases, judging and storing": judging,
        "in the sandbox": cpu_seconds(grader) - judging,
    }


def wait_for_lines(folder: Path) -> None:
    started = time.perf_counter()
    with Course(folder) as course:
        [assignment] = assignments_of(course)
        count = len(read_graded_by(assignment, WITHOUT_LINES))
        while read_graded_by(assignment, WITHOUT_LINES):
            time.sleep(0.5)
    print(f"  Lines followed for {count}, within {time.perf_counter() - started:.0f} s of the last mark")


def measure(
    folder: Path, url: str, server: psutil.Process, tokens: list[str], seconds: float, styles: list[list[str]]
) -> None:
    wait_until_quiet(server)
    before = cpu_by_job(server)
    sustained(folder, [url], tokens, seconds, wait=True, styles=styles)
    each = {job: 1000 * (cpu - before[job]) / len(tokens) for job, cpu in cpu_by_job(server).items()}
    shares = "; ".join(f"{milliseconds:.0f} {job}" for job, milliseconds in each.items())
    available = 1000 * seconds / len(tokens)
    print(f"  CPU for each submission: {sum(each.values()):.0f} ms, of the {available:.0f} that a core has: {shares}")
    wait_for_lines(folder)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--rates", type=int, nargs="+", default=[1000], help="submissions a minute")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--quick", action="store_true", help="the students' functions take almost no time")
    options = parser.parse_args()
    styles = QUICK if options.quick else USUAL
    print(set_up())
    servers_core, *other_cores = sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "course")
        counts = [rate * options.seconds // 60 for rate in options.rates]
        tokens = enrolled(folder, max(counts))
        os.sched_setaffinity(0, {servers_core})  # the server inherits this
        with serving(folder) as (url, process):
            os.sched_setaffinity(0, other_cores)
            for count in counts:
                measure(folder, url, psutil.Process(process.pid), tokens[:count], options.seconds, styles)


if __name__ == "__main__":
    main()
