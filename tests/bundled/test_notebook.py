"""The notebook's shape, what a student sees in it, and work that was done on the earlier one."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from ex8_staff.authoring.notebook import solved_notebook
from ex8_staff.formats.submissions.files import File
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.formats.submissions.wrong_files import why_it_is_not_work
from ex8_staff.paths import ROOT
from tests.support import FOLDER, GAUSSIAN, POINTS, SOLVED, failed, handout, mark_files, starting_with

EARLIER = ROOT / "tests/stored/handout-2.0.0.json"


def ids_with(points):
    worth = dict.fromkeys(FOLDER.exercise.marked, 0) | POINTS | points
    return [cell.id for cell in solved_notebook(FOLDER, worth).cells]


def test_parts_1_to_6_lead_straight_to_the_students_films_and_the_hand_in():
    ids = ids_with({})
    path = ids[: ids.index("further")]
    landmarks = [name for name in path if re.fullmatch(r"part\d+|q\d|recommend|grade", name)]
    assert landmarks == ["part1", "part2", "part3", "part4", "part5", "part6", "recommend", "grade"]
    assert len(path) <= 47 and "earlier-text" not in ids


@pytest.mark.parametrize("part", [7, 10, "q1"])
def test_the_hand_in_comes_last_if_anything_further_has_points(part):
    ids = ids_with({part: 5})
    assert ids.count("grade") == 1 and ids.index("grade") > ids.index("part10")


def test_every_link_has_its_heading():
    text = "\n".join(cell.source for cell in handout().cells if cell.cell_type == "markdown")
    headings = {heading.replace(" ", "-") for heading in re.findall(r"^#+ (.*)", text, re.MULTILINE)}
    links = set(re.findall(r"\]\(#(.*?)\)", text))
    assert len(links) > 12 and links <= headings


def test_the_earlier_handout_is_still_known_to_be_blank():
    work = read_work({"ex8.ipynb": File(("ex8.ipynb",), EARLIER.read_bytes)}, "ex8")
    assert "is the handout" in why_it_is_not_work(work, "ex8.ipynb", FOLDER)


@pytest.mark.parametrize("written", [{}, {"q1": "Logs."}, {"q1": "Logs.", "q2": "Luck."}])
def test_work_on_the_earlier_handout_keeps_its_marks_and_its_answers(written, sandbox):
    notebook = nbformat.read(EARLIER, 4)
    for cell in notebook.cells:
        solved = next((code for code in SOLVED if code.startswith(f"def {cell.id}(")), cell.source)
        cell.source = written.get(cell.id, solved)
    result = mark_files({"ex8.ipynb": nbformat.writes(notebook)}, sandbox)
    assert not failed(result.verdicts) and result.answers == written


def last_output(folder, *cells):
    """What the last of these cells shows, in a real kernel."""
    sources = ["import numpy as np, utils; grader = utils.Grader()", *cells]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    (folder / "grader_config.json").write_text(json.dumps({"time_limit_seconds": 0.3}))
    shutil.copy(ROOT / "utils.py", folder)
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}, allow_errors=True).execute()
    shown = [output.get("evalue") or output.data["text/plain"] for output in notebook.cells[-1].outputs]
    return " ".join(" ".join(shown).split())


def test_a_check_says_so_if_a_syntax_error_left_the_older_function_in_place(tmp_path):
    check = "grader[1] = estimateGaussian\ngrader.check(1)"
    broken = starting_with(GAUSSIAN, "m = (")
    assert "NOT the estimateGaussian that you last wrote" in last_output(tmp_path, GAUSSIAN, broken, check)
    assert "NOT" not in last_output(tmp_path, broken, GAUSSIAN, check)


def test_after_a_time_out_the_student_is_kept_from_cells_that_would_hang(tmp_path):
    endless = "def estimateGaussian(X):\n    while True: pass"
    said = last_output(tmp_path, endless, "grader[1] = estimateGaussian\ngrader.check(1)")
    assert "run no other cell that calls estimateGaussian" in said and "go on by hand" not in said


@pytest.fixture
def jupyter_lab(tmp_path):
    """The address of a JupyterLab that serves this test's folder."""
    runtime = tmp_path / "jupyter"
    private = {"JUPYTER_CONFIG_DIR": str(runtime), "JUPYTER_RUNTIME_DIR": str(runtime), "PYTHONPATH": str(ROOT)}
    offline = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0", *offline]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | private) as server:
        try:
            while not list(runtime.glob("jpserver-*-open.html")):  # written after the file with its address
                assert server.poll() is None
                time.sleep(0.2)
            about = json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())
            yield f"{about['url']}lab/tree/ex8.ipynb?token={about['token']}"
        finally:
            server.terminate()


def test_run_all_leaves_the_next_part_in_view_with_a_link_to_it(tmp_path, jupyter_lab, page):
    for name in ("utils.py", "grader_config.json"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "Data/practice", tmp_path / "Data/practice")
    nbformat.write(handout(cofiCostFunc="def cofiCostFunc(*_):\n    raise NotImplementedError"), tmp_path / "ex8.ipynb")
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(jupyter_lab)
    page.get_by_text("| Idle").wait_for(timeout=120_000)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()

    link = page.locator(".ex8-next a", has_text="Part 3: Cost")
    expect(link).to_be_in_viewport(timeout=120_000)
    link.click()
    expect(page.locator("h3", has_text="Part 3: Cost")).to_be_in_viewport(timeout=30_000)
