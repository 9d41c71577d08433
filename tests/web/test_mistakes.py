"""Part-marking a simulated class by its mistakes, in the pages."""

import csv
import io
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from ex8_staff.store.course import Course
from ex8_staff.store.history import read_actions
from tests import slips
from tests.servers import serving_without_grading
from tests.support import COFI, GAUSSIAN, SOLVED, THRESHOLD, ex8, save, serving, starting_with, table
from tests.visitors import Person, Student, staff
from tests.web.browsing import press, signed_in

pytestmark = pytest.mark.usefixtures("sandbox")
# How many make each slip, in which function, and the points that the marker gives to its parts.
SLIPS = [
    (22, slips.NO_MASK, [10, 15, 5, 5]),
    (14, slips.SAMPLE_VARIANCE, [12]),
    (10, slips.NO_HALF, [18, 9]),
    (7, slips.GRADIENT_SIGN, [20, 5]),
    (4, slips.WHOLE_PENALTY, [8]),
    (2, [slips.NO_HALF_AND_SIGN], None),  # each of its slips is marked by then
    (1, [starting_with(GAUSSIAN, "X[999]  # <img src=x>")], [3]),
]
TOTALS = [65] * 22 + [97] * 14 + [97] * 10 + [85] * 7 + [98] * 4 + [82] * 2 + [88] + [100] * 140
IDS = [f"student-{number:03}" for number in range(1, 201)]
NO_MASK, NO_HALF = IDS[0], IDS[36]


def cells_with(wrong):
    if wrong.startswith("def estimateGaussian"):
        return [SOLVED[0], wrong, THRESHOLD, COFI]
    return [*SOLVED[:3], wrong]


@pytest.fixture(scope="module")
def graded_class(tmp_path_factory):
    """200 students, of whom the first 60 are wrong. The even ones are in section B."""
    top = tmp_path_factory.mktemp("mistakes")
    work = []
    for count, ways, _ in SLIPS:
        work += [cells_with(ways[place % len(ways)]) for place in range(count)]
    work += [SOLVED] * 140
    for student, cells in zip(IDS, work, strict=True):
        save(top / "class" / f"{student}.ipynb", [*cells, f"name = {student!r}"])
    lines = [f"{student},{student}@example.edu,{'AB'[place % 2]}\n" for place, student in enumerate(IDS)]
    (top / "roster.csv").write_text("student,email,section\n" + "".join(lines))
    ex8("roster", top / "roster.csv", "--course", top / "course")
    ex8("grade", top / "class", "--course", top / "course")
    return top / "course"


@dataclass
class Served:
    folder: Path
    url: str

    def __post_init__(self):
        self.password = ex8("staff", "teacher", "--course", self.folder).split()[-1]
        self.instructor = Person(self.url, name="teacher", password=self.password)

    def token(self, student):
        return table(self.folder / "tokens.csv")[student]["token"]

    def mistake(self, student, part):
        return self.instructor.open("results.json").json()["students"][student]["parts"][str(part)]["mistake"]

    def totals(self):
        rows = csv.DictReader(io.StringIO(self.instructor.open("grades.csv").content.decode("utf-8-sig")))
        return [float(row["total"]) for row in rows if row["status"] == "graded"]

    def actions(self):
        with Course(self.folder) as course:
            return [action for action in read_actions(course) if action.kind in ("mistake", "take out")]

    def in_browser(self, browser, path):
        page = signed_in(browser, self.url, Name="teacher", Password=self.password)
        page.goto(f"{self.url}/{path}")
        return page

    def assistant(self, *options):
        password = ex8("staff", "helper", "--assistant", *options, "--course", self.folder).split()[-1]
        return Person(self.url, name="helper", password=password)


@pytest.fixture
def served(graded_class, tmp_path):
    folder = shutil.copytree(graded_class, tmp_path / "course")
    with serving_without_grading(folder) as url:
        yield Served(folder, url)


def type_points(page, points, comment):
    page.keyboard.press("o")
    for each in points:
        page.keyboard.type(str(each))
        page.keyboard.press("Tab")
    page.keyboard.type(comment)
    press(page, "Enter")


def test_a_class_is_part_marked_from_the_keyboard_in_one_pass(served, browser):
    page = served.in_browser(browser, "mistakes")
    assert page.locator("#mistakes td:first-child").all_inner_texts() == [str(count) for count, _, _ in SLIPS]
    for count, _, points in SLIPS:
        press(page, "n")
        assert page.locator(".members").first.locator("summary code").count() >= count
        assert page.locator("img").count() == 0
        if points:
            type_points(page, points, "Nearly <b>right</b>: see `R`.")
        if points and count > 1:
            press(page, "a")
    press(page, "n")
    assert "7 of 7 mistakes marked" in page.inner_text("body")
    assert served.totals() == TOTALS

    theirs = Person(served.url, token=served.token(NO_MASK)).open().text
    assert "Your mark: 65 of 100" in theirs
    assert "this mistake earns 35 of 70. Nearly &lt;b&gt;right&lt;/b&gt;: see <code>R</code>." in theirs
    ex8("export", "--to", "term", "--course", served.folder)
    assert [float(row["ex8"]) for row in table(served.folder / "term.csv").values()] == TOTALS


def test_a_double_click_reload_and_back_save_once_and_let_the_marker_think_again(served, browser):
    page = served.in_browser(browser, f"mistake?id={served.mistake(NO_HALF, 3)}")
    type_points(page, [18, 9], "Nearly.")
    assert "12 marks would change" in page.inner_text("body")
    page.wait_for_function("() => performance.now() > 600")
    page.get_by_role("button", name="Go ahead").dblclick()
    page.get_by_text("It earns 27 of 30").wait_for()
    page.reload()
    page.go_back()
    page.get_by_text("It earns 27 of 30").wait_for()
    assert len(served.actions()) == 1
    type_points(page, [10, 5], "Half.")
    press(page, "a")
    assert served.totals()[IDS.index(NO_HALF)] == 85
    page.get_by_label("Part 5").fill("")
    press(page, "Enter")
    press(page, "a")
    assert served.totals()[IDS.index(NO_HALF)] == 80


def test_a_member_is_taken_out_and_the_points_are_undone_from_the_history(served):
    before = served.totals()
    mistake = served.mistake(NO_MASK, 3)
    served.instructor.fill("mistake", mistake=mistake, reason="Nearly.", **{"points-3": 10}).raise_for_status()
    for _ in range(2):
        page = served.instructor.fill("mistake-member", mistake=mistake, student=NO_MASK, action="out")
    assert "taken out" in page.text
    assert served.totals()[:2] == [30, 40]
    assert f"for everyone with mistake {mistake}" in served.instructor.open(f"student?id={IDS[1]}").text
    given, _ = served.actions()
    served.instructor.fill("undo", number=given.id).raise_for_status()
    assert served.totals() == before


def test_a_groups_members_get_the_points_and_are_taken_out_together(served):
    pair = IDS[-2:]
    for student in pair:  # their own right work would count over the group's
        [number] = re.findall(r"^ *(\d+) ", ex8("submissions", student, "--course", served.folder), re.MULTILINE)
        ex8("move", number, "--nobody", "--course", served.folder)
    mistake = served.mistake(NO_MASK, 3)
    ex8("assign", NO_MASK, *pair, "--course", served.folder)
    served.instructor.fill("mistake", mistake=mistake, reason="Nearly.", **{"points-3": 10}).raise_for_status()
    assert served.totals()[-2:] == [40, 40]
    page = served.instructor.open(f"mistake?id={mistake}").text
    submission = re.findall(r'name="submission" value="(\d+)"', page)[-1]
    served.instructor.fill("mistake-member", mistake=mistake, student=pair[1], submission=submission)
    assert served.totals()[-2:] == [30, 30]


def test_points_are_not_saved_over_a_colleagues_that_came_since(served):
    mistake = served.mistake(NO_MASK, 3)
    old_page = served.instructor.open(f"mistake?id={mistake}").text
    served.assistant().fill("mistake", mistake=mistake, reason="Nearly.", **{"points-3": 10}).raise_for_status()
    refusal = served.instructor.fill("mistake", page=old_page, mistake=mistake, reason="No.", **{"points-3": 1})
    assert "helper has decided" in refusal.text
    assert served.totals()[0] == 40


def test_an_id_that_no_work_has_any_longer_is_refused_on_an_open_page(served):
    mistake = served.mistake(IDS[59], 1)
    old_page = served.instructor.open(f"mistake?id={mistake}").text
    ex8("assign", IDS[59], "--nobody", "--course", served.folder)
    refusal = served.instructor.fill("mistake", page=old_page, mistake=mistake, reason="Nearly.", **{"points-1": 3})
    assert "No submission has the mistake" in refusal.text
    assert not served.actions()


def test_an_assistant_with_a_section_sees_and_takes_out_only_theirs_and_gives_no_points(served):
    assistant = served.assistant("--section", "A")
    mistake = served.mistake(NO_MASK, 3)
    seen = "".join(assistant.open(path).text for path in ("mistakes", f"mistake?id={mistake}", "report"))
    assert set(re.findall(r"student-\d+", seen)) == set(IDS[:60:2])
    assert assistant.fill("mistake", mistake=mistake, reason="Nearly.", **{"points-3": 10}).status_code == 403
    assert assistant.fill("mistake-member", mistake=mistake, student=IDS[1]).status_code == 404
    assert assistant.fill("mistake-member", mistake=mistake, student=IDS[0]).ok


def test_the_lms_gets_the_points(served):
    pytest.importorskip("tomllib", reason="Open edX needs Python 3.11")
    from ex8_staff.gradebook.term import Term
    from ex8_staff.lti.marks import send_marks
    from tests.lms import LEARNER, Link, lms
    from tests.lti.launching import launch

    with lms(served.url) as platform, Course(served.folder) as course:
        served.instructor.fill("lms", **platform.registration).raise_for_status()
        platform.opened = Link(1, "ex8")
        launch(platform, "teacher", role="instructor")
        served.instructor.fill("lms-class", id="class-1", action="approve").raise_for_status()
        platform.members = [{"user_id": "u1", "email": f"{NO_MASK}@example.edu", "roles": [LEARNER]}]
        served.instructor.fill("lms-roster", action="follow").raise_for_status()
        term = Term(course)
        send_marks(term)
        assert platform.gradebook == {(1, "u1"): 30}
        ex8("override", "--mistake", served.mistake(NO_MASK, 3), "4=15", "--reason", "Near", "--course", served.folder)
        send_marks(term)
        assert platform.gradebook == {(1, "u1"): 45}


def test_later_work_from_a_notebook_gets_the_points_in_its_receipt(graded_class, tmp_path):
    folder = shutil.copytree(graded_class, tmp_path / "course")
    with serving(folder) as (url, _):
        served = Served(folder, url)
        mistake = served.mistake(NO_HALF, 3)
        staff(url, folder).fill("mistake", mistake=mistake, reason="Nearly.", **{"points-3": 18}).raise_for_status()
        receipt = Student(url, served.token(NO_MASK)).submit(cells_with(slips.NO_HALF[1]))
        assert served.mistake(NO_MASK, 3) == mistake
    [part_3] = [verdict for verdict in receipt["verdicts"] if verdict["part"] == 3]
    assert (receipt["total"], part_3["counted"]) == (88, 18)
    assert part_3["notes"] == ["Part 3: this mistake earns 18 of 20. Nearly."]
    assert mistake not in str(receipt)
