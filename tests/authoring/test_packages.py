"""The packages that an exercise needs, and its own modules under names that are taken."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import limits
import pytest

import utils
from ex8.config import Config
from ex8_staff.authoring.new import new_exercise
from ex8_staff.authoring.release import handout_zip
from ex8_staff.exercise.folder import load
from ex8_staff.exercise.packages import MissingPackage, require_listed
from ex8_staff.gradescope.requirements import requirements_text
from ex8_staff.paths import ROOT
from tests.authoring.editing import GRADIENT, change
from tests.support import COST, EX8, ex8, outcomes, reserved_port, save, table


@pytest.fixture(autouse=True)
def week3(tmp_path, monkeypatch):
    new_exercise(tmp_path / "week3")
    monkeypatch.chdir(tmp_path / "week3")
    return tmp_path / "week3"


def give(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    change("exercise.py", 'regression")', f'regression", gives={list(files)})')


def imports(statement):
    change("exercise.py", "import numpy", f"{statement}\nimport numpy")


def install(folder, name, requires=""):
    """A simulated package, for a folder that is on the path."""
    (folder / f"{name}-1.0.dist-info").mkdir(parents=True)
    (folder / f"{name}-1.0.dist-info/METADATA").write_text(f"Name: {name}\nVersion: 1.0\n{requires}")
    (folder / f"{name}.py").touch()


@pytest.mark.parametrize(
    ("lines", "to_install"),
    [
        ("numpy>=1  # a comment\n\n--pre\nabsent; sys_platform == 'none'\nsimulated==1.0", []),
        ("absent>=2; python_version > '3'\nnumpy\nalso-absent  # why", ["absent>=2", "also-absent"]),
        ("simulated>=2 \\\n  --hash=sha256:00", ["simulated>=2"]),
        ("simulated[more]", ["simulated[more]"]),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_command_installs_just_what_is_lacking(lines, to_install, encoding, tmp_path, monkeypatch):
    install(tmp_path / "site-packages", "simulated", "Requires-Dist: absent; extra == 'more'")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    Path("requirements.txt").write_text(lines, encoding=encoding)
    command = []
    try:
        require_listed(Path("requirements.txt"))
    except MissingPackage as error:
        command = shlex.split(str(error).partition(": run ")[2])
    assert command == ([sys.executable, "-m", "pip", "install", *to_install] if to_install else [])


@pytest.mark.parametrize("command", ["build", "release", "add", "gradescope"])
def test_a_command_stops_with_one_sentence(command):
    give({"requirements.txt": "absent>=2\n"})
    [said] = ex8(command, succeeds=False).splitlines()[-1:]
    assert "needs absent>=2" in said and said.endswith('-m pip install "absent>=2"')


def test_a_failed_import_is_named_with_its_line_or_as_the_list_names_it():
    imports("import absent.inner")
    said = ex8("build", succeeds=False)
    assert "absent (exercise.py, line 3)" in said and said.endswith("pip install absent\n")
    give({"requirements.txt": "its-true-name\n"})
    assert ex8("build", succeeds=False).endswith("pip install its-true-name\n")


@pytest.mark.parametrize("needed_by", ["the list", "an import", "a call"])
def test_without_its_package_a_course_marks_nobody_and_still_exports(needed_by, tmp_path, sandbox):
    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(tmp_path / "site-packages")])}
        command = [EX8, *map(str, arguments), "--course", str(tmp_path / "course")]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)

    install(tmp_path / "site-packages", "simulated")
    if needed_by == "the list":
        give({"requirements.txt": "simulated\n"})
    elif needed_by == "an import":
        imports("import simulated")
    else:
        change("exercise.py", "    return np.mean(", "    import simulated\n    return np.mean(")
    assert run("add", "week3").stderr == ""
    assert run("grade", save(tmp_path / "class/student-01.ipynb", [COST])).returncode == 0

    shutil.rmtree(tmp_path / "site-packages")
    save(tmp_path / "class/student-02.ipynb", [COST, GRADIENT])
    with reserved_port() as port:
        refused = [run("grade", "class"), run("serve", "--port", port)]
    for done in refused:
        [said] = done.stderr.splitlines()
        assert said.endswith("pip install simulated")
    assert run("export", "--to", "csv", "--out", "marks.csv").returncode == 0
    assert outcomes(table(tmp_path / "marks.csv")) == {"student-01": ("40", "graded")}


def test_gradescope_installs_what_is_listed_and_what_is_only_imported(week3):
    give({"requirements.txt": "click>=8\n", "limits.py": "import os, hypothesis.strategies as st\n"})
    imports("import limits\nfrom PIL import Image")
    change("source.ipynb", "import numpy as np", "import pytest, numpy as np")
    lines = set(requirements_text(load(week3)).lower().splitlines())
    assert {"click>=8", "hypothesis", "pillow", "pytest"} <= lines and not {"limits", "os", "ex8"} & lines


def test_the_handout_lists_each_package_once_and_also_what_is_only_imported(week3):
    give({"requirements.txt": ""})
    Path("requirements.txt").write_text("Pandas>=2\n", encoding="utf-16")
    imports("import pandas, scipy.stats\nfrom PIL import Image")
    copy = replace(load(week3), digest="checked")
    with zipfile.ZipFile(io.BytesIO(handout_zip(copy, Config(points={1: 40, 2: 60})))) as handout:
        lines = handout.read("week3/requirements.txt").decode().splitlines()
    assert lines == [*(ROOT / "requirements.txt").read_text().splitlines(), "Pandas>=2", "pillow"]


@pytest.mark.parametrize("name", ["utils", "limits", "tests.support"])
def test_each_exercise_gets_its_own_module_and_ours_stays(name, tmp_path, week3):
    ours = sys.modules[name]
    new_exercise(tmp_path / "week4")
    folders = []
    for path in (week3, tmp_path / "week4"):
        module = path / f"{name.replace('.', '/')}.py"
        module.parent.mkdir(exist_ok=True)
        module.write_text(f"TITLE = {path.name!r}")
        change(path / "exercise.py", "import numpy", f"import {name}\nimport numpy")
        change(path / "exercise.py", '"Linear regression"', f"{name}.TITLE")
        folders.append(load(path))
    assert [folder.exercise.title for folder in folders] == ["week3", "week4"]
    with folders[0].modules.importable(), folders[1].modules.importable():
        assert sys.modules[name].TITLE == "week4"
    assert sys.modules[name] is ours and (sys.modules["utils"], sys.modules["limits"]) == (utils, limits)


def test_a_mere_folder_does_not_stand_in_for_a_library(week3):
    Path("limits").mkdir()
    Path("limits/notes.py").touch()
    with load(week3).modules.importable():
        assert __import__("limits") is limits


def test_given_modules_serve_a_hook_the_sandbox_and_gradescope(tmp_path, sandbox):
    give({"utils.py": "def is_near(a, b):\n    return abs(a - b) < 1e-6\n", "msgspec.py": "HALF = 0.5\n"})
    imports("import msgspec\nimport utils")
    test = "def agrees(got, right):\n    return bool(utils.is_near(got, right))\n\ncomputeCost.part("
    change("exercise.py", "computeCost.part(", test, "40, hint", "40, test=agrees, hint", "2) / 2", "2) * msgspec.HALF")
    cells = ["import msgspec, utils\nassert utils.is_near(1, 1)", COST.replace("/ 2 /", "* msgspec.HALF /")]
    root = tmp_path / "autograder"
    ex8("grade", save(root / "submission/student-01.ipynb", cells))
    assert outcomes(table(Path("course/grades.csv"))) == {"student-01": ("40", "graded")}

    ex8("gradescope")
    with zipfile.ZipFile("autograder.zip") as archive:
        archive.extractall(root / "source")
    (root / "results").mkdir()
    # As the user who runs the tests, since pytest's folders are closed to others.
    code = "import sys; from ex8_staff.gradescope import run; run.NOBODY = None; run.main(run.Path(sys.argv[1]))"
    (root / "source/grade.py").write_text(code)
    shutil.copytree(root / "source/student", tmp_path / "site-packages")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site-packages")}
    subprocess.run([sys.executable, "-B", "grade.py", root], cwd=root / "source", env=environment, check=True)
    assert json.loads((root / "results/results.json").read_text())["score"] == 40
