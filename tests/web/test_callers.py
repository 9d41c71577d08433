"""A slip in one function that sinks the functions which call it."""

import re
import shutil

import pytest

from tests.exercises import write_exercise
from tests.servers import serving_without_grading
from tests.support import edited, ex8, save
from tests.web.browsing import press
from tests.web.test_mistakes import Served

pytestmark = pytest.mark.usefixtures("sandbox")
DEFINITION = """
import numpy as np
from ex8_staff.exercise.definition import Exercise

exercise = Exercise("logistic", "Logistic regression")

@exercise.function(returns="g")
def sigmoid(z):
    return 1 / (1 + np.exp(-z))

@exercise.function(returns="J")
def cost(z, y):
    return np.mean((sigmoid(z) - y) ** 2)

@exercise.function(returns="p")
def predict(z):
    return (sigmoid(z) >= 0.5).astype(int)

sigmoid.part(1, "Sigmoid", 10)
cost.part(2, "Cost", 20)
predict.part(3, "Prediction", 40)

@sigmoid.cases
def inputs(random):
    for size in (2, 5, 9):
        yield {"z": random.randn(size)}

@cost.cases
def problems(random):
    for size in (2, 5, 9):
        yield {"z": random.randn(size), "y": random.rand(size)}

@predict.cases
def examples(random):
    for size in (2, 5, 9):
        yield {"z": np.append(random.randn(size), [-3, -0.1, 0, 3])}
"""
NUMPY = "import numpy as np"
SIGMOID = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
COST = "def cost(z, y):\n    return np.mean((sigmoid(z) - y) ** 2)"
PREDICT = "def predict(z):\n    return (sigmoid(z) >= 0.5).astype(int)"
DOUBLED = edited(SIGMOID, "1 / (", "2 / (")
ZEROS = edited(SIGMOID, "1 / (", "0 / (")
OTHER_COST = "def cost(z, y):\n    errors = y - sigmoid(z)\n    return errors @ errors / len(y)"
WORK = {
    "student-01": [DOUBLED, COST, PREDICT],
    "student-02": [DOUBLED, OTHER_COST, PREDICT],
    "student-03": [DOUBLED, edited(COST, "mean", "sum"), PREDICT],
    "student-04": [DOUBLED, COST, edited(PREDICT, ">=", ">")],  # its own slip changes no result, with that sigmoid
    "student-05": [SIGMOID, edited(COST, "sigmoid(z)", "2 * sigmoid(z)"), PREDICT],  # the results of student-01's
    "student-06": [ZEROS, COST, PREDICT],
    "student-07": [ZEROS, edited(COST, "- y", "+ y"), PREDICT],  # the results of student-06's
}
ONE = "student-01"


@pytest.fixture(scope="module")
def graded_class(tmp_path_factory):
    top = tmp_path_factory.mktemp("callers")
    solved = [
        re.sub("(    return .*)", r"    ### BEGIN SOLUTION\n\1\n    ### END SOLUTION", cell)
        for cell in (SIGMOID, COST, PREDICT)
    ]
    write_exercise(top / "logistic", DEFINITION, [NUMPY, *solved])
    for student, cells in WORK.items():
        save(top / "class" / f"{student}.ipynb", [NUMPY, *cells])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(top / "logistic")
        ex8("build")
        ex8("grade", top / "class", "--course", top / "course")
    return top / "course"


@pytest.fixture
def served(graded_class, tmp_path):
    folder = shutil.copytree(graded_class, tmp_path / "course")
    with serving_without_grading(folder) as url:
        yield Served(folder, url)


def mark_the_slip(served):
    fields = {"points-1": 5, "caller": [served.mistake(ONE, 2), served.mistake(ONE, 3)]}
    fields |= {f"points-{served.mistake(ONE, 2)}-2": 20, f"points-{served.mistake(ONE, 3)}-3": 40}
    served.instructor.fill("mistake", mistake=served.mistake(ONE, 1), reason="Doubled.", **fields).raise_for_status()


def test_a_caller_with_a_slip_of_its_own_gets_none_of_the_points_for_one_that_has_none(served):
    for part, points in [(2, 20), (3, 40)]:
        mistake = served.mistake(ONE, part)
        ex8("override", "--mistake", mistake, f"{part}={points}", "--reason", "Right.", "--course", served.folder)
    ex8("override", "--mistake", served.mistake("student-06", 2), "2=20", "--reason", "So.", "--course", served.folder)
    assert served.totals() == [60, 60, 40, 20, 50, 20, 0]


def test_the_slip_is_listed_once_and_marked_in_one_form_and_one_action(served, browser):
    page = served.in_browser(browser, "mistakes")
    assert page.locator("#mistakes td:first-child").all_inner_texts() == ["4", "2", "1"]
    press(page, "n")
    page.get_by_label("Part 1").fill("5")
    page.get_by_label("Comment").fill("Doubled.")
    page.get_by_label("Part 2").first.fill("20")
    page.get_by_label("Part 3").first.fill("40")
    press(page, "Enter")
    press(page, "a")
    assert served.totals()[:5] == [65, 65, 45, 25, 50]
    assert "Parts 1, 2 and 3: this mistake earns 65 of 70. Doubled." in served.instructor.open("grades.csv").text
    assert "0 of 3 mistakes marked" in served.instructor.open("mistakes").text  # two callers have no points yet
    assert len(served.actions()) == 1

    page.get_by_label("Part 2").first.fill("")
    press(page, "Enter")
    press(page, "a")
    assert served.totals()[:5] == [45, 45, 45, 5, 50]


def test_one_undo_takes_back_the_callers_points_too(served):
    before = served.totals()
    mark_the_slip(served)
    ex8("undo", "--course", served.folder)
    assert served.totals() == before


def test_whoever_is_taken_out_of_the_slip_is_out_of_its_callers_too(served):
    mark_the_slip(served)
    served.instructor.fill("mistake-member", mistake=served.mistake(ONE, 1), student=ONE, action="out")
    served.instructor.fill("mistake-member", mistake=served.mistake(ONE, 2), student="student-02", action="out")
    assert served.totals()[:2] == [0, 45]
    refusal = served.instructor.fill("mistake-member", mistake=served.mistake(ONE, 2), student=ONE, action="back")
    assert f"Put them back into mistake {served.mistake(ONE, 1)}" in refusal.text
    served.instructor.fill("mistake-member", mistake=served.mistake(ONE, 1), student=ONE, action="back")
    assert served.totals()[:2] == [65, 45]


def test_a_callers_id_opens_the_slips_page_and_is_in_the_report(served):
    caller = served.mistake(ONE, 2)
    assert f"<h1>Mistake {served.mistake(ONE, 1)}</h1>" in served.instructor.open(f"mistake?id={caller}").text
    assert caller in served.instructor.open("report").text
