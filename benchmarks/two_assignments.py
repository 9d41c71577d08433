"""Whether a rush on two assignments is graded as fast as one on a single assignment. See docs/benchmarks.md."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.machine import set_up
from benchmarks.processes import Took, cpu_seconds, median, wait_until_quiet
from ex8_staff.store.course import Course
from ex8_staff.store.results import read_ungraded
from tests.assignments import add_assignment, solved
from tests.support import serving, starting_with, wait_until
from tests.visitors import Student, enrolled, score

STUDENTS = 200
ONE = ["week1"]
TWO = ["week1", "week2"]
ORDER = [ONE, TWO, TWO, ONE, TWO, ONE, ONE, TWO]  # the course grows, and neither should gain by going first


def rush_on(assignments: list[str], course: Course, server: psutil.Process, students: list[Student]) -> Took:
    """Everyone submits at once, each to one of the assignments at random."""
    chosen = random.Random(0).choices(assignments, k=len(students))

    def send(student: Student, assignment: str) -> str:
        cells = [starting_with(cell, f"sent_at = {time.time()}") for cell in solved(assignment)]
        return student.send(cells, assignment=assignment)

    wait_until_quiet(server)  # or the last rush's reports would be written during this one
    cpu_before = cpu_seconds(server)
    started = time.perf_counter()
    with ThreadPoolExecutor(8) as threads:
        tickets = list(threads.map(send, students, chosen))
    wait_until(lambda: not read_ungraded(course))
    took = Took(time.perf_counter() - started, cpu_seconds(server) - cpu_before)
    for student, ticket in zip(students, tickets, strict=True):
        assert score(student.receipt(ticket)) == 100
    return took


def main() -> None:
    print(set_up())
    times: dict[int, list[Took]] = {1: [], 2: []}  # by the number of assignments
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "course")
        for name in TWO:
            add_assignment(folder, name)
        tokens = enrolled(folder, STUDENTS)
        with serving(folder) as (url, process), Course(folder) as course:
            server = psutil.Process(process.pid)
            students = [Student(url, token) for token in tokens]
            rush_on(TWO, course, server, students[:20])  # so that neither pays for loading an exercise
            for assignments in ORDER:
                times[len(assignments)].append(rush_on(assignments, course, server, students))
    one = median(times[1])
    two = median(times[2])
    print(f"{STUDENTS} submissions to one assignment: {one}")
    print(f"{STUDENTS} submissions to two: {two}")
    wall_ratio = two.wall_seconds / one.wall_seconds
    print(f"Two take {wall_ratio:.2f} times as long as one, and {two.cpu_seconds / one.cpu_seconds:.2f} times the CPU")


if __name__ == "__main__":
    main()
