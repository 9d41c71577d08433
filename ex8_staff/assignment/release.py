"""Writes the handout and an nbgrader course, once the solution has earned full marks in that course."""

import hashlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from nbgrader.api import Gradebook

from ex8.classic import CHECKSUMS
from ex8.config import FILE_NAME, Config
from ex8.errors import Ex8Error
from ex8.key import HIDDEN_KEY, Key, keys_to_text
from ex8.words import named_parts
from ex8_staff.assignment.build import public_key_text
from ex8_staff.assignment.notebook import CODE_STUB, notebook_text, solved_notebook, student_notebook
from ex8_staff.keys import draw_keys
from ex8_staff.paths import ROOT, STUDENT

OUTPUTS = ("ex8", "ex8.zip", "nbgrader")
MANIFEST = ".ex8-release.json"


def release(out: Path, config: Config) -> None:
    _refuse_to_lose_work(out)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".staging-") as folder:
        staging = Path(folder).resolve()
        solved = solved_notebook(config.points)
        _write_handout(staging / "ex8", notebook_text(student_notebook(solved)), config)
        shutil.make_archive(str(staging / "ex8"), "zip", staging, "ex8")
        _write_course(staging / "nbgrader", notebook_text(solved), config)
        _prove_solution(staging / "nbgrader", staging / "trial", config)
        _refuse_to_lose_work(out)
        for name in OUTPUTS:
            if (out / name).exists():
                (out / name).rename(staging / f"previous-{name}")
            (staging / name).rename(out / name)
    (out / MANIFEST).write_text(json.dumps(_checksums(out)))


def _checksums(out: Path) -> dict[str, str]:
    paths = [path for name in OUTPUTS for path in (out / name, *(out / name).rglob("*"))]
    return {
        path.relative_to(out).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }


def _refuse_to_lose_work(out: Path) -> None:
    """An earlier release is replaced only while it is exactly as it was written."""
    written = json.loads((out / MANIFEST).read_bytes()) if (out / MANIFEST).exists() else {}
    for name, checksum in _checksums(out).items():
        if written.get(name) != checksum:
            raise Ex8Error(
                f"{out / name} is not as ex8 release left it, and may be someone's work. Choose another --out."
            )


def _write_handout(folder: Path, notebook: str, config: Config) -> None:
    # Files are named one by one, so that nothing else in a checkout can slip in.
    files = {name: ROOT / name for name in ("utils.py", "run.py", "requirements.txt")}
    files |= {f"Data/practice/{name}": ROOT / "Data/practice" / name for name in (*CHECKSUMS, "README.md")}
    files |= {f"ex8/{path.relative_to(STUDENT)}": path for path in (*STUDENT.rglob("*.py"), STUDENT / "figures.json")}
    files["README.md"] = Path(__file__).with_name("handout.md")
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    (folder / "ex8/key.json").write_text(public_key_text(), encoding="utf-8")
    (folder / FILE_NAME).write_text(json.dumps(asdict(config), indent=2) + "\n", encoding="utf-8")
    (folder / "ex8.ipynb").write_text(notebook, encoding="utf-8")


def _write_course(folder: Path, solved: str, config: Config) -> None:
    _write_handout(folder / "source" / "ex8", solved, config)
    hidden = {name: Key(key.cases) for name, key in draw_keys(secrets.token_hex(16)).items()}
    (folder / HIDDEN_KEY).write_text(keys_to_text(hidden), encoding="utf-8")
    (folder / "submitted").mkdir()
    (folder / "nbgrader_config.py").write_text(
        "c = get_config()  # noqa: F821\n"
        'c.CourseDirectory.course_id = "ex8"\n'
        f"c.ClearSolutions.code_stub = {CODE_STUB!r}\n"
        f"c.Execute.timeout = {config.cell_seconds}  # a check cell calls a function many times\n"
    )
    _nbgrader(folder, "generate_assignment", "ex8")


def _prove_solution(course: Path, trial: Path, config: Config) -> None:
    shutil.copytree(course, trial)
    shutil.copytree(trial / "source" / "ex8", trial / "submitted" / "solution" / "ex8")
    _nbgrader(trial, "autograde", "ex8")
    with Gradebook(f"sqlite:///{trial / 'gradebook.db'}", "ex8") as book:
        scores = {number: book.find_grade(f"part{number}", "ex8", "ex8", "solution").score for number in config.points}
    if lost := [number for number, score in scores.items() if score != config.points[number]]:
        raise Ex8Error(f"{named_parts(lost)}: the solution does not earn full marks, so nothing was released.")
    cells = json.loads((trial / "autograded/solution/ex8/ex8.ipynb").read_bytes())["cells"]
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        if output["output_type"] == "error":
            raise Ex8Error(f"The solved notebook raises {output['ename']}: {output['evalue']}. Nothing was released.")


def _nbgrader(course: Path, *arguments: str) -> None:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode:
        raise Ex8Error(f"nbgrader {arguments[0]} failed, so nothing was released:\n{done.stderr[-2000:]}")
