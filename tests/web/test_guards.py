"""What each visitor may do, and what becomes of nonsense. No test here may change the course, so they share one."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

from ex8_staff.web import routers
from tests.servers import serving_without_grading
from tests.support import SOLVED, notebook, starting_with, zipped
from tests.visitors import Person, Student, enrolled, staff

# Every other page is for staff.
FOR_ANYONE = {
    "sign-in",
    "keys.js",
    "lti-keys",
    "lti-login",
    "lti-launch",
    "lti-choose",
    "lti-register",
    "lti-registered.js",
}
FOR_STUDENTS_TOO = {"", "lms-landing", "submission", "handout.zip", "token", "sign-out", "hand-in", "ask"}
NONSENSE = "\0-1e999"
ONE = "student-01"


def closed_pages(method):
    paths = []
    for router in routers.ROUTERS:
        for route in router.routes:
            if method in route.methods:
                paths.append(route.path.removeprefix("/"))
    return sorted(set(paths) - FOR_ANYONE)


PAGES = closed_pages("GET")
FORMS = closed_pages("POST")


@dataclass
class Site:
    url: str
    folder: Path
    student: Person
    assistant: Person

    def contents(self):
        with closing(sqlite3.connect(self.folder / "course.db")) as database:
            return list(database.iterdump())


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards") / "course"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("EX8_DATABASE_URL", raising=False)
        tokens = enrolled(folder, 2)
        with serving_without_grading(folder) as url:
            Student(url, tokens[1]).send([starting_with(SOLVED[1], "'a secret'")])
            assistant = staff(url, folder)
            assistant.fill("points", seconds=10, **{"points-1": 15, "points-q1": 4}).raise_for_status()
            yield Site(url, folder, Person(url, token=tokens[0]), assistant)


@pytest.fixture
def site(shared_site):
    before = shared_site.contents()
    yield shared_site
    assert shared_site.contents() == before


def assert_problem_page(reply, *statuses):
    assert reply.status_code in statuses, reply.url
    assert reply.headers["Content-Type"].startswith("text/html")
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert 'role="alert"' in reply.text


def test_a_stranger_is_sent_to_sign_in(site):
    for path in PAGES:
        assert requests.get(f"{site.url}/{path}").url == f"{site.url}/sign-in", path


def test_a_strangers_form_is_refused(site):
    for path in FORMS:
        assert_problem_page(requests.post(f"{site.url}/{path}"), 401)


def test_a_student_is_kept_from_the_staffs_pages_and_forms(site):
    for path in set(PAGES) - FOR_STUDENTS_TOO:
        assert_problem_page(site.student.open(path), 403)
    for path in set(FORMS) - FOR_STUDENTS_TOO:
        assert_problem_page(site.student.fill(path), 403)


def test_staff_cannot_hand_in(site):
    assert_problem_page(site.assistant.fill("hand-in", {"file": ("ex8.ipynb", notebook(SOLVED))}), 403)


def test_a_form_needs_the_proof_of_this_sign_in(site):
    students_page = site.student.open().text
    for path in FORMS:
        assert_problem_page(site.assistant.fill(path, proof="made up"), 403)
        assert_problem_page(site.assistant.fill(path, page=students_page), 403)
    assert_problem_page(site.student.fill("hand-in", proof="made up"), 403)


def test_a_form_from_another_site_is_refused(site, monkeypatch):
    monkeypatch.setitem(site.assistant.headers, "Sec-Fetch-Site", "same-site")
    assert_problem_page(site.assistant.fill("showing", action="hold"), 403)


def test_a_student_cannot_see_anothers_submission(site):
    assert "a secret" in site.assistant.open("submission?id=1&student=student-02").text
    assert site.student.open("submission?id=1&student=student-02").status_code == 404


@pytest.mark.parametrize(
    ("path", "sound", "spoilt"),
    [
        ("address", {}, "address"),
        ("assign", {"name": "homework", "owners": ONE}, "name owners action at"),
        ("deadline", {"when": "2199-01-01", "zone": "UTC"}, "when zone late-per-day grace-days was"),
        ("decide", {"student": ONE, "points-1": 1, "reason": "Why."}, "student action points-1 handed-in at result"),
        ("export", {"to": "canvas"}, "to file"),
        ("extension", {"student": ONE, "when": "2199-01-01"}, "student when"),
        ("lms", {}, "issuer"),
        ("lms-class", {"action": "approve"}, "id action"),
        ("mark", {"student": ONE, "points": 1}, "student question points tick answer seen"),
        ("mark-blanks", {"student": ONE}, "student question"),
        ("points", {"points-1": 1, "seconds": 10}, "points-1 seconds was"),
        ("roster", {}, "file action"),
        ("showing", {}, "action"),
        ("staff", {"name": "colleague"}, "role section replaces"),
        ("token", {}, "student"),
        ("work", {}, "file"),
    ],
)
def test_nonsense_in_one_field_of_a_form_is_refused(site, path, sound, spoilt):
    for field in spoilt.split():
        assert_problem_page(site.assistant.fill(path, **sound | {field: NONSENSE}), 400, 404)


def test_an_empty_form_is_refused(site):
    need_no_field = {"address", "again", "deadline", "mark-blanks", "quiz", "sign-out"}
    for path in set(FORMS) - need_no_field - {"hand-in", "ask"}:
        assert_problem_page(site.assistant.fill(path), 400, 404)
    assert "NOT submitted: Choose a file first." in site.student.fill("hand-in").text


@pytest.mark.parametrize(
    "address",
    ["?page", "student?id", "submission?id", "review?student", "review?at", "mark?question", "progress?of"],
)
def test_nonsense_in_an_address_is_refused(site, address):
    assert_problem_page(site.assistant.open(f"{address}={NONSENSE}"), 400, 404)


def test_a_search_or_an_order_that_means_nothing_still_gives_the_list(site):
    for field in ("search", "status", "sort"):
        assert 'id="everyone"' in site.assistant.open(f"?{field}={NONSENSE}").text


def test_a_refusal_names_the_field(site):
    assert "the field “page” cannot be used" in site.assistant.open("?page=two").text


def test_a_form_may_have_a_field_for_each_student_of_a_large_class(site):
    reply = site.assistant.fill("decide", student=[ONE] * 2000)
    assert "Fill in the points to give." in reply.text


def test_a_form_with_no_file_has_a_small_limit(site):
    assert_problem_page(site.assistant.fill("showing", action="hold", a="a" * 2**19, b="b" * 2**19), 413)


@pytest.mark.parametrize(("path", "link"), [("setings", "./"), ("a/b/c", "./../../"), ("apis", "./")])
def test_a_mistyped_address_gives_a_page_that_leads_home(site, path, link):
    reply = site.student.open(path)
    assert_problem_page(reply, 404)
    assert f'href="{link}"' in reply.text


def test_a_mistyped_address_of_the_endpoint_gives_json(site):
    reply = site.student.open("api/v2/submission")
    assert (reply.status_code, reply.json()) == (404, {"detail": "Not Found"})


def test_a_students_upload_has_the_limits_of_grade(site):
    bomb = zipped({f"{n}.ipynb": b" " * 40 * 2**20 for n in range(7)})
    assert "limit of 250 MB" in site.student.fill("hand-in", {"file": ("ex8.zip", bomb)}).text
    assert "20,000 lines" in site.student.fill("hand-in", {"file": ("../../a.py", "a\n" * 20_002)}).text
    assert "None yet" in site.student.open().text
    assert not list(site.folder.glob(".upload*"))


def test_a_file_that_cannot_be_read_is_refused_by_its_name_alone(site):
    said = site.assistant.fill("work", {"file": ("class.zip", "no")}).text
    assert "class.zip is not a zip" in said
    assert str(site.folder) not in said
    assert "no header row" in site.assistant.fill("roster", {"file": ("r.csv", "a,b")}).text
    assert not list(site.folder.glob(".upload*"))
