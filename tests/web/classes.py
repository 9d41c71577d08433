"""A served class whose results are written straight into the course, for tests of the pages that need no grading."""

import csv
import io
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ex8.judging.verdict import Verdict
from ex8_staff.model.records import Result
from ex8_staff.store import results
from ex8_staff.store.course import Course
from tests.servers import serving_without_grading
from tests.support import ex8, notebook, table
from tests.visitors import Person, Student, staff

IDS = [f"student-{number:02}" for number in range(1, 9)]
ONE, TWO, THREE = IDS[:3]
LAST = IDS[-1]


@dataclass
class Class:
    """Eight students, of whom the first four are in section A. Part 1 is worth 15, and q1 is worth 4."""

    folder: Path
    url: str
    instructor: Person

    def token(self, student):
        return table(self.folder / "tokens.csv")[student]["token"]

    def student(self, student):
        return Person(self.url, token=self.token(student))

    def assistant(self, name, section=None):
        options = ["--section", section] if section else []
        password = ex8("staff", name, "--assistant", *options, "--course", self.folder).split()[-1]
        return Person(self.url, name=name, password=password)

    def hand_in(self, students, answer="Because."):
        for student in students:
            Student(self.url, self.token(student)).send()
        self._give_results(answer)

    def hand_in_together(self, students, answer="Because."):
        self.instructor.fill("work", {"file": ("the-owls.ipynb", notebook(["x = 1"]))}).raise_for_status()
        self.instructor.fill("assign", name="the-owls", owners=", ".join(students)).raise_for_status()
        self._give_results(answer)

    def column(self, name, students=IDS):
        rows = csv.DictReader(io.StringIO(self.instructor.open("grades.csv").content.decode("utf-8-sig")))
        return [row[name] for row in rows if row["student"] in students]

    def in_browser(self, browser, person, path=""):
        context = browser.new_context()
        context.add_cookies([{"name": each.name, "value": each.value, "url": self.url} for each in person.cookies])
        page = context.new_page()
        page.goto(f"{self.url}/{path}")
        return page

    def _give_results(self, answer):
        result = Result([Verdict(1, "wrong", 15)], answers={"q1": answer} if answer else {})
        with Course(self.folder) as course:
            graded = [results.Graded(submission, result) for submission in results.read_ungraded(course)]
            results.add_results(course, graded, "test")


@contextmanager
def served_class(folder):
    lines = [f"{student},Name of {student},{'AB'[place // 4]}\n" for place, student in enumerate(IDS)]
    roster = folder.with_name("roster.csv")
    roster.write_text("student,name,section\n" + "".join(lines))
    ex8("roster", roster, "--course", folder)
    with serving_without_grading(folder) as url:
        instructor = staff(url, folder, "teacher")
        instructor.fill("points", seconds=10, **{"points-1": 15, "points-q1": 4}).raise_for_status()
        yield Class(folder, url, instructor)
