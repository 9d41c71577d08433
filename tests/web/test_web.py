"""The pages: a term in a real browser, and what each visitor may do."""

import html
import inspect
import io
import json
import re
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import nbformat
import pytest
import requests

from ex8_staff.paths import ROOT
from ex8_staff.web import MODULES
from tests.support import (
    EIGHTY,
    NEEDS_A_PACKAGE,
    SOLVED,
    ex8,
    handout,
    notebook,
    serving,
    starting_with,
    table,
    wait_until,
    zipped,
)  # fmt: skip
from tests.visitors import Person, Student, enrolled, staff

pytestmark = pytest.mark.usefixtures("sandbox")
HOSTILE = "<img src=x onerror=alert(1)>"


def file(name, content):
    return {
        "name": name,
        "mimeType": "text/plain",
        "buffer": content if isinstance(content, bytes) else content.encode(),
    }


def signed_in(browser, url, **fields):
    page = browser.new_context().new_page()
    page.on("request", lambda request: request.url.startswith((url, "data:")) or pytest.fail(request.url))
    page.goto(url)
    for label, value in fields.items():
        page.get_by_label(label).fill(value)
    press(page, "Enter")
    return page


def press(page, key):
    page.wait_for_function("() => performance.now() > 500")
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, name):
    with page.expect_navigation():
        page.get_by_text(name).first.click()
    assert page.locator("img").count() == 0
    return page.inner_text("body")


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_text(name).first.click()
    return download.value.path()


def test_a_term_needs_no_terminal(folder, browser):
    with serving(folder) as (url, _):
        page = signed_in(browser, url, Name="Instructor", Password=(folder / "instructor-password.txt").read_text())
        click(page, "Settings")
        page.get_by_label("q1.").fill("4")
        click(page, "Save the points")
        page.get_by_label("Due, or").fill("2199-03-15T23:59")
        page.get_by_label("Time zone").fill("europe/berlin")
        assert "2199-03-15 23:59:59 Europe/Berlin" in click(page, "Save the deadline")
        click(page, "Hold them back")
        page.get_by_label("New account").fill("assistant")
        press(page, "Enter")
        assistant = signed_in(browser, url, Name="assistant", Password=page.inner_text(".secret"))

        click(page, "Upload")
        roster = "student,name\n" + "".join(f"student-0{n},{HOSTILE}\n" for n in range(1, 7))
        page.get_by_label("Roster").set_input_files(file("roster.csv", roster))
        assert "6 are new" in click(page, re.compile("^Enrol$"))
        work = {f"student-0{n}.ipynb": notebook(NEEDS_A_PACKAGE) for n in (2, 3, 4)}
        work |= {"studnet-05.ipynb": nbformat.writes(handout(q1=HOSTILE)), "student-06.pdf": "%PDF"}
        for _ in range(2):
            click(page, "Upload")
            page.get_by_label("Work").set_input_files(file("class.zip", zipped(work)))
            click(page, re.compile("^Grade$"))
            page.get_by_text("Everything is graded").wait_for()

        click(page, "Downloads")
        student = signed_in(browser, url, Token=table(downloaded(page, "tokens.csv"))["student-01"]["token"])
        with zipfile.ZipFile(downloaded(student, "Download the handout")) as given:
            config = json.loads(given.read("ex8/grader_config.json"))
            assert (config["endpoint"], config["points"]["q1"]) == (url, 4) and b"BEGIN SOL" not in given.read(
                "ex8/ex8.ipynb"
            )
        student.get_by_label("Your saved notebook").set_input_files(file("ex8.pdf", "%PDF"))
        assert "NOT submitted: ex8.pdf is a PDF" in click(student, re.compile("^Submit$"))
        student.goto(url)
        mine = handout(q1="Because.", cofiCostFunc=starting_with(EIGHTY[3], repr(HOSTILE)))
        student.get_by_label("Your saved notebook").set_input_files(file("ex8.ipynb", nbformat.writes(mine)))
        click(student, re.compile("^Submit$"))
        student.get_by_text("Your mark: 80 of 104").wait_for()
        assert "lambda_ = 0" in click(student, student.inner_text(".attempt"))

        assert "studnet-05" in click(assistant, re.compile("^Review$"))
        press(assistant, "a")
        assert "student-02" in assistant.inner_text("h1") and "import absent" in assistant.inner_text("body")
        for key in ("o", "9", "Tab", *"Fine"):
            assistant.keyboard.press(key)
        press(assistant, "Enter")
        press(assistant, "l")
        for key in "12":
            assistant.keyboard.press(key)
        press(assistant, "a")
        assert "Accepted 3 rows" in assistant.inner_text("body") and "Nothing is waiting" in assistant.inner_text(
            "body"
        )
        click(assistant, "Written answers")
        click(assistant, "Give them 0")
        for _ in range(2):
            for key in "123":
                assistant.keyboard.press(key)
            press(assistant, "a")
        assert "5 of 5 marked" in assistant.inner_text("body")

        student.goto(url)
        assert "Your mark: 80 of 104" in student.inner_text("body") and "was given" not in student.inner_text("body")
        click(page, "Settings")
        click(page, "Show them")
        student.reload()
        assert "Your mark: 83 of 104" in student.inner_text("body")

        click(page, "Class")
        click(page, "Total")
        assert page.locator("#everyone td b").all_inner_texts() == ["0", "83", "85", "85", "94", "103"]
        page.get_by_label("Search").fill("-02")
        press(page, "Enter")
        click(page, "student-02")
        assert re.search(r"Part 1: 9\. Fine\s+assistant, ", page.inner_text("#decisions"))
        page.get_by_label("Their own deadline").fill("2199-04-01T12:00")
        assert "student-02 has until 2199-04-01" in click(page, "Set the extension")
        assert "Regularisation is missing" in click(page, re.compile("^Report$"))

        click(page, "Downloads")
        assert {row["status"] for row in table(downloaded(page, "grades.csv")).values()} == {"graded"}
        click(page, "Write them")
        page.get_by_text("The papers").wait_for()
        assert "Five minutes" in click(page, "The papers")
        page.go_back()
        page.get_by_label("Its file").set_input_files(ROOT / "examples/canvas.csv")
        assert "Wrote 5 marks" in click(page, "Fill it in")
        assert "student-03,A,8.17" in downloaded(page, "Download canvas-upload.csv").read_text()
        wait_until(lambda: table(folder / "grades.csv")["student-05"]["total"] == "103")


@pytest.fixture
def served(tmp_path):
    tokens = enrolled(folder := tmp_path / "course", 2)
    with serving(folder) as (url, _):
        yield url, folder, tokens


def test_each_page_admits_only_whom_it_should_and_no_form_from_elsewhere(served):
    url, folder, tokens = served
    Student(url, tokens[1]).submit([starting_with(SOLVED[1], "'a secret'")])
    student, assistant = Person(url, token=tokens[0]), staff(url, folder)
    for page in (page for module in MODULES for page in module.pages.all if page.access not in ("anyone", "lms")):
        stranger = requests.request(page.method, f"{url}/{page.path}")
        assert stranger.status_code == 401 or stranger.url.endswith("/sign-in"), page.path
        if page.access == "staff":
            assert (student.fill(page.path) if page.method == "POST" else student.open(page.path)).status_code == 403
        if page.method == "POST" and page.access != "student":
            assert assistant.fill(page.path, proof="made up").status_code == 403
            assert assistant.fill(page.path, page=student.open().text).status_code == 403
        if page.path != "sign-out":  # with nothing filled in, or with nonsense
            for value in ("", "\0-1e999"):
                names = re.findall(r'visit(?:\[|\.\w+\()"([\w-]+)"', inspect.getsource(inspect.getmodule(page.handler)))
                fields = dict.fromkeys({*names} - {"name"}, value)
                reply = (
                    assistant.fill(page.path, **fields)
                    if page.method == "POST"
                    else assistant.get(f"{url}/{page.path}", params=fields)
                )
                assert reply.status_code < 500, page.path
    assert "a secret" in assistant.open("submission?id=1&student=student-02").text
    assert student.open("submission?id=1&student=student-02").status_code == 404
    assert "token of student-01" in student.fill("token", student="student-02").text
    assistant.headers["Sec-Fetch-Site"] = "same-site"
    assert assistant.fill("showing", action="hold").status_code == 403


def test_sign_ins_end_and_guessing_is_slowed(served):
    url, folder, tokens = served
    ends = [
        lambda person: person.fill("sign-out"),
        lambda _: ex8("staff", "assistant", "--course", folder),
        lambda _: ex8("staff", "assistant", "--remove", "--course", folder),
        lambda _: sqlite3.connect(folder / "course.db", isolation_level=None).execute(
            "UPDATE sign_ins SET ends_at = 0"
        ),
    ]
    for end in ends:
        cookies = dict((person := staff(url, folder)).cookies)
        assert requests.get(url, cookies=cookies).url == f"{url}/"
        end(person)
        assert requests.get(url, cookies=cookies).url.endswith("/sign-in")
    student = Person(url, token=tokens[0])
    ex8("token", "student-01", "--course", folder)
    assert student.open().url.endswith("/sign-in")

    right = {"name": "instructor", "password": (folder / "instructor-password.txt").read_text()}
    behind_a_proxy = {"headers": {"Origin": "https://ex8.example.edu"}, "allow_redirects": False}
    assert "Secure" in requests.post(f"{url}/sign-in", right, **behind_a_proxy).headers["Set-Cookie"]
    assert right["password"].strip().encode() not in b"".join(path.read_bytes() for path in folder.glob("course.db*"))
    codes = [requests.post(f"{url}/sign-in", right | {"password": "guess"}).status_code for _ in range(6)]
    assert codes == [401] * 5 + [429] and requests.post(f"{url}/sign-in", right).status_code == 429


def test_two_assistants_never_overwrite_each_other_and_nothing_unseen_is_accepted(folder):
    [token] = enrolled(folder, 1)
    with serving(folder) as (url, _), ThreadPoolExecutor(4) as threads:
        crew, student = [staff(url, folder, f"assistant-{n}") for n in range(4)], Student(url, token)
        crew[0].fill("points", seconds=10, **{"points-1": 15, "points-q1": 4, "points-q2": 4}).raise_for_status()
        student.submit(NEEDS_A_PACKAGE, answers={"q1": "One", "q2": "Two"})
        pages = [one.open("mark?question=q1").text for one in crew]

        def mark(n, question="q1"):
            return crew[n].fill("mark", page=pages[n], question=question, student="student-01", points=n)

        replies = list(threads.map(mark, range(4)))
        [winner] = [n for n, reply in enumerate(replies) if reply.ok]
        assert all(f"assistant-{winner} has decided" in reply.text for reply in replies if not reply.ok)
        assert mark(3, "q2").ok and f"student-01,0,{winner},3," in crew[0].open("grades.csv").text
        opened = crew[0].open("review").text
        student.submit([*NEEDS_A_PACKAGE, "more = 1"])
        assert "has new work" in crew[0].fill("decide", page=opened, student="student-01", action="accept").text


def test_work_that_names_nobody_is_never_guessed_and_slips_of_staff_can_be_undone(served):
    url, folder, tokens = served
    assistant = staff(url, folder)

    def upload(name, cells, **fields):
        reply = assistant.fill("work", {"file": (name, notebook(cells))}, **fields)
        wait_until(lambda: "Everything is graded" in assistant.open("progress").text)
        return reply.text

    def rows():
        return [line.split(",")[7:9] for line in assistant.open("grades.csv").text.splitlines()[1:]]

    assert "does not say whose it is" in upload("ex8.ipynb", SOLVED)
    upload("homework.ipynb", EIGHTY)
    assistant.fill("assign", name="homework", owners="student-01")
    upload("homework.ipynb", SOLVED)
    assert rows() == [["80", "review"], ["", "missing"]]
    assistant.fill("assign", name="homework", owners="student-02")
    assert rows() == [["80", "graded"], ["100", "graded"]]
    upload("ex8.ipynb", NEEDS_A_PACKAGE, student="STUDENT-01")
    assert rows()[0] == ["100", "graded"]

    assistant.fill("roster", {"file": ("r.csv", "student\nstudent-03\nstudent-04")})
    upload("ex8.ipynb", NEEDS_A_PACKAGE, student="student-03")
    for action, status in (("accept", "graded"), ("reopen", "review")):
        assistant.fill("decide", student="student-03", action=action)
        assert rows()[2] == ["85", status]
    Student(url, tokens[0]).submit(SOLVED)
    said = assistant.fill("roster", {"file": ("r.csv", "student\nstudent-01\nstudent-04")}, action="remove").text
    assert "1 student taken off" in said and list(table(folder / "tokens.csv")) == [f"student-0{n}" for n in (1, 2, 3)]

    [was, _] = map(html.unescape, re.findall(r'name="was" value="(.*?)"', assistant.open("settings").text))
    saved = [assistant.fill("points", seconds=10, was=was, **{"points-1": points}).ok for points in (8, 15)]
    assert saved == [True, False]
    assert assistant.fill("staff", name="assistant").ok and assistant.open().url == f"{url}/"


def test_a_marker_sees_every_answer_and_says_which_one_a_late_mark_is_for(served):
    url, folder, tokens = served
    assistant = staff(url, folder)
    assistant.fill("points", seconds=10, **{"points-1": 15, "points-q1": 4})
    elsewhere = handout()
    elsewhere.cells.append(nbformat.v4.new_markdown_cell("At the end."))
    work = {f"student-02/{name}.ipynb": nbformat.writes(handout(q1=name)) for name in ("ex8", "final")}
    assistant.fill("work", {"file": ("class.zip", zipped(work | {"student-01/ex8.ipynb": nbformat.writes(elsewhere)}))})
    wait_until(lambda: "Everything is graded" in assistant.open("progress").text)
    assert "[In final.ipynb]<br>\nfinal" in assistant.open("mark?student=student-02").text
    assert "added elsewhere.]<br>\nAt the end.</p>" in assistant.open("mark?student=student-01").text

    assistant.fill(
        "deadline", when=f"{datetime.now(timezone.utc) - timedelta(hours=1):%F %R}", zone="UTC", **{"late-per-day": 25}
    )
    Student(url, tokens[0]).submit(SOLVED, answers={"q1": "Rewritten."})
    page = assistant.open("mark?student=student-01").text
    late, on_time = re.findall(r'name="answer" value="(\d+)"', page)
    assert not assistant.fill("mark", student="student-01", answer=late).ok
    for answer, counted in (("", "4,19,review"), (late, "3,18,graded"), (on_time, "4,19,graded")):
        assistant.fill("mark", student="student-01", tick=0, points=4, answer=answer)
        assert f"student-01,15,{counted}" in assistant.open("grades.csv").text
    assert 'data-key="o" value="4"' in assistant.open("mark?student=student-01").text


def test_uploads_have_the_limits_of_grade(served):
    url, folder, tokens = served
    student, assistant = Person(url, token=tokens[0]), staff(url, folder)
    bomb = zipped({f"{n}.ipynb": b" " * 40 * 2**20 for n in range(7)})
    assert "limit of 250 MB" in student.fill("hand-in", {"file": ("ex8.zip", bomb)}).text
    assert "20,000 lines" in student.fill("hand-in", {"file": ("../../a.py", "a\n" * 20_002)}).text
    assert "class.zip is not a zip" in (said := assistant.fill("work", {"file": ("class.zip", "no")}).text)
    assert str(folder) not in said and "no header row" in assistant.fill("roster", {"file": ("r.csv", "a,b")}).text
    assert not list(folder.glob(".upload*")) and "None yet" in student.open().text


def test_moodles_feedback_zip_has_a_folder_for_each_settled_participant(tmp_path):
    ex8("roster", ROOT / "examples/roster.csv", "--course", folder := tmp_path / "course")
    ex8("roster", ROOT / "examples/moodle.csv", "--course", folder)
    ex8("grade", ROOT / "examples/class", "--course", folder)
    said = ex8("export", "--to", "moodle-feedback", "--course", folder)
    names = zipfile.ZipFile(io.BytesIO((folder / "moodle-feedback.zip").read_bytes())).namelist()
    graded = [row for row in table(folder / "grades.csv").values() if row["status"] == "graded"]
    assert len(names) == len(graded) > 0 and "student-08" in said
    assert all(re.fullmatch(r"[^_/]+_\d+_assignsubmission_file/feedback.html", name) for name in names)
