"""What an assistant for one section can reach, on every page. The tests share a course, and leave its marks alone."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from ex8_staff.authoring.new import new_exercise
from ex8_staff.store.course import Course
from ex8_staff.store.history import newest_action
from ex8_staff.web import routers
from ex8_staff.web.guards import Page
from tests.servers import serving_without_grading
from tests.support import SOLVED, ex8, notebook, save, starting_with, zipped
from tests.visitors import Person, staff

PLACES = ["", "a/ex8/", "a/week3/"]
ROSTER = """student,name,section
ours-1,Ours One,Lab A
ours-2,Ours Two,Lab C and Lecture
other-1,Other One,Lab B
other-2,Other Two,Lab A and Lecture
"""
OF_OTHERS = re.compile(r"other-\d|Other (One|Two)|others' code|ex8_[0-9a-f]{32}")
# These must never open to assistants, whatever router they come to lie on.
FOR_INSTRUCTORS = {
    *("course", "staff", "staff-password", "staff-role", "staff-close", "address", "token", "tokens.csv"),
    *("settings", "points", "deadline", "extension", "showing", "opening", "roster", "withdraw", "add", "work"),
    *("downloads", "grades.csv", "term.csv", "results.json", "feedback.zip", "moodle-feedback.zip", "export"),
    *("autograder.zip", "quiz", "lms", "lms-class", "again"),
}
ROUTES = [route for router in routers.ROUTERS for route in router.routes if route.needs_sign_in]


@dataclass
class Site:
    url: str
    folder: Path
    assistant: Person
    instructor: Person

    def newest_action(self):
        with Course(self.folder) as course:
            return newest_action(course)

    def submission_of(self, student):
        return re.search(r"submission\?id=(\d+)", self.instructor.open(f"a/ex8/student?id={student}").text)[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory, sandbox):
    home = tmp_path_factory.mktemp("assistants")
    folder = home / "course"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("EX8_DATABASE_URL", raising=False)
        patch.chdir(home)
        (home / "roster.csv").write_text(ROSTER)
        ex8("roster", "roster.csv")
        theirs = [SOLVED[0], starting_with(SOLVED[1], '"others\' code"; import absent')]
        save(home / "work/ours-1.ipynb", [SOLVED[0], starting_with(SOLVED[1], "import absent")])
        for name in ("other-1", "other-2", "other-9"):
            save(home / f"work/{name}.ipynb", [*theirs, f"name = {name!r}"])
        ex8("grade", "work")
        ex8("token", "other-1")
        new_exercise(home / "week3")
        ex8("add", "week3")
        password = ex8("staff", "helper", "--section", "lab a", "--section", "Lab C and Lecture").split()[-1]
        with serving_without_grading(folder) as url:
            instructor = staff(url, folder, "teacher")
            instructor.fill("a/ex8/points", seconds=10, **{"points-1": 15, "points-q1": 4}).raise_for_status()
            site = Site(url, folder, Person(url, name="helper", password=password), instructor)
            aside = {"student": "other-2", "submission": site.submission_of("other-2"), "action": "nobody"}
            instructor.fill("a/ex8/move", **aside).raise_for_status()
            yield site


def assert_shows_nothing_of_others(reply):
    assert reply.status_code in (200, 400, 403, 404), reply.url
    assert not OF_OTHERS.search(reply.text), reply.url


@pytest.mark.parametrize("place", PLACES)
def test_the_instructors_pages_and_forms_are_closed(site, place):
    page = site.assistant.open().text
    for route in ROUTES:
        path = route.path.removeprefix("/")
        if type(route) is not Page and path not in FOR_INSTRUCTORS:
            continue
        if "GET" in route.methods:
            reply = site.assistant.open(place + path)
        else:
            reply = site.assistant.fill(place + path, page=page, student="ours-1", name="helper", role="instructor")
        assert reply.status_code == 403, path


@pytest.mark.parametrize("place", PLACES)
def test_no_page_shows_another_section_whatever_is_asked_for(site, place):
    theirs = site.submission_of("other-1")
    queries = ["", "?search=ther", "?id=other-1", "?student=other-1", "?student=other", "?id=ours-1", "?student=ours-1"]
    queries += [f"?id={theirs}&student=other-1", f"?id={theirs}&student=ours-1"]
    for route in ROUTES:
        if "GET" in route.methods and type(route) is not Page and route.path != "/handout.zip":
            for query in queries:
                assert_shows_nothing_of_others(site.assistant.open(place + route.path.removeprefix("/") + query))


def test_they_see_their_students_and_no_link_that_is_closed(site):
    assert {"ours-1", "ours-2"} <= set(re.findall(r"ours-\d", site.assistant.open("a/ex8/").text))
    for path in ("", "a/ex8/", "a/ex8/student?id=ours-1", "a/ex8/review", "a/ex8/report", "gradebook"):
        targets = re.findall(r'(?:href|action)="(?:[^"?]*/)?([^"?/]*)', site.assistant.open(path).text)
        assert not set(targets) & FOR_INSTRUCTORS, path


@pytest.mark.parametrize("place", ["", "a/ex8/"])
def test_no_form_reaches_another_section_or_names_its_students(site, place):
    ours = site.submission_of("ours-1")
    forms = [
        ("decide", {"student": "other-1", "points-1": 1, "reason": "Why."}),
        ("decide", {"student": ["ours-1", "other-1"], "action": "accept"}),
        ("mark", {"student": "other-1", "question": "q1", "points": 1}),
        ("mark-blanks", {"student": "other-1", "question": "q1"}),
        ("assign", {"name": "other-1", "owners": "ours-1"}),
        ("assign", {"name": "other-9", "owners": "ours-1"}),
        ("assign", {"name": "ours-1", "owners": "other-1"}),
        ("assign", {"name": "ours-1", "owners": "other"}),
        ("move", {"student": "ours-1", "submission": ours, "owners": "other-1"}),
    ]
    for submission in {"1", "2", "3", "4"} - {ours}:
        forms.append(("move", {"student": "ours-1", "submission": submission, "owners": "ours-1"}))
        forms.append(("move", {"student": "ours-1", "submission": submission, "action": "nobody"}))
    before = site.newest_action()
    page = site.assistant.open().text
    for path, fields in forms:
        reply = site.assistant.fill(place + path, page=page, **fields)
        assert reply.status_code in (403, 404), (path, fields)
        assert_shows_nothing_of_others(reply)
    for number in range(1, before + 1):
        assert_shows_nothing_of_others(site.assistant.fill(f"{place}undo", page=page, number=number))
    assert site.newest_action() == before


def test_they_mark_their_student_and_take_it_back(site):
    helper = Person(site.url, name="marker", password=new_assistant(site, "marker", "Lab C and Lecture"))
    assert "1 mark changed" in helper.fill("a/ex8/decide", student="ours-2", reason="Why.", **{"points-1": 3}).text
    for _ in range(3):  # an undo can be undone too
        assert "1 mark changed" in helper.fill("undo", number=site.newest_action()).text


def test_they_cannot_undo_what_they_did_with_rights_that_they_have_lost(site):
    person = staff(site.url, site.folder, "former")
    person.fill("a/week3/deadline", when="2199-01-01", zone="UTC").raise_for_status()
    person.fill("a/week3/decide", student="other-1", reason="Why.", **{"points-1": 3}).raise_for_status()
    mark = site.newest_action()
    ex8("staff", "former", "--section", "Lab A", "--course", site.folder)
    for number in (mark, mark - 1):
        assert person.fill("undo", number=number).status_code == 403
        site.instructor.fill("undo", number=number).raise_for_status()


def test_work_uploaded_with_their_section_is_theirs_to_place(site):
    work = {"file": ("class.zip", zipped({"unknown.ipynb": notebook(["a = 1"])}))}
    site.instructor.fill("a/week3/work", work, section="LAB B").raise_for_status()
    helper = Person(site.url, name="placer", password=new_assistant(site, "placer", "lab b"))
    assert "unknown" in helper.open("a/week3/review-all").text
    assert "unknown" not in site.assistant.open("a/week3/review-all").text


def new_assistant(site, name, section):
    return ex8("staff", name, "--assistant", "--section", section, "--course", site.folder).split()[-1]
