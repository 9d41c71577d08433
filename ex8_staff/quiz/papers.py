"""Writes a paper for each student, and the answer sheet."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jinja2 import ChoiceLoader, FileSystemLoader

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.feedback import feedback_on_rows
from ex8_staff.grading.pool import Pool
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Student
from ex8_staff.quiz.choosing import choose_questions
from ex8_staff.quiz.questions import Section, inputs_for_shape_questions, possible_questions
from ex8_staff.reports.folder import page_names
from ex8_staff.reports.pages import TEMPLATES
from ex8_staff.running.runner import Sandbox
from ex8_staff.textfiles import write_privately

assert TEMPLATES.loader
PAGES = TEMPLATES.overlay(
    loader=ChoiceLoader([FileSystemLoader(Path(__file__).with_name("templates")), TEMPLATES.loader])
)


class Paper(NamedTuple):
    student: Student
    sections: list[Section]


class QuizSummary(NamedTuple):
    papers: int
    without: list[str]  # the students who handed in work, but too little for a paper


def write_quiz(book: Gradebook, pool: Pool) -> QuizSummary:
    """Writes the assignment's quiz/ folder, in place of any earlier one."""
    rows = [row for row in book.everyone()[0] if row.hand_ins]
    sections = _sections_by_student(book, rows, pool)
    papers = []
    without = []
    for row in rows:
        if sections[row.student.id]:
            papers.append(Paper(row.student, sections[row.student.id]))
        else:
            without.append(row.student.id)
    _write_pages(book.assignment.folder / "quiz", book.policy.folder.exercise.title, papers, without)
    return QuizSummary(len(papers), without)


def _sections_by_student(book: Gradebook, rows: list[Row], pool: Pool) -> dict[str, list[Section]]:
    feedback = feedback_on_rows(book, rows)
    folder = book.policy.folder
    seed = book.policy.seed
    shape_inputs = inputs_for_shape_questions(folder)
    sections_by_student = {}

    def make(row: Row, sandbox: Sandbox) -> list[Section]:
        if row.may_be_others:  # the paper could show them a classmate's code
            return []
        student = row.student.id
        sections = possible_questions(feedback[student], folder, shape_inputs, f"{seed} {student}", sandbox)
        return choose_questions(sections, student)

    def keep(done: Iterable[tuple[Row, list[Section]]]) -> None:
        for row, sections in done:
            sections_by_student[row.student.id] = sections

    pool.prove(folder)
    pool.run_all(make, rows, keep)
    return sections_by_student


def _write_pages(quiz_folder: Path, title: str, papers: list[Paper], without: list[str]) -> None:
    students_folder = quiz_folder / "students"
    students_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old_page in students_folder.glob("*.html"):
        old_page.unlink()
    file_names = page_names([paper.student.id for paper in papers])
    for paper in papers:
        page = PAGES.get_template("quiz.html").render(papers=[paper], title=title)
        (students_folder / file_names[paper.student.id]).write_bytes(page.encode())

    all_papers = PAGES.get_template("quiz.html").render(papers=papers, title=title)
    write_privately(quiz_folder / "papers.html", all_papers.encode())
    answers = PAGES.get_template("quiz-answers.html").render(papers=papers, without=without)
    write_privately(quiz_folder / "answers.html", answers.encode())
