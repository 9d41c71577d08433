"""No answer reaches a handout, by any route."""

import io
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from ex8_staff.authoring.new import new_exercise
from ex8_staff.authoring.withholding import problems_in_source
from tests.authoring.editing import change
from tests.support import ex8, serving
from tests.visitors import staff

SECRET = "c2VjcmV0YW5zd2Vy"
SHOWN = "c2hvd25waWN0dXJl"


@pytest.fixture
def week3(tmp_path, monkeypatch):
    new_exercise(tmp_path / "week3")
    monkeypatch.chdir(tmp_path / "week3")


def add(*cells, **metadata):
    notebook = nbformat.read("source.ipynb", 4)
    notebook.cells += cells
    notebook.metadata.update(metadata)
    nbformat.write(notebook, "source.ipynb")
    return len(notebook.cells)


def give(*names):
    change("exercise.py", 'regression")', f'regression", gives={list(names)})')


def cell_that_has_run():
    output = new_output("stream", text=SECRET)
    return new_code_cell("1", outputs=[output], metadata={"colab": {"output": SECRET}})


def contents(archive):
    with zipfile.ZipFile(archive) as files:
        return b"".join(files.read(name) for name in files.namelist()).decode("latin-1")


def test_no_route_lets_out_a_model_answers_picture_an_output_or_metadata(week3, tmp_path, sandbox):
    answer = new_markdown_cell(
        "![](attachment:the%20plot.png)\n### BEGIN SOLUTION\n![](attachment:answer.png)\n### END SOLUTION"
    )
    pictures = {"the plot.png": SHOWN, "answer.png": SECRET, "deleted.png": SECRET}
    answer.attachments = {name: {"image/png": picture} for name, picture in pictures.items()}
    add(new_markdown_cell("## Question q1"), answer, cell_that_has_run(), otter={"tests": SECRET})
    change("exercise.py", "computeCost.part(", 'exercise.question("q1", "Why", 4, ["Says why"])\ncomputeCost.part(')
    Path("extra/.ipynb_checkpoints").mkdir(parents=True)
    Path("extra/.ipynb_checkpoints/notes-checkpoint.txt").write_text(SECRET)
    nbformat.write(new_notebook(cells=[cell_that_has_run()], metadata={"widgets": SECRET}), "tour.ipynb")
    Path("extra/notes.txt").write_text("For students")
    give("tour.ipynb", "extra")

    ex8("build")
    ex8("release")
    released = (path for path in Path("release/nbgrader/release").rglob("*") if path.is_file())
    routes = {
        "build": Path("week3.ipynb").read_text() + Path("ex8_key.json").read_text(),
        "release": contents("release/week3.zip"),
        "nbgrader": "".join(path.read_text("latin-1") for path in released),
    }
    with serving(tmp_path / "course") as (url, _):
        routes["server"] = contents(io.BytesIO(staff(url, tmp_path / "course").open("handout.zip").content))
    for route, text in routes.items():
        assert SHOWN in text and SECRET not in text, route


@pytest.mark.parametrize(
    "cell",
    [
        new_markdown_cell("=== BEGIN MARK SCHEME ===\n2 for the answer\n=== END MARK SCHEME ==="),
        new_markdown_cell("### Begin mark scheme\n2 for the answer"),
        new_markdown_cell("### BEGIN HIDDEN TESTS\nanswer\n### END HIDDEN TESTS"),
        new_markdown_cell("**Solution:** the answer"),
        new_markdown_cell("The answer", metadata={"tags": ["otter_assign_solution_cell"]}),
        new_raw_cell("# BEGIN TESTS"),
        new_raw_cell("#  begin   solution"),
        new_raw_cell("# BEGIN SOLUTION"),
        new_raw_cell("# ASSIGNMENT CONFIG\nseed: 1"),
        new_code_cell("x = 42 # SOLUTION"),
        new_code_cell("x = 42 #SOLUTION NO PROMPT"),
        new_code_cell("x = 42  # solution"),
        new_code_cell("# HIDDEN\nassert x == 42"),
        new_code_cell("## Hidden Test ##\nassert x == 42"),
        new_code_cell("## Ignore ##\nx = 42"),
        new_code_cell("x = 42 # IGNORE"),
        new_code_cell("# BEGIN IGNORE\nx = 42\n# END IGNORE"),
        new_code_cell("seed = 42 # SEED"),
        new_code_cell('""" # BEGIN TEST CONFIG\nhidden: true\n""" # END TEST CONFIG'),
        new_code_cell("### HASHED AUTOTEST x"),
        new_code_cell("### BEGIN  SOLUTION\nx = 42\n### END  SOLUTION"),
        new_code_cell("x = 42\n### END SOLUTION"),
        new_code_cell("x = 42 ### BEGIN SOLUTION\n### END SOLUTION"),
        new_code_cell("x = 42", metadata={"nbgrader": {"solution": True}}),
    ],
    ids=lambda cell: cell.source[:25],
)
def test_what_nbgrader_or_otter_would_hide_is_named_by_its_cell(cell):
    [problem] = problems_in_source(new_notebook(cells=[new_code_cell("1"), cell]))
    assert problem.startswith("source.ipynb, cell 2 ")


@pytest.mark.parametrize(
    "cell",
    [
        new_markdown_cell("## Solution of the normal equations\nBegin question 2 once the end solution is stable."),
        new_code_cell("# HIDDEN LAYER\nh = f(x)  # hidden\nnp.random.seed(0)  # seed\n# ignore warnings"),
        new_code_cell("### BEGIN SOLUTION\nx = 42  # SOLUTION\n### END SOLUTION"),
    ],
)
def test_ordinary_words_and_what_is_inside_a_solution_are_no_markers(cell):
    assert not list(problems_in_source(new_notebook(cells=[cell])))


@pytest.mark.parametrize("command", ["build", "release", "gradescope"])
def test_a_marker_stops_the_command(week3, command):
    number = add(new_code_cell("x = 42 # SOLUTION"))
    assert f'cell {number} has "# SOLUTION"' in ex8(command, succeeds=False)
    assert not [*Path().rglob("week3.*"), *Path().glob("*.zip")]


@pytest.mark.parametrize(("name", "place"), [("tour.ipynb", "cell 1"), ("helpers.py", "line 1")])
def test_a_given_file_with_an_answer_is_refused(week3, name, place):
    code = "### BEGIN SOLUTION\nx = 42\n### END SOLUTION"
    Path(name).write_text(code if name.endswith(".py") else nbformat.writes(new_notebook(cells=[new_code_cell(code)])))
    give(name)
    assert f"{name}, {place} has" in ex8("build", succeeds=False)
