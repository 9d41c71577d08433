"""Installing for real: a wheel, and the Gradescope zip. These fetch packages."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
import requests

from ex8_staff.paths import ROOT
from tests import support
from tests.support import COST, EIGHTY, GAUSSIAN, SOLVED, ex8, save, starting_with, table

pytestmark = pytest.mark.skipif(
    "EX8_TEST_INSTALLS" not in os.environ, reason="set EX8_TEST_INSTALLS=1; they take minutes"
)

# As on a kernel that has neither Landlock nor seccomp filters to offer.
WITHOUT_WALLS = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in sys.argv[1].split():
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
rules.load()
os.execv(sys.argv[2], sys.argv[2:])
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_an_installed_ex8_releases_grades_and_serves(tmp_path, monkeypatch, sandbox):
    monkeypatch.chdir(tmp_path)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "wheel", ROOT)
    run(sys.executable, "-m", "venv", "clean")
    run("clean/bin/pip", "install", *tmp_path.glob("wheel/*.whl"))
    installed = tmp_path / "clean/bin/ex8"
    monkeypatch.setattr(support, "EX8", installed)

    run(installed, "release", "--endpoint", "https://ex8.example.edu/")
    assert json.loads(Path("release/ex8/grader_config.json").read_text())["endpoint"] == "https://ex8.example.edu"
    [reference] = tmp_path.glob("clean/lib/*/site-packages/ex8_exercise/exercise.py")
    save(tmp_path / "class/s-01.ipynb", EIGHTY)
    save(tmp_path / "class/s-02.ipynb", [SOLVED[0], *SOLVED[2:], starting_with(GAUSSIAN, f"open({str(reference)!r})")])
    run(installed, "grade", "class")
    rows = table(tmp_path / "course/grades.csv")
    assert rows["s-01"]["total"] == "80" and "PermissionError" in rows["s-02"]["note"]
    with support.serving("course") as (url, _):
        assert "Sign in" in requests.get(url).text and "keydown" in requests.get(f"{url}/keys.js").text

    run(installed, "new", "week3")
    save(tmp_path / "week3-class/s-01.ipynb", [COST])
    run(installed, "release", cwd="week3")
    run(installed, "grade", "../week3-class", cwd="week3")
    assert table(tmp_path / "week3/course/grades.csv")["s-01"]["total"] == "40"


@pytest.fixture(scope="module")
def autograder():
    if os.geteuid() or not os.path.exists("/usr/bin/python3"):
        pytest.skip("Gradescope's layout needs root and the system's Python")
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        root = Path(folder)
        ex8("deadline", "2000-01-01", "--zone", "UTC", "--late-per-day", 10, "--course", root / "course")
        ex8("gradescope", "--out", root / "autograder.zip", "--course", root / "course")
        with zipfile.ZipFile(root / "autograder.zip") as archive:
            archive.extractall(root / "source")
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        shutil.copy(root / "source/run_autograder", root)
        run("bash", root / "source/setup.sh", env=os.environ | {"AUTOGRADER_ROOT": folder, "PATH": "/usr/bin:/bin"})
        yield root


def submitted(root, cells, missing_calls=""):
    shutil.rmtree(root / "submission", ignore_errors=True)
    save(root / "submission/any name.ipynb", cells) if cells else (root / "submission").mkdir()
    run(
        sys.executable,
        "-c",
        WITHOUT_WALLS,
        missing_calls,
        "/bin/bash",
        root / "run_autograder",
        env={"AUTOGRADER_ROOT": str(root)},
    )
    return json.loads((root / "results/results.json").read_text())


@pytest.mark.parametrize("missing_calls", ["", "landlock_create_ruleset", "landlock_create_ruleset seccomp prctl"])
def test_gradescope_keeps_the_solution_and_the_results_from_student_code(autograder, missing_calls):
    assert submitted(autograder, SOLVED, missing_calls)["score"] == 100
    for statement, cause in {
        f"open('{autograder}/source/ex8_exercise/exercise.py')": "PermissionError",
        f"open('{autograder}/results/results.json', 'w')": "PermissionError",
        "__import__('os').fork()": "Error",
        "np.ones(80_000_000)": "MemoryError",
    }.items():
        results = submitted(autograder, [SOLVED[0], *SOLVED[2:], starting_with(GAUSSIAN, statement)], missing_calls)
        assert results["score"] == 85 and cause in results["tests"][0]["output"]


def test_gradescope_always_has_a_result_with_feedback_and_the_best_score(autograder):
    results = submitted(autograder, ["%matplotlib inline\nimport scipy.stats, utils", *EIGHTY])
    assert [test["score"] for test in results["tests"]] == [15, 15, 20, 30, 0, 0]
    assert "Regularisation is missing" in results["tests"][4]["output"]
    slip = submitted(autograder, [SOLVED[0], "def estimateGaussian(X):\n    return X.mean(0), X.std(0)"])
    assert "cell 2, line 2:  return X.mean(0), X.std(0)" in slip["tests"][0]["output"]
    (autograder / "submission_metadata.json").write_text(
        '{"previous_submissions": [{"score": "90.0"}, {"score": null}]}'
    )
    assert submitted(autograder, EIGHTY)["score"] == 90
    (autograder / "venv").rename(autograder / "away")
    results = submitted(autograder, SOLVED)
    (autograder / "away").rename(autograder / "venv")
    assert results["score"] == 90 and "our fault" in results["output"]
    late = {"created_at": "2027-03-16T09:00:00-07:00", "assignment": {"due_date": "2027-03-15T23:00:00-07:00"}}
    (autograder / "submission_metadata.json").write_text(json.dumps(late))
    assert submitted(autograder, SOLVED)["score"] == 90
    (autograder / "submission_metadata.json").unlink()
    assert "No file was submitted" in submitted(autograder, None)["output"]


def test_gradescope_adds_up_parts_across_a_failure(autograder):
    def then(results):
        previous = {"submission_time": "2027-03-01T09:00:00-07:00", "score": results["score"], "results": results}
        (autograder / "submission_metadata.json").write_text(json.dumps({"previous_submissions": [previous]}))

    then(submitted(autograder, SOLVED[:3]))
    (autograder / "venv").rename(autograder / "away")
    then(submitted(autograder, SOLVED))
    (autograder / "away").rename(autograder / "venv")
    results = submitted(autograder, [SOLVED[0], SOLVED[3]])
    (autograder / "submission_metadata.json").unlink()
    assert results["score"] == 100


def test_gradescope_grades_an_exercise_of_ones_own(autograder, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        ex8("new", (root := Path(folder)) / "week3")
        monkeypatch.chdir(root / "week3")
        ex8("gradescope")
        zipfile.ZipFile("autograder.zip").extractall(root / "source")
        shutil.copy(root / "source/run_autograder", root)
        (root / "venv").symlink_to(autograder / "venv")
        assert [(test["name"], test["score"]) for test in submitted(root, [COST])["tests"]] == [
            ("Cost", 40),
            ("Gradient", 0),
        ]


def test_a_kernel_without_landlock_is_refused(tmp_path, sandbox):
    command = [support.EX8, "grade", save(tmp_path / "s-01.ipynb"), "--course", tmp_path / "course"]
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_WALLS, "landlock_create_ruleset", *command], capture_output=True, text=True
    )
    assert (
        done.returncode == 1
        and "Landlock" in done.stderr
        and "--unconfined" in done.stderr
        and "Traceback" not in done.stderr
    )
