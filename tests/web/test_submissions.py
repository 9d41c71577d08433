"""One submission: its time, its own page, and moving it."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from ex8_staff.store.course import Course
from tests.courses import files_in, sent_in
from tests.servers import serving_without_grading
from tests.support import EIGHTY, SOLVED, ex8, notebook, save, wait_until
from tests.visitors import Person, Student, enrolled, staff
from tests.web.browsing import file, signed_in

pytestmark = pytest.mark.usefixtures("sandbox")
FULL = ("100", "graded")
MISSING = ("", "missing")


@pytest.fixture
def tokens(folder, run):
    tokens = enrolled(folder, 2)
    run("deadline", "2020-03-15 12:00", "--zone", "Europe/Berlin", "--late-per-day", "10")
    return tokens


@pytest.fixture
def url(folder, tokens):
    with serving_without_grading(folder) as url:
        yield url


def text_of(response):
    return " ".join(re.sub(r"<[^>]*>", " ", response.text).split())


def stored(folder, read):
    with Course(folder) as course:
        return read(course)


def test_an_emailed_notebook_takes_a_time_and_undo_takes_it_back(run, tokens, tmp_path):
    emailed = save(tmp_path / "student-01.ipynb")
    assert run("grade", emailed)["student-01"] == FULL
    assert run("grade", emailed, "--handed-in", "2020-03-16 09:00")["student-01"] == ("90", "graded")
    assert run("undo")["student-01"] == FULL


def test_a_time_is_refused_for_a_class_and_where_it_has_no_zone(folder, hand_in, tmp_path):
    when = ("--handed-in", "2020-03-16 09:00", "--course", folder)
    assert "time zone" in ex8("grade", save(tmp_path / "a.ipynb"), *when, succeeds=False)
    everyone = hand_in("class.zip", {"a.ipynb": SOLVED, "b.ipynb": EIGHTY})
    assert "one student's work" in ex8("grade", everyone, *when, succeeds=False)
    assert not stored(folder, files_in)


def test_pages_show_the_real_time_the_penalty_and_which_submission_is_quoted(folder, run, tokens, url):
    instructor = staff(url, folder)
    for cells, when in [(EIGHTY, "2020-03-14T08:30"), (SOLVED, "2020-03-16T09:00")]:
        instructor.fill("work", {"file": ("mail.ipynb", notebook(cells))}, student="student-01", when=when)
    assert run("grade")["student-01"] == ("98", "graded")
    student = Person(url, token=tokens[0])
    assert "Handed in at 2020-03-14 08:30:00 Europe/Berlin, on time." in text_of(student.open("submission?id=1"))
    late = text_of(student.open("submission?id=2"))
    assert "10% is taken off" in late and re.search(r"This submission\D+90\b", late)
    mine = text_of(student.open())
    assert "Parts 1, 2, 3 and 4: the code and feedback below are from your earlier submission of 2020-03-14" in mine


def test_a_file_that_bears_one_full_name_is_assigned_by_name(run, hand_in, tmp_path):
    (tmp_path / "names.csv").write_text("student,name\ns1,Student One\ns2,Student Two\ns3,Student Two\n")
    run("roster", tmp_path / "names.csv")
    run("grade", hand_in("class", {"Student One.ipynb": SOLVED, "Student Two.ipynb": SOLVED}))
    assert run("assign", "--by-name") == {"s1": FULL, "s2": MISSING, "s3": MISSING}


def test_a_form_that_is_sent_twice_stores_once_unless_its_file_differs(folder, tokens, url):
    student = Person(url, token=tokens[0])
    page = student.open().text
    form_id = re.search(r'name="form_id" value="(.*?)"', page)[1]

    def send(cells):
        student.send_form("hand-in", {"file": ("ex8.ipynb", notebook(cells))}, page, form_id=form_id).raise_for_status()

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(send, [SOLVED, SOLVED]))
    assert len(stored(folder, sent_in)) == 1
    send(EIGHTY)
    assert len(stored(folder, sent_in)) == 2


def test_the_page_updates_while_work_is_graded_but_keeps_a_chosen_file(folder, tokens, url, browser):
    Student(url, tokens[0]).send()
    page = signed_in(browser, url, Token=tokens[0])
    page.clock.install()
    page.reload()
    with page.expect_navigation():
        page.clock.run_for(2500)
    page.get_by_label("Your saved notebook").set_input_files(file("ex8.ipynb", notebook(EIGHTY)))
    page.clock.run_for(10_000)
    with page.expect_navigation():
        page.get_by_role("button", name="Submit").dblclick()
    wait_until(lambda: "Submitted ex8.ipynb" in page.inner_text("body"))
    assert len(stored(folder, sent_in)) == 2


def test_a_sent_submission_is_moved_with_its_receipt_and_undo_brings_both_back(run, tokens, url):
    run("deadline", "none")
    student = Student(url, tokens[0])
    ticket = student.send()
    run("grade")
    run("submissions", "student-01")
    assert re.match(r" +1 .* endpoint: student-01  6 parts right", run.said)
    assert run("move", 1, "student-02") == {"student-01": MISSING, "student-02": FULL}
    assert student.get(ticket).status_code == 404
    assert run("undo") == {"student-01": FULL, "student-02": MISSING}
    assert student.get(ticket).json()["total"] == 100


def test_what_is_set_aside_can_be_found_and_given_to_a_student(folder, run, url, tmp_path):
    run("grade", save(tmp_path / "student-01.ipynb"))
    instructor = staff(url, folder)
    instructor.fill("move", submission=1, student="student-01", action="nobody")
    assert "That was so already" in instructor.fill("move", submission=1, student="student-01", action="nobody").text
    assert run("grade")["student-01"] == MISSING
    run("submissions", "--set-aside")
    assert "file: student-01" in run.said
    assert "def estimateGaussian" in instructor.open("set-aside?id=1").text
    assert "Nothing is set aside" in instructor.fill("move", submission=1, owners="student-02").text
    assert run("grade") == {"student-01": MISSING, "student-02": FULL}


def test_a_submission_whose_upload_was_undone_cannot_be_moved(folder, run, tokens, tmp_path):
    run("grade", save(tmp_path / "student-01.ipynb"))
    run("undo")
    assert "no submission 1" in ex8("move", 1, "student-02", "--course", folder, succeeds=False)


def test_with_no_roster_a_students_only_submission_can_be_moved(folder, run, tmp_path):
    run("grade", save(tmp_path / "student-01.ipynb"))
    with serving_without_grading(folder) as url:
        assert staff(url, folder).fill("move", submission=1, student="student-01", owners="student-02").ok
    assert run("grade") == {"student-02": FULL}
