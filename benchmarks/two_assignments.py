"""Whether a rush on two assignments is graded as fast as one on a single assignment. See docs/benchmarks.md."""

import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.machine import set_up
from ex8_staff.store.course import Course
from ex8_staff.store.results import read_ungraded
from tests.support import serving, starting_with, wait_until
from tests.terms import add_assignment, solved
from tests.visitors import Student, enrolled, score

STUDENTS = 400
ROUNDS = 3


def seconds_to_grade(course: Course, students: list[Student], assignments: list[str]) -> float:
    """Everyone submits at once, each to one of the assignments at random."""
    chosen = random.Random(0).choices(assignments, k=len(students))

    def send(student: Student, assignment: str) -> str:
        cells = [starting_with(cell, f"sent_at = {time.time()}") for cell in solved(assignment)]
        return student.send(cells, assignment=assignment)

    started = time.perf_counter()
    with ThreadPoolExecutor(8) as threads:
        tickets = list(threads.map(send, students, chosen))
    wait_until(lambda: not read_ungraded(course))
    seconds = time.perf_counter() - started
    for student, ticket in zip(students, tickets, strict=True):
        assert score(student.receipt(ticket)) == 100
    return seconds


def main() -> None:
    print(set_up())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "course")
        add_assignment(folder, "week1")
        add_assignment(folder, "week2")
        tokens = enrolled(folder, STUDENTS)
        with serving(folder) as (url, _), Course(folder) as course:
            students = [Student(url, token) for token in tokens]
            ratios = []
            for _ in range(ROUNDS):
                one = seconds_to_grade(course, students, ["week1"])
                two = seconds_to_grade(course, students, ["week1", "week2"])
                print(f"{STUDENTS} submissions: {one:.2f} s for one assignment, and {two:.2f} s for two")
                ratios.append(two / one)
    print(f"Two take {statistics.median(ratios):.2f} times as long as one")


if __name__ == "__main__":
    main()
