"""Questions that ask for a plot: what the marker is shown, by every route."""

import base64
import copy
import io
import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image

from ex8 import plot_answers
from ex8.notebook.written_work import read_written_work
from ex8.pictures import ADDRESS, id_of_plot
from ex8_staff.authoring.agreement import disagreements
from ex8_staff.authoring.new import new_exercise
from ex8_staff.authoring.notebook import solved_notebook, student_notebook
from ex8_staff.exercise.folder import load
from ex8_staff.formats.submissions.files import File
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.formats.submissions.wrong_files import why_it_is_not_work
from ex8_staff.grading.answers import written_answers
from ex8_staff.paths import ROOT
from ex8_staff.reports.markdown import rendered
from tests.support import COST, ex8, serving, table, wait_until
from tests.visitors import Person, enrolled
from tests.web.browsing import signed_in
from tests.web.test_written import picture, widths_shown

QUESTIONS = """
exercise.question("q1", "The cost", 6, ["Shows the cost falling", "Labels both axes"])
exercise.question("q2", "The line", 4, ["Shows the points and the line", "Says how well it fits"])
"""
MODEL_PLOT = "plt.plot([9, 4, 1], label='the model plot')"
MODEL_PICTURE = picture(11)
MINE = "plt.plot([3, 2, 1])\nplt.xlabel('step')"


def shows(cell, *pictures):
    cell.outputs = [new_output("display_data", {"image/png": encoded}) for encoded in pictures]
    return cell


@pytest.fixture(scope="module")
def week3(tmp_path_factory):
    path = tmp_path_factory.mktemp("plots") / "week3"
    new_exercise(path)
    with (path / "exercise.py").open("a") as definition:
        definition.write(QUESTIONS)
    source = nbformat.read(path / "source.ipynb", 4)
    solution = f"plt.figure(figsize=(4, 3))\n### BEGIN SOLUTION\n{MODEL_PLOT}\n### END SOLUTION ###"
    place = [cell.id for cell in source.cells].index("grade-text")
    source.cells[place:place] = [
        new_markdown_cell("## Question q1: The cost\n\nPlot the cost against the step.", id="q1-text"),
        new_code_cell("from matplotlib import pyplot as plt\nplt.plot([1, 2]);", id="example"),
        shows(new_code_cell(solution, id="plot"), MODEL_PICTURE),
        new_markdown_cell("## Question q2: The line\n\nDraw it, and say how well it fits.", id="q2-text"),
        new_code_cell(
            "def draw():\n    ### BEGIN SOLUTION\n    plt.plot(line)\n    ### END SOLUTION\n    pass", id="q2"
        ),
        new_code_cell("draw()", id="draws"),
        new_markdown_cell("### BEGIN SOLUTION\nClosely.\n### END SOLUTION", id="words"),
    ]
    nbformat.write(source, path / "source.ipynb")
    return load(path)


@pytest.fixture
def book(week3):
    """The handout after Run All, in which only the example has drawn."""
    book = student_notebook(solved_notebook(week3, dict.fromkeys(week3.exercise.marked, 1)))
    shows(cell(book, "example"), picture(12))
    return book


def cell(book, name):
    return next(cell for cell in book.cells if cell.id == name)


def add_after(book, name, added):
    book.cells.insert(book.cells.index(cell(book, name)) + 1, added)


def plotted(book, *pictures):
    book = copy.deepcopy(book)
    shows(cell(book, "plot"), *pictures).source = MINE
    return book


def work_of(book, folder):
    return read_work({"a.ipynb": File(("a.ipynb",), json.dumps(book).encode)}, "week3", folder.written)


def answers(book, folder):
    return written_answers(work_of(book, folder), folder.written, folder.notebook.added_to)


def pictures_in(book, folder, question="q1"):
    kept = work_of(book, folder).pictures
    return [kept[name] for name in ADDRESS.findall(answers(book, folder)[question])]


def recompressed(encoded):
    Image.open(io.BytesIO(base64.b64decode(encoded))).save(file := io.BytesIO(), "PNG", compress_level=0, dpi=(9, 9))
    return base64.b64encode(file.getvalue()).decode()


def test_nbgrader_has_one_cell_to_mark_by_hand_for_each_question(week3, book):
    assert not list(disagreements(week3))
    labels = {cell.id: cell.metadata.nbgrader for cell in book.cells if "nbgrader" in cell.metadata}
    by_hand = {name: label.grade_id for name, label in labels.items() if label.grade and label.solution}
    assert by_hand == {"plot": "q1", "words": "q2"}
    assert len({label.grade_id for label in labels.values()}) == len(labels)


def test_the_stub_and_the_handouts_own_figure_are_blank(week3, book):
    shows(cell(book, "plot"), picture(13))
    shows(cell(book, "draws"), picture(14))
    cell(book, "plot").source = cell(book, "plot").source.replace(plot_answers.CODE_STUB, "\n")
    add_after(book, "plot", new_code_cell(""))
    work = work_of(book, week3)
    assert answers(book, week3) == {} and not work.pictures
    assert "is the handout" in why_it_is_not_work(work, "a.ipynb", week3)


def test_the_answer_is_the_students_picture_and_code_and_no_other_output(week3, book):
    book = plotted(book, picture(20))
    cell(book, "plot").outputs.append(new_output("stream", text="/home/student-01"))
    [answer] = answers(book, week3).values()
    assert MINE in answer and "student-01" not in answer and pictures_in(book, week3) == [picture(20)]


def test_with_outputs_cleared_the_marker_sees_the_code_and_is_told(week3, book):
    page = rendered(answers(plotted(book), week3)["q1"], {})
    assert '<span class="notice">No picture was saved' in page and "plt.xlabel" in page


def test_a_change_of_one_number_makes_a_cell_the_students(week3, book):
    cell(book, "example").source = cell(book, "example").source.replace("2", "3")
    assert pictures_in(book, week3) == [picture(12)]


def test_a_plot_in_an_added_cell_counts_without_ids_and_whatever_its_comments(week3, book):
    add_after(book, "plot", shows(new_code_cell(f"# Your marks\n{MINE}"), picture(20)))
    add_after(book, "plot", new_code_cell("# Question q2: The line"))
    for each in book.cells:
        del each["id"]
    assert pictures_in(book, week3) == [picture(20)] and list(answers(book, week3)) == ["q1"]


def test_the_questions_own_cell_counts_when_its_heading_is_gone(week3, book):
    book = plotted(book, picture(20))
    book.cells.remove(cell(book, "q1-text"))
    assert pictures_in(book, week3) == [picture(20)] and plot_answers.DRAWN_ELSEWHERE not in answers(book, week3)["q1"]


def test_a_plot_drawn_elsewhere_is_shown_only_for_a_question_that_has_none(week3, book):
    book = plotted(book, picture(20))
    book.cells.append(shows(new_code_cell("plt.plot(line)"), picture(21)))
    assert pictures_in(book, week3) == [picture(20)] and pictures_in(book, week3, "q2") == [picture(21)]
    assert answers(book, week3)["q2"].startswith(plot_answers.DRAWN_ELSEWHERE)


def test_a_given_cell_that_draws_after_the_students_code_is_shown_with_their_words(week3, book):
    cell(book, "q2").source = "def draw():\n    plt.plot(line)  # ```"
    shows(cell(book, "draws"), picture(20))
    cell(book, "words").source = "It fits **well**."
    page = rendered(answers(book, week3)["q2"], work_of(book, week3).pictures)
    for part in ("A cell of the handout drew", picture(20), "<strong>well</strong>", "# ```\n</code>"):
        assert part in page
    assert "smaller" not in page


def test_neither_other_figures_nor_long_code_crowd_the_plot_out(week3, book):
    book = plotted(book, picture(1000))
    cell(book, "plot").source += "\nx = 1" * 3000
    add_after(book, "setup", shows(new_code_cell("explore()"), *(picture(1000, seed) for seed in (1, 2, 3))))
    cell(book, "words").source = f"![](data:image/png;base64,{picture(5)})"
    assert pictures_in(book, week3) == [picture(1000)]


@pytest.mark.parametrize("outputs", [None, "text", [None], [{"data": 3}], [{"data": {"image/png": "é"}}]])
def test_damaged_outputs_lose_no_code(week3, book, outputs):
    book = plotted(book)
    cell(book, "plot").outputs = outputs
    assert "plt.xlabel" in rendered(answers(book, week3)["q1"], work_of(book, week3).pictures)


def test_an_svg_is_the_same_plot_when_it_is_drawn_again():
    def drawn(heights):
        figure = Figure()
        figure.subplots().plot(heights, "o-")
        figure.savefig(file := io.BytesIO(), format="svg")
        return base64.b64encode(file.getvalue()).decode()

    first, again = drawn([1, 2, 3]), drawn([1, 2, 3])
    assert first != again and id_of_plot(first) == id_of_plot(again) != id_of_plot(drawn([1, 2.1, 3]))


def test_the_self_check_says_whether_a_picture_was_found(week3, book, tmp_path):
    def told(book):
        nbformat.write(book, tmp_path / "week3.ipynb")
        return read_written_work(tmp_path / "week3.ipynb", week3.written, {"q1": 6, "q2": 4}).notes[0]

    cell(book, "words").source = "It fits."
    assert "q1 has 1 picture and q2 has NO picture with 2 words" in told(plotted(book, picture(20)))
    assert "q1 has NO picture (run its cell" in told(plotted(book))


def test_a_changed_plot_is_asked_about_and_the_same_in_other_bytes_is_not(week3, book, tmp_path, monkeypatch, sandbox):
    def status_after(encoded):
        nbformat.write(plotted(book, encoded), tmp_path / "student-01.ipynb")
        ex8("grade", tmp_path / "student-01.ipynb", "--course", course)
        return table(course / "grades.csv")["student-01"]["status"]

    course = tmp_path / "course"
    monkeypatch.chdir(week3.path)
    cell(book, "computeCost").source = COST
    assert status_after(picture(20)) == "review"
    ex8("override", "student-01", "q1=3", "q2=0", "--course", course)
    assert status_after(recompressed(picture(20))) == "graded"
    assert status_after(picture(20, seed=1)) == "review"


def test_from_the_handout_to_the_marker_by_kernel_and_by_upload(week3, tmp_path, monkeypatch, sandbox, browser):
    course = tmp_path / "course"
    monkeypatch.chdir(week3.path)
    ex8("release", "--out", tmp_path / "release")
    with zipfile.ZipFile(tmp_path / "release/week3.zip") as handout:
        for name in handout.namelist():
            assert b"model plot" not in handout.read(name) and MODEL_PICTURE.encode() not in handout.read(name)
    home = tmp_path / "release/week3"
    book = nbformat.read(home / "week3.ipynb", 4)
    book.cells = [each for each in book.cells if each.id not in ("part1", "part2")]
    cell(book, "plot").source = MINE
    cell(book, "computeCost").source = COST
    NotebookClient(book, resources={"metadata": {"path": home}}).execute()
    nbformat.write(book, home / "week3.ipynb")
    width = Image.open(io.BytesIO(base64.b64decode(cell(book, "plot").outputs[-1].data["image/png"]))).width

    ex8("add", "--course", course)
    tokens = enrolled(course, 2)
    with serving(course) as (url, _):
        monkeypatch.setenv("EX8_TOKEN", tokens[0])
        monkeypatch.setenv("EX8_ENDPOINT", url)
        NotebookClient(book, resources={"metadata": {"path": home}}).execute()
        said = " ".join(cell(book, "grade").outputs[0].data["text/plain"].split())
        assert said.startswith("Submitted as student-01") and "q1 has 1 picture" in said
        file = ("student-02.ipynb", Path(home, "week3.ipynb").read_bytes())
        Person(url, token=tokens[1]).fill("hand-in", files={"file": file}).raise_for_status()
        page = course / "answers.html"
        wait_until(lambda: page.exists() and page.read_text().count("<img") == 2)
        marker = signed_in(browser, url, Name="instructor", Password=(course / "instructor-password.txt").read_text())
        for student in ("student-01", "student-02"):
            marker.goto(f"{url}/mark?question=q1&student={student}")
            assert widths_shown(marker) == [width] and "plt.xlabel" in marker.inner_text(".answer")
            assert student not in marker.inner_text("body")


def test_a_class_to_write_under_a_questions_heading_is_no_plot(tmp_path):
    path = tmp_path / "network"
    shutil.copytree(ROOT / "examples/network", path)
    with (path / "exercise.py").open("a") as definition:
        definition.write('exercise.question("q1", "State", 2, ["Says what a network keeps"])')
    source = nbformat.read(path / "source.ipynb", 4)
    [place] = [place for place, cell in enumerate(source.cells) if cell.source.startswith("class Network")]
    question = "## Question q1: State\n\n### BEGIN SOLUTION\nIts parameters.\n### END SOLUTION"
    source.cells.insert(place, new_markdown_cell(question))
    nbformat.write(source, path / "source.ipynb")
    folder = load(path)
    assert folder.plot_cells == {} and not folder.written[0].plot_cells
    assert not list(disagreements(folder))
