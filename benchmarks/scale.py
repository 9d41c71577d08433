"""Times the pages and commands on a usual course and a far larger one. The method is in docs/benchmarks.md."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.machine import set_up
from ex8_staff.model.lateness import iso_time
from ex8_staff.store.course import Course
from ex8_staff.store.tables import results, submissions, works
from tests.support import EIGHTY, EX8, NEEDS_A_PACKAGE, POINTS, SOLVED, edited, ex8, serving, wait_until
from tests.visitors import Person, Student, enrolled, staff

ANSWER = "Simulated: plain densities gave me an F1 of 0.{}, and logs gave 0.78. The grid is even, but they are not."
KINDS = [SOLVED, EIGHTY, [*SOLVED[:3], edited(SOLVED[3], "E ** 2) / 2", "E ** 2)")], SOLVED[:3], NEEDS_A_PACKAGE]
PAGES = ("", "?search=07&sort=-total", "report", "review", "review-all", "mark", "student?id=student-07", "grades.csv")


def simulate(folder: Path, students: int, attempts: int) -> list[str]:
    """Five submissions are really graded, and their rows are then copied to everyone. Returns the tokens."""
    (config := folder.with_name("points.json")).write_text(json.dumps({"points": POINTS | {"q1": 4}}))
    tokens = enrolled(folder, students)
    ex8("deadline", "2199-01-01", "--zone", "UTC", "--late-per-day", 10, "--course", folder)
    with serving(folder, "--config", config) as (url, _):
        for cells in KINDS:
            Student(url, tokens[0]).submit(cells)
    with Course(folder) as course:
        models = [[row._asdict() for row in course.read(table.select())] for table in (submissions, works, results)]
        for student in range(2, students + 1):
            with course.writing() as connection:
                for attempt in range(attempts):
                    own, work, result = (
                        rows[4 if student % 20 == 7 else (student + attempt % 2) % 4] for rows in models
                    )
                    label = {
                        "key": f"{student} {attempt}",
                        "name": f"student-{student:02}",
                        "handed_in": iso_time(time.time()),
                    }
                    del (
                        (own := own | label)["id"],
                        (result := result | {"answers": {"q1": ANSWER.format(student)}})["id"],
                    )
                    link = {"submission": connection.execute(submissions.insert(), own).inserted_primary_key[0]}
                    connection.execute(works.insert(), work | link)
                    connection.execute(results.insert(), result | link)
    return tokens


def seconds(call, *arguments, **named) -> float:
    started = time.perf_counter()
    getattr(call(*arguments, **named), "raise_for_status", lambda: None)()
    return time.perf_counter() - started


def measure(folder: Path, students: int, attempts: int) -> None:
    tokens = simulate(folder, students, attempts)
    print(f"\n{students} students, {attempts} submissions each")
    export = [EX8, "export", "--to", "csv", "--course", folder]
    print(f"  ex8 export: {seconds(subprocess.run, export, capture_output=True, check=True):.1f} s")
    (folder / "report.html").unlink()
    with serving(folder) as (url, process):
        wait_until((folder / "report.html").exists)
        assistant, own = staff(url, folder), Person(url, token=tokens[1])
        slowest = dict.fromkeys(("a decision", "the student's page", *PAGES), 0.0)
        for number in range(2, 7):  # each round follows a decision, so that nothing is simply remembered
            times = [seconds(assistant.fill, "mark", question="q1", student=f"student-{number:02}", points=3)]
            times += [seconds(own.open), *(seconds(assistant.open, page) for page in PAGES)]
            slowest = {name: max(slowest[name], now) for name, now in zip(slowest, times, strict=True)}
        print(
            "  The slowest of five:", ", ".join(f"{name or 'the class'} {own:.2f} s" for name, own in slowest.items())
        )
        change = seconds(assistant.fill, "deadline", when="2199-02-02", zone="UTC") + seconds(assistant.open)
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        memory = sum(each.memory_full_info().pss for each in family) / 2**20
        print(f"  A new deadline, and the class under it: {change:.1f} s. All the server's processes: {memory:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--sizes", nargs="+", default=["200x3", "2000x30"], help="students x submissions each")
    print(set_up())
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as out:
            measure(Path(out, "course"), *map(int, size.split("x")))


if __name__ == "__main__":
    main()
