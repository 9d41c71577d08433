"""The release, in real kernels and under stock nbgrader."""

import json
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

from ex8.judging.keyfile import hidden_key_file
from ex8.validate import validate_notebook
from ex8_staff.authoring.notebook import source_notebook
from tests.support import COFI, EIGHTY, FOLDER, GAUSSIAN, NO_PENALTY, RIGHT, THRESHOLD, ex8, save, serving, table

RESTORES_ITS_ARGUMENT = """def estimateGaussian(X):
    before = X.copy()
    X -= X.mean(0)
    sigma2 = (X ** 2).mean(0)
    X[:] = before
    return list(X.mean(0)), list(sigma2)"""
DIVIDES_BY_THE_FLAGGED = """def selectThreshold(yval, pval):
    best = 0, 0
    for epsilon in np.linspace(1.01 * min(pval), max(pval), 1000):
        labels = [int(y) for y, p in zip(yval, pval) if p < epsilon]
        prec, rec = sum(labels) / len(labels), sum(labels) / int(sum(yval))
        best = max(best, (2 * prec * rec / (prec + rec or 1), -epsilon))
    return -best[1], best[0]"""
TRIES_EVERY_CUT = """def selectThreshold(yval, pval):
    values = np.unique(pval)
    cuts = (values[1:] + values[:-1]) / 2
    scores = [2 * yval[pval < cut].sum() / (yval.sum() + np.sum(pval < cut)) for cut in cuts]
    return cuts[np.argmax(scores)], max(scores)"""
NEEDS_A_GAP = """def detect(Xtrain, Xval, yval, Xtest):
    val, test = ((((X - Xtrain.mean(0)) / Xtrain.std(0)) ** 2).sum(1) for X in (Xval, Xtest))
    return list(test > val[yval == 0].max())"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    out = tmp_path_factory.mktemp("release") / "with spaces é"
    ex8("release", "--out", out)
    return out


@pytest.fixture
def handout(release, tmp_path):
    zipfile.ZipFile(release / "ex8.zip").extractall(tmp_path)
    return tmp_path / "ex8"


def filled_in(release, *functions):
    notebook = nbformat.read(release / "ex8/ex8.ipynb", 4)
    for cell in notebook.cells:
        cell.source = next((code for code in functions if code.startswith(f"def {cell.id}(")), cell.source)
    return notebook


def run(notebook, folder, **options):
    """What each cell printed. Nothing may reach stderr."""
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}, **options).execute()
    outputs = {cell.id: cell.outputs for cell in notebook.cells if cell.cell_type == "code"}
    assert not [output for found in outputs.values() for output in found if output.get("name") == "stderr"]
    return {
        name: "".join(o.get("text") or o.get("evalue") or o["data"]["text/plain"] for o in found)
        for name, found in outputs.items()
    }


def about_servers(notebook):
    ids = [cell.id for cell in notebook.cells]
    cells = notebook.cells
    notebook.cells = cells[: ids.index("ratings")] + cells[ids.index("further") : ids.index("test")]
    return notebook


def raters(printed):
    return [int(line.split()[1]) for line in printed.splitlines()[1:11]]


def test_the_handout_holds_no_solution_hidden_test_or_classic_file(release):
    solution_lines = re.findall(
        r"BEGIN SOLUTION\n(.*?)\n *### END", "".join(c.source for c in source_notebook(FOLDER).cells), re.DOTALL
    )
    secrets = [line.strip() for block in solution_lines for line in block.splitlines() if len(line.strip()) > 20]
    with zipfile.ZipFile(release / "ex8.zip") as archive:
        files = {name: archive.read(name).decode("latin-1") for name in archive.namelist()}
    files |= {str(path): path.read_text("latin-1") for path in (release / "nbgrader/release").rglob("*.ipynb")}
    assert len(secrets) > 8
    for name, content in files.items():
        assert not any(secret in content for secret in [*secrets, "HIDDEN TESTS", "hidden=True"]), name
        assert not re.search(r"ex8_staff/|exercise\.py|source\.ipynb|mistakes/", name)
        assert not re.search(r"Data/\w+\.(mat|txt)", name)


def test_the_solved_notebook_teaches_every_lesson_on_the_practice_data_in_colabs_layout(release, tmp_path):
    shutil.copy(release / "ex8.zip", tmp_path)
    notebook = filled_in(
        release, GAUSSIAN, RIGHT["threshold-vectorised"].replace("prec + rec", "prec + rec or 1"), COFI
    )
    again = [
        nbformat.v4.new_code_cell(c.source, id=f"again-{c.id}") for c in notebook.cells[::-1] if c.cell_type == "code"
    ]
    notebook.cells += again
    printed = run(notebook, tmp_path)
    assert "practice data" in printed["data"] and "100 / 100" in printed["grade"]
    pairs = re.findall(r"(\S+) +\(you should see (\S+)\)", "".join(printed.values()))
    assert len(pairs) == 26 and all(got == expected for got, expected in pairs)
    independent, full = map(float, re.findall(r"F1 = ([\d.]+)", printed["covariance"]))
    assert float(re.search(r"F1, 11 features: +(\S+)", printed["eleven"])[1]) < independent < full
    means, offsets, ours = map(float, re.findall(r"RMSE ([\d.]+)", printed["test"]))
    assert ours < offsets < means
    assert min(raters(printed["recommend"])) >= 20 and sorted(raters(printed["tail"]))[5] <= 3
    pictures = [o for cell in notebook.cells for o in cell.get("outputs", []) if "image/png" in o.get("data", {})]
    assert pictures and all(re.match('<img alt="[^"]{30}', picture.data["text/html"]) for picture in pictures)
    assert printed["next"].startswith("Next: Part 7")
    assert "is 5." in printed["lambda"] and all("Skipped" in printed[name] for name in ("wide", "rankings", "huge"))
    for name in ("threshold", "eleven", "corner", "recommend", "test"):
        assert printed[f"again-{name}"] == printed[name]


def test_the_solved_notebook_shows_the_known_figures_on_the_classic_data(release, handout, classic):
    subprocess.run([sys.executable, "-m", "ex8", "data", "--from", classic], cwd=handout, check=True)
    notebook = nbformat.read(release / "nbgrader/source/ex8/ex8.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("print(np.flatnonzero(my_stars).tolist())", id="viewer"))
    printed = run(notebook, handout)
    assert re.findall(r"(\S+) +\(you should see", "".join(printed.values())) == [
        *("8.9999e-05", "0.875", "6", "1.3786e-18", "0.615385", "117", "3.878319", "22.2246", "31.3441"),
        *("0.615385", "117", "0.75", "8"),
    ]
    assert json.loads(printed["viewer"]) == [0, 6, 11, 53, 63, 65, 68, 97, 182, 225, 354]
    assert float(re.findall(r"RMSE ([\d.]+)", printed["test"])[-1]) <= 0.925
    assert min(raters(printed["recommend"])) >= 20 and "is 15." in printed["lambda"]
    popular, stars, likes = map(float, re.findall(r"recall@10 ([\d.]+)", printed["rankings"]))
    assert stars < popular < likes and float(printed["ensemble"].split()[-1]) <= 0.910


def test_stock_nbgrader_marks_the_handout_and_takes_our_marks(release, tmp_path, sandbox):
    course = shutil.copytree(release / "nbgrader", tmp_path / "nbgrader")
    answers = {
        "warns": [GAUSSIAN, RIGHT["threshold-vectorised"], COFI],
        "blank": [],
        "no-penalty": [GAUSSIAN, THRESHOLD, NO_PENALTY],
    }
    for student, functions in answers.items():
        (course / "submitted" / student / "ex8").mkdir(parents=True)
        notebook = filled_in(release, *functions)
        notebook.cells += [nbformat.from_dict(cell | {"id": "copy"}) for cell in notebook.cells if cell.id == "part1"]
        nbformat.write(notebook, course / "submitted" / student / "ex8/ex8.ipynb")

    def nbgrader_totals(*first):
        for command in (*first, ["export"]):
            subprocess.run([sys.executable, "-m", "nbgrader", *command], cwd=course, check=True, capture_output=True)
        (course / "grades.csv").write_text((course / "grades.csv").read_text().replace("student_id", "student"))
        return {student: float(row["score"]) for student, row in table(course / "grades.csv").items()}

    expected = {"warns": 100, "blank": 0, "no-penalty": 80}
    assert nbgrader_totals(["autograde", "ex8"], ["generate_feedback", "ex8"]) == expected
    hidden_key = (course / hidden_key_file("ex8")).read_text()
    in_the_handout = (release / "ex8/ex8_key.json").read_text()
    hidden_arrays = [text for text in re.findall(r'"bytes":"([\w+/]{40})', hidden_key) if text not in in_the_handout]
    shown = [path for folder in ("feedback", "release") for path in (course / folder).rglob("*") if path.is_file()]
    page = (course / "feedback/no-penalty/ex8/ex8.html").read_text(encoding="utf-8")
    assert "BEGIN HIDDEN TESTS" in page and not re.search(
        r"^[\w+/]{76}\n[\w+/]{76}$", page.split("<body")[1], re.MULTILINE
    )
    assert hidden_arrays
    assert not any(text.encode() in path.read_bytes() for path in shown for text in hidden_arrays)

    save(course / "submitted/retyped/ex8/answer.ipynb", EIGHTY)
    (course / "submitted/empty").mkdir()
    ours = tmp_path / "course"
    ex8("grade", course, "--course", ours)
    assert {s: row["total"] for s, row in table(ours / "grades.csv").items()} == {
        s: str(n) for s, n in expected.items()
    } | {"retyped": "80", "empty": ""}
    ex8("override", "blank", "1=7.5", "--reason", "Shown on paper", "--course", ours)
    assert "empty handed in no file that could be read" in ex8("export", course, "--to", "nbgrader", "--course", ours)
    assert nbgrader_totals() == expected | {"retyped": 80, "blank": 7.5}


def test_the_blank_notebook_says_what_to_finish(release, handout):
    printed = run(filled_in(release), handout, allow_errors=True)
    assert "Run All stops here" in printed["part1"] and "YOUR CODE HERE in estimateGaussian" in printed["part1"]
    assert "0 / 100" in printed["grade"] and "Run All" not in printed["part7"]
    for name, function in (("fit", "estimateGaussian"), ("corner", "cofiCostFunc"), ("training", "cofiCostFunc")):
        assert f"Finish {function}" in printed[name]
    assert not [name for name, text in printed.items() if "is not defined" in text]
    assert printed["part1"].startswith("Next: Part 1") and printed["next"].startswith("Next: Part 1")


def test_your_marks_needs_no_other_cell_than_the_first(release, handout):
    notebook = filled_in(release, GAUSSIAN)
    notebook.cells = [cell for cell in notebook.cells if cell.id in ("setup", "estimateGaussian", "grade")]
    printed = run(notebook, handout)["grade"]
    assert "15 / 100" in printed and "defines cofiCostFunc has not been run" in printed


def test_no_passing_function_crashes_a_later_cell(release, handout):
    notebook = filled_in(release, RESTORES_ITS_ARGUMENT, DIVIDES_BY_THE_FLAGGED, COFI, NEEDS_A_GAP)
    printed = run(about_servers(notebook), handout)
    assert "your detector flags" in printed["wide"] and "Full covariance" in printed["covariance"]


def test_a_finer_search_is_not_told_that_it_is_wrong_and_has_the_same_to_explain(release, handout):
    printed = run(about_servers(filled_in(release, GAUSSIAN, TRIES_EVERY_CUT)), handout)
    assert "you should see" not in printed["eleven"]
    pairs = re.findall(r"(\S+) +\(you should see (\S+)\)", printed["logs"])
    assert len(pairs) == 4 and all(got == expected for got, expected in pairs)


def test_validate_runs_the_copy_that_is_open_whatever_its_kernel_and_duplicates(release, handout):
    notebook = filled_in(release, GAUSSIAN, THRESHOLD, NO_PENALTY)
    notebook.cells = [cell for cell in notebook.cells if "nbgrader" in cell.metadata]
    notebook.cells += [nbformat.from_dict(cell | {"id": "copy"}) for cell in notebook.cells if cell.id == "part1"]
    notebook.cells.append(nbformat.v4.new_code_cell("grader.validate()", id="validate"))
    notebook.metadata.kernelspec.name = "conda-base-py"
    nbformat.write(notebook, handout / "mine.ipynb")
    (handout / "ex8.ipynb").touch()
    printed = run(notebook, handout, allow_errors=True, kernel_name="python3")["validate"]
    assert "saved mine.ipynb" in printed and re.findall(r"Part (\d)", printed) == ["5", "6"]
    assert notebook.cells[-1].outputs[0].output_type == "error"
    with pytest.raises(Exception, match="lost its nbgrader label"):
        validate_notebook(save(handout / "retyped.ipynb"), [1], 60)


def test_a_real_kernel_asks_once_submits_and_shows_no_token(release, handout, tmp_path):
    (tmp_path / "roster.csv").write_text("student\nstudent-01\n")
    ex8("roster", tmp_path / "roster.csv", "--course", course := tmp_path / "course")
    token = table(course / "tokens.csv")["student-01"]["token"]
    cells = [
        c.source
        for c in filled_in(release, GAUSSIAN, THRESHOLD, COFI).cells
        if c.id == "grade" or "nbgrader" in c.metadata
    ]
    prompts, messages = [], []
    with serving(course) as (url, _):
        config = json.loads((handout / "grader_config.json").read_text())
        (handout / "grader_config.json").write_text(json.dumps(config | {"endpoint": url}))
        manager, client = start_new_kernel(cwd=handout)

        def type_token(request):
            prompts.append(request["content"]["password"])
            client.input(token)

        try:
            for code, keyboard in [
                *((cell, True) for cell in cells),
                ("utils.Grader()[1] = print; grader.grade()", True),
                ("grader.grade()", False),
            ]:
                client.execute_interactive(
                    code, allow_stdin=keyboard, stdin_hook=type_token, output_hook=messages.append, timeout=60
                )
        finally:
            manager.shutdown_kernel(now=True)
    said = str([message["content"] for message in messages])
    assert prompts == [True]
    assert re.findall(r"'text/plain': .(Submitted as student-01|NOT submitted: nobody)", said) == [
        *["Submitted as student-01"] * 2,
        "NOT submitted: nobody",
    ]
    assert token not in said and not any(
        token.encode() in path.read_bytes() for path in handout.rglob("*") if path.is_file()
    )
    ex8("export", "--to", "csv", "--course", course)
    assert table(course / "grades.csv")["student-01"]["total"] == "100"


def test_releasing_again_never_destroys_work(release, tmp_path):
    out = shutil.copytree(release, tmp_path / "out")
    work = save(out / "nbgrader/submitted/student-01/ex8/ex8.ipynb")
    assert "may be someone's work" in ex8("release", "--out", out, succeeds=False) and work.exists()
    assert "plain HTTP" in ex8("release", "--out", tmp_path / "new", "--endpoint", "http://example.edu", succeeds=False)
