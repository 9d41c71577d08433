"""What an exercise may ask for besides a function of numbers, marked in the sandbox and in a real kernel."""

import re

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

from ex8.calling.using import results_of
from ex8.errors import Ex8Error
from ex8.judging.verdict import Example, Finding, Verdict
from ex8.parts import Task
from ex8.report import Report
from ex8.values.generic import Grid
from ex8_staff.authoring.checks import check
from ex8_staff.exercise.keys import key_text
from ex8_staff.formats.submissions.files import File
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.grading.marker import mark
from ex8_staff.grading.scheme import MarkScheme
from tests.exercises import SETUP, cells_in, solved, write_exercise
from tests.support import asked, causes, edited, failed, notebook

HEAD = """import numpy as np
import pandas as pd

from ex8_staff.exercise.definition import Exercise

exercise = Exercise("kinds", "Many kinds")
"""
DEFINITION = f"""{HEAD}

@exercise.function(returns="means")
def means(table):
    return table.groupby("city")["sold"].mean()


means.part(1, "Means", 1, any_order=True)


@means.cases
def tables(random):
    for rows in (4, 9):
        yield {{"table": pd.DataFrame({{"city": np.resize(["Oslo", "Lima"], rows), "sold": random.rand(rows)}})}}


class Centre:
    def fit(self, xs):
        if not xs:
            raise ValueError("nothing to fit")
        self.mean = sum(xs) / len(xs)
        return self

    def moved(self, xs):
        for x in xs:
            yield x - self.mean


@exercise.usage(Centre, returns="moved")
def fit_then_move(xs, ys):
    return list(Centre().fit(xs).moved(ys))


fit_then_move.part(2, "Moving", 1)


@fit_then_move.cases
def lists(random):
    for size in (2, 5):
        yield {{"xs": random.rand(size).tolist(), "ys": random.rand(3).tolist()}}


@fit_then_move.mistake("The sum is never divided.")
class Undivided(Centre):
    def fit(self, xs):
        self.mean = sum(xs)
        return self


@exercise.usage(Centre, returns="outcome")
def fit_nothing():
    try:
        Centre().fit([])
    except ValueError:
        return "ValueError"
    return "no error"


fit_nothing.part(3, "Refusing", 1)


@exercise.function(changes="weights")
def jitter(weights, rng, *, scale=1.0):
    for name in sorted(weights):
        weights[name] += scale * rng.normal(size=weights[name].shape)


jitter.part(4, "Jitter", 1)


@jitter.cases
def networks(random):
    for scale in (1.0, 0.1):
        weights = {{"W1": random.rand(2, 3), "W2": random.rand(3)}}
        yield {{"weights": weights, "rng": np.random.default_rng(random.randint(99)), "scale": scale}}


exercise.variable("choice", "Z").part(5, "A choice", 1)


@exercise.function(returns="root")
def root(x):
    return x**0.5


root.part(6, "Root", 1, tolerance=1e-3)
root.cases(lambda random: [{{"x": 2.0}}, {{"x": 50.0}}])


def slope(f, x):
    return (f(x + 1e-5) - f(x - 1e-5)) / 2e-5


def cube(x):
    return x**3


@exercise.usage(slope, returns="slopes")
def slopes_at(x):
    return {{"cube": slope(cube, x), "sin": slope(np.sin, x)}}


slopes_at.part(7, "Slope", 1)
slopes_at.cases(lambda random: [{{"x": 1.0}}, {{"x": random.rand()}}])


@exercise.function(returns="table")
def products(n):
    return np.outer(np.arange(n), np.arange(n))


products.part(8, "Products", 1)
products.cases(lambda random: [{{"n": 2}}, {{"n": 1000}}])
"""
CELLS = cells_in("""# %%
import numpy as np
# %%
def means(table):
    ### BEGIN SOLUTION
    return table.groupby("city", sort=False).sold.mean()
    ### END SOLUTION
# %%
class Centre:
    def fit(self, xs):
        ### BEGIN SOLUTION
        if len(xs) == 0:
            raise ValueError
        self.middle = np.mean(xs)
        ### END SOLUTION
        return self

    def moved(self, xs):
        ### BEGIN SOLUTION
        return (x - self.middle for x in xs)
        ### END SOLUTION
        pass
# %%
def jitter(weights, rng, *, scale=1.0):
    ### BEGIN SOLUTION
    for name in ("W1", "W2"):
        weights[name] = weights[name] + scale * rng.normal(size=weights[name].shape)
    ### END SOLUTION
    pass
# %%
choice = None
### BEGIN SOLUTION
choice = "Z"
### END SOLUTION
# %%
def root(x):
    guess = 1.0
    ### BEGIN SOLUTION
    while abs(guess * guess - x) > 1e-4 * x:
        guess = (guess + x / guess) / 2
    ### END SOLUTION
    return guess
# %%
def slope(f, x):
    result = 0
    ### BEGIN SOLUTION
    result = (f(x + 1e-6) - f(x - 1e-6)) / 2e-6
    ### END SOLUTION
    return result
# %%
def products(n):
    table = None
    ### BEGIN SOLUTION
    table = np.arange(n)[:, None] * np.arange(n)
    ### END SOLUTION
    return table
""")
RIGHT = "\n# %%\n".join(map(solved, CELLS))
STUBS = [re.sub(r"(?s)### BEGIN.*?END SOLUTION", "# YOUR CODE HERE", cell) for cell in CELLS]
WRONG = [
    (1, ".sold.mean()", ".sold.mean().set_axis(['Lima', 'Oslo'])", "in row 'Lima'"),
    (1, ".sold.mean()", ".sold.mean().values", "`means` is an array of shape (2,), not a Series"),
    (1, "    return table.g", "    table['x'] = 1\n    return table.g", "changes the caller's table"),
    (2, "np.mean(xs)", "np.sum(xs)", "The sum is never divided"),
    (2, "        return self\n", "", "AttributeError"),
    (3, "raise ValueError", "return self", "`outcome` is 'no error', not 'ValueError'"),
    (4, "    for name in", "    weights = dict(weights)\n    for name in", "leaves `weights` as it was"),
    (4, '("W1", "W2")', '("W1",)', "`weights['W2']` has"),
    (5, '"Z"', '"Y"', "`choice` does not have the right value"),
    (6, "1e-4 * x", "0.1 * x", "`root` is 1.416667, not 1.414214"),
    (7, "/ 2e-6", "/ 1e-6", "`slopes['cube']` is 2 times"),
    (8, "    return table\n", "    table[777:778, 555:556] += 1\n    return table\n", "has 431236 at [777, 555]"),
    (8, "    return table\n", "    return np.ones((5000, 5000), bool)\n", "(5000, 5000)"),
]


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    return write_exercise(tmp_path_factory.mktemp("kinds"), DEFINITION, CELLS)


@pytest.fixture(scope="module")
def marked(kinds, sandbox):
    def marked(cells, parts=range(1, 9)):
        work = read_work({"a.ipynb": File(("a.ipynb",), notebook(cells).encode)}, "kinds")
        return mark(work, MarkScheme(kinds, dict.fromkeys(parts, 1), 10, "seed"), sandbox)

    return marked


def answer(*changes):
    return edited(RIGHT + "\n", *changes).split("# %%\n")


def test_the_exercise_builds_and_its_key_holds_no_solution(kinds):
    check(kinds)
    text = key_text(kinds)
    assert "Centre().fit(xs)" in text
    assert not [code for code in ("groupby", "self.mean", "1e-05") if code in text]


def test_right_answers_pass_and_stubs_are_not_attempted(marked):
    assert not failed(marked(answer()).verdicts)
    assert {verdict.status for verdict in marked(STUBS).verdicts} == {"not attempted"}


@pytest.mark.parametrize(("part", "old", "new", "told"), WRONG, ids=[told for *_, told in WRONG])
def test_a_wrong_answer_is_graded_and_told_why(marked, part, old, new, told):
    result = marked(answer(old, new), [part])
    assert [verdict.status for verdict in result.verdicts] == ["wrong"]
    assert told in " ".join(causes(result.verdicts))
    assert not result.doubts


def test_two_findings_on_one_case_show_it_once():
    example = Example("f(1)", [Grid("the_input", [["1"]])], [], [])
    findings = [Finding("values", f"{name} is wrong.", example=example) for name in ("P", "cache")]
    report = Report([Verdict(1, "wrong", 1, findings)])
    for shown in (report.text(), report.html()):
        assert (shown.count("is wrong."), shown.count("the_input")) == (2, 1)


def test_a_variable_counts_as_it_ends_or_was_registered_and_never_for_trying_every_value(marked):
    assert failed(marked([f'choice = "{letter}"' for letter in "XZY"], [5]).verdicts)
    assert not failed(marked([SETUP, 'choice = "Z"', "grader[5] = choice", "choice = 3"], [5]).verdicts)
    assert not failed(marked([SETUP, 'choice = "Y"', "grader[5] = choice", 'choice = "Z"'], [5]).verdicts)


def test_a_variable_may_come_from_a_cell_that_is_guarded(marked):
    assert not failed(marked([SETUP, *answer('choice = "Z"', 'if grader.passes(1):\n    choice = "Z"')], [5]).verdicts)


def test_the_feedback_on_a_variable_does_not_give_its_value_away(marked):
    report = Report(marked(['choice = "Y"'], [5]).verdicts)
    assert "Z" not in report.text()


def test_a_variable_that_needs_a_file_which_is_not_here_goes_to_review(marked):
    parts, question = asked(marked(["choice = None", "choice = open('mine.txt').read()"], [5]))
    assert parts == [5] and "FileNotFoundError" in question


def test_a_right_class_under_another_name_goes_to_review(marked):
    parts, question = asked(marked(answer("class Centre", "class Center"), [2]))
    assert parts == [2] and "Center" in question


def test_a_kernel_gives_the_same_marks_and_shows_a_table_and_a_usage(kinds):
    (kinds.path / "ex8_key.json").write_text(key_text(kinds))
    (kinds.path / "grader_config.json").write_text("{}")
    wrong = answer(*WRONG[0][1:3], *WRONG[5][1:3])
    cells = [SETUP, *wrong, "grader[5] = choice", "choice = 3", "grader.grade()", "print(grader.scores)"]
    session = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(session, resources={"metadata": {"path": kinds.path}}).execute()
    [report], [scores] = session.cells[-2].outputs, session.cells[-1].outputs
    assert eval(scores.text) == dict.fromkeys(range(1, 9), 1) | {1: 0, 3: 0}
    assert re.search(r"Oslo +0\.\d+\*", report.data["text/plain"])
    assert "Centre().fit([])" in report.data["text/html"]


def test_a_tolerance_on_a_right_result_of_0_is_refused_until_it_has_an_amount(tmp_path):
    definition = HEAD + returning("x * 1e-11").replace('"F", 1', '"F", 1, tolerance=1e-3')
    cells = ["def f(x):\n    ### BEGIN SOLUTION\n    return 1e-5\n    ### END SOLUTION"]
    with pytest.raises(Ex8Error, match="within=0.001"):
        check(write_exercise(tmp_path, definition, cells))
    check(write_exercise(tmp_path, definition.replace("tolerance", "within"), cells))


def test_a_series_may_hold_several_results():
    task = Task("f", (), ("low", "high"))
    assert results_of(lambda: pd.Series([1.0, 2.0]), task, {}) == [1, 2]


ONE_CASE = 'f.part(1, "F", 1)\nf.cases(lambda random: [{"x": 1}])'
CLASS = "class A:\n    pass\nclass B:\n    pass\n"


def returning(result):
    return f'@exercise.function(returns="y")\ndef f(x):\n    return {result}\n{ONE_CASE}'


UNBUILDABLE = [
    (returning("iter([x])"), "line 7", "`y` is or holds a list_iterator"),
    (returning("{'f': len}"), "line 7", "return plain values from a usage"),
    (returning("np.zeros(10**6).tolist() * 6"), "line 7", "too large"),
    (returning("x / 0"), "line 9", "ZeroDivisionError"),
    (returning("x").replace('"x": 1', '"x": np.sin'), "line 7", "`x` is or holds a ufunc"),
    (returning("x").replace('{"x": 1}', "1"), "line 7", "a dict of arguments"),
    (returning("x").replace('"y"', '["a", "b"]'), "line 7", "one int, but `returns` names a and b"),
    (returning("x").replace("f(x)", "f(*x)"), "line 7", "mark it through an @exercise.usage"),
    (returning("x").replace('returns="y"', 'changes="z"'), "line 7", "has no argument z"),
    (returning("x").replace('"F", 1', '"F", 1, tolerance=5'), "line 10", "a tolerance is a share"),
    ('@exercise.function(returns="y")\nclass A:\n    pass', "line 7", "@exercise.usage(A, …)"),
    (f'{CLASS}@exercise.usage(A, "y")\ndef f(x):\n    return x\n{ONE_CASE}', "line 11", "never uses their A"),
    (f'{CLASS}@exercise.usage(A, "y")\ndef f(x):\n    return A()\n{ONE_CASE}', "line 11", "`y` is or holds an A"),
    (
        f'{CLASS}@exercise.usage(A, "y")\ndef f(x):\n    return A, B\n{ONE_CASE}\n'
        '@exercise.usage(B, "y")\ndef g():\n    return B\ng.part(2, "G", 1)',
        "line 11",
        "cannot call the solution B",
    ),
]  # fmt: skip


@pytest.mark.parametrize(("code", "place", "told"), UNBUILDABLE, ids=[told for *_, told in UNBUILDABLE])
def test_what_cannot_be_built_gets_a_sentence_and_its_place(tmp_path, code, place, told):
    with pytest.raises(Ex8Error) as refusal:
        write_exercise(tmp_path, HEAD + code, []).exercise.draw("seed")
    assert f"exercise.py, {place})" in str(refusal.value)
    assert told in str(refusal.value)
    assert "\n" not in str(refusal.value)
