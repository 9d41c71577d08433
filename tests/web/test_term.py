"""A whole term in a real browser, from end to end."""

import json
import re
import zipfile

import nbformat
import pytest

from ex8_staff.paths import ROOT
from tests.support import (
    EIGHTY,
    NEEDS_A_PACKAGE,
    handout,
    notebook,
    serving,
    starting_with,
    table,
    wait_until,
    zipped,
)
from tests.web.browsing import click, downloaded, file, press, signed_in

pytestmark = pytest.mark.usefixtures("sandbox")
HOSTILE = "<img src=x onerror=alert(1)>"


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
        click(page, re.compile("^Course$"))
        page.get_by_label("New account").fill("assistant")
        press(page, "Enter")
        click(page, "Go ahead")
        assistant = signed_in(browser, url, Name="assistant", Password=page.inner_text(".secret"))

        click(page, "Upload")
        roster = "student,name\n" + "".join(f"student-0{n},{HOSTILE}\n" for n in range(1, 7))
        page.get_by_label("Roster").set_input_files(file("roster.csv", roster))
        assert "6 new" in click(page, re.compile("^Enrol$"))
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
        assert "1 mark would change" in assistant.inner_text("body")  # the others still wait for q1
        said = click(assistant, "Go ahead")
        assert "Accepted student-03, student-04 and student-06" in said and "Nothing is waiting" in said
        click(assistant, "Written answers")
        assert "3 marks would change" in click(assistant, "Give them 0")
        click(assistant, "Go ahead")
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
