"""Times the pages on a usual course, a far larger one, and a term. The method is in docs/benchmarks.md."""

import argparse
import json
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.machine import set_up
from benchmarks.processes import wait_until_quiet
from ex8_staff.model.lateness import iso_time
from ex8_staff.store.course import Course
from ex8_staff.store.tables import results, submissions, works
from tests.assignments import add_assignment, solved
from tests.support import (
    EIGHTY,
    NEEDS_A_PACKAGE,
    POINTS,
    SOLVED,
    edited,
    ex8,
    serving,
    starting_with,
)
from tests.visitors import Person, Student, enrolled

ANSWER = "Simulated: plain densities gave me an F1 of 0.{}, and logs gave 0.78. The grid is even, but they are not."
PAGES = ["?search=07&sort=-total", "report", "review", "review-all", "mark", "student?id=student-07", "grades.csv"]
PAGES_OF_THE_TERM = ["", "history"]


def five_kinds(assignment: str) -> list[list[str]]:
    """Right work, three kinds of wrong work, and last what goes to review."""
    if assignment == "ex8":
        doubled_cost = [*SOLVED[:3], edited(SOLVED[3], "E ** 2) / 2", "E ** 2)")]
        return [SOLVED, EIGHTY, doubled_cost, SOLVED[:3], NEEDS_A_PACKAGE]
    cost, gradient = solved(assignment)
    return [
        [cost, gradient],
        [edited(cost, " / 2 /", " /"), gradient],
        [cost, edited(gradient, " / len(y)", "")],
        [cost],
        [starting_with(cost, "import absent"), gradient],
    ]


def simulate(folder: Path, students: int, attempts: int, assignments: int) -> list[str]:
    """For each assignment, five submissions are really graded, and then copied to everyone. Returns the tokens."""
    config = folder.with_name("points.json")
    config.write_text(json.dumps({"points": POINTS | {"q1": 4}}))
    ex8("add", "--config", config, "--course", folder)
    tokens = enrolled(folder, students)
    names = ["ex8"]
    for week in range(2, assignments + 1):
        names.append(f"week{week}")
        add_assignment(folder, names[-1])
    for name in names:
        ex8("deadline", "2199-01-01", "--zone", "UTC", "--late-per-day", 10, "--assignment", name, "--course", folder)
    with serving(folder) as (url, _):
        for name, token in zip(names, tokens, strict=False):
            for cells in five_kinds(name):
                Student(url, token).submit(cells, assignment=name)
    with Course(folder) as course:
        for name in names:
            copy_to_everyone(course, name, students, attempts)
    return tokens


def copy_to_everyone(course: Course, assignment: str, students: int, attempts: int) -> None:
    """One student in twenty ends up in review."""
    models = course.read(submissions.select().filter_by(assignment=assignment).order_by("id"))
    model_works = [course.read(works.select().filter_by(submission=model.id))[0] for model in models]
    model_results = [course.read(results.select().filter_by(submission=model.id))[0] for model in models]
    with course.writing() as connection:
        for student in range(1, students + 1):
            for attempt in range(attempts):
                kind = 4 if student % 20 == 7 else (student + attempt % 2) % 4
                submission = models[kind]._asdict()
                del submission["id"]
                submission["key"] = f"{assignment} {student} {attempt}"
                submission["name"] = f"student-{student:02}"
                submission["handed_in"] = iso_time(time.time())
                [number] = connection.execute(submissions.insert(), submission).inserted_primary_key
                connection.execute(works.insert(), {"submission": number, "work": model_works[kind].work})

                result = model_results[kind]._asdict()
                del result["id"]
                result["submission"] = number
                result["answers"] = {"q1": ANSWER.format(student)}
                connection.execute(results.insert(), result)


class Stopwatch:
    """Keeps the slowest time under each name, with the CPU time that the server's pages took for it."""

    def __init__(self, server: psutil.Process) -> None:
        self.slowest: dict[str, tuple[float, float]] = defaultdict(lambda: (0, 0))
        self._server = server

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        cpu_before = sum(self._server.cpu_times()[:2])
        started = time.perf_counter()
        yield
        seconds = time.perf_counter() - started
        cpu_seconds = sum(self._server.cpu_times()[:2]) - cpu_before
        self.slowest[name] = max(self.slowest[name], (seconds, cpu_seconds))

    def open(self, person: Person, path: str, remark: str = "") -> None:
        with self.timing(f"/{path}{remark}"):
            person.open(path).raise_for_status()

    def send(self, name: str, person: Person, form: str, **fields: object) -> None:
        """Time each click, with the page that it leads to: sending the form, and going ahead if the page asks."""
        page = person.open("a/ex8/settings").text
        with self.timing(name):
            reply = person.send_form(f"a/ex8/{form}", page=page, **fields)
        reply.raise_for_status()
        proposal = re.search(r'name="signed" value="(.*?)"', reply.text)
        if proposal:
            with self.timing(f"{name}: going ahead"):
                person.send_form("a/ex8/confirm", page=reply.text, signed=proposal[1]).raise_for_status()


def use_the_pages(instructor: Person, student: Person, watch: Stopwatch, is_a_term: bool) -> None:
    """Five rounds. Each follows a decision, so that nothing is simply remembered."""
    paths = [f"a/ex8/{page}" for page in PAGES] + PAGES_OF_THE_TERM
    if is_a_term:
        paths += ["gradebook", "term.csv"]
    for number in range(2, 7):
        marked = f"student-{number:02}"
        watch.send("a mark, and the next answer", instructor, "mark", question="q1", student=marked, points=3)
        for path in paths:
            watch.open(instructor, path)
        for path in ("", "a/ex8/"):
            watch.open(student, path, ", a student's")


def change_the_course(instructor: Person, watch: Stopwatch) -> None:
    """A deadline has every row of an assignment made again, and a withdrawal reaches every assignment."""
    watch.send("a new deadline", instructor, "deadline", when="2199-02-02", zone="UTC")
    watch.open(instructor, "a/ex8/", ", after a new deadline")
    watch.open(instructor, "a/ex8/report", ", after a new deadline")
    watch.send("a withdrawal", instructor, "withdraw", student="student-09")
    watch.open(instructor, "", ", after a withdrawal")


def measure(folder: Path, students: int, attempts: int, assignments: int = 1) -> None:
    tokens = simulate(folder, students, attempts, assignments)
    print(f"\n{students} students, {attempts} submissions each to {assignments} of the course's assignments")
    password = ex8("staff", "colleague", "--course", folder).split()[-1]
    with serving(folder) as (url, process):
        server = psutil.Process(process.pid)
        watch = Stopwatch(server)
        instructor = Person(url)
        with watch.timing("signing in to a server that has just started"):
            instructor.post(f"{url}/sign-in", {"name": "colleague", "password": password}).raise_for_status()
        wait_until_quiet(server)  # as it starts, it writes every report
        use_the_pages(instructor, Person(url, token=tokens[1]), watch, is_a_term=assignments > 1)
        change_the_course(instructor, watch)
        memory = sum(each.memory_full_info().pss for each in [server, *server.children(recursive=True)])

    print("     Wall     CPU")
    for name, (seconds, cpu_seconds) in watch.slowest.items():
        print(f"  {seconds:5.2f} s {cpu_seconds:5.2f} s  {name}")
    print(f"  All the server's processes: {memory / 2**20:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "--sizes", nargs="+", default=["200x3", "2000x30", "500x10x10"], help="students x submissions x assignments"
    )
    print(set_up())
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as out:
            measure(Path(out, "course"), *map(int, size.split("x")))


if __name__ == "__main__":
    main()
