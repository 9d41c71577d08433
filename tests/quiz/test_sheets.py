"""Papers as Chromium prints them."""

import pypdfium2
import pytest

from ex8.judging.verdict import Grid
from ex8_staff.model.records import Student
from ex8_staff.quiz.choosing import choose_questions
from ex8_staff.quiz.papers import PAGES, Paper
from ex8_staff.quiz.probes import Probe
from ex8_staff.quiz.questions import Section

KINDS = ("shape", "value", "removal")
QUESTION = "Suppose that line 7 lost a piece, and read `total = np.sum(errors ** 2)`. What would be `total` on line 7?"


def section(name, lines, width=60):
    listing = [f"    total = {'x + ' * width}"[:width] for _ in range(lines)]
    call = [Grid("X", [["1", "2"]] * 4), Grid("lambda_", [["2"]])]
    probes = [Probe(kind, line, QUESTION, [["1"]]) for line, kind in enumerate(KINDS)]
    return Section(name, listing, "`X` has shape (4, 2)", call, probes)


def sheets(page, classes_code, size):
    """The text of each sheet, for students who have these functions."""
    papers = []
    for number, sections in enumerate(classes_code):
        student = Student(f"student-{number:02}")
        papers.append(Paper(student, choose_questions(sections, student.id)))
    page.set_content(PAGES.get_template("quiz.html").render(papers=papers, title="An exercise"))
    return [sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf(format=size))]


@pytest.mark.parametrize("size", ["A4", "Letter"])
def test_a_paper_takes_one_sheet_if_any_choice_of_questions_does(page, size):
    code = []
    for lines in range(2, 28):
        code.append([section("f", lines), section("g", 8)])
        code.append([section("f", lines, width=130), section("g", 28)])
    assert len(sheets(page, code, size)) == len(code)


def test_each_sheet_of_a_paper_that_cannot_fit_bears_the_name(page):
    *long_paper, short_paper = sheets(page, [[section("f", 120)], [section("f", 5)]], "Letter")
    assert len(long_paper) > 1
    assert all("student-00" in sheet and "total" in sheet for sheet in long_paper)
    assert "student-01" in short_paper
