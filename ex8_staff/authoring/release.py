"""Writes the handout and an nbgrader course, once the solution has earned full marks in that course."""

import hashlib
import inspect
import io
import json
import os
import secrets
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

from nbgrader.api import Gradebook

from ex8.config import FILE_NAME, Config
from ex8.english import named_parts
from ex8.errors import Ex8Error
from ex8.judging.keyfile import KEY_FILE, hidden_key_file
from ex8.parts import for_code
from ex8.validate import unlabel_copies
from ex8_staff.authoring.checks import check
from ex8_staff.authoring.new import TEMPLATE
from ex8_staff.authoring.notebook import CODE_STUB, notebook_text, solved_notebook, student_notebook
from ex8_staff.authoring.withholding import given_content
from ex8_staff.exercise.folder import SOURCE, ExerciseFolder
from ex8_staff.exercise.keys import key_text
from ex8_staff.exercise.packages import REQUIREMENTS, lines_of
from ex8_staff.exercise.requirements import with_the_exercises
from ex8_staff.paths import ROOT, STUDENT, files_of

MANIFEST = ".ex8-release.json"
SURVIVES_COPIES = """
from typing import Any
from nbgrader import preprocessors as steps


{}

class UnlabelCopies(steps.NbGraderPreprocessor):  # nbgrader's own DeduplicateIds leaves a label that it then refuses
    def preprocess(self, notebook, resources):
        unlabel_copies(notebook)
        return notebook, resources


c.Autograde.sanitize_preprocessors = [
    steps.ClearOutput, UnlabelCopies, steps.OverwriteKernelspec, steps.OverwriteCells, steps.CheckCellMetadata
]
"""


def release(out: Path, folder: ExerciseFolder, config: Config) -> None:
    """Write the handout, its zip and the nbgrader course into `out`. They replace an untouched earlier release."""
    name = folder.exercise.name
    outputs = (name, f"{name}.zip", "nbgrader")
    _refuse_to_lose_work(out, outputs)
    check(folder)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out, prefix=".staging-") as temporary:
        staging = Path(temporary).resolve()
        solved = solved_notebook(folder, config.points or {})
        _write_handout(staging / name, folder, notebook_text(student_notebook(solved)), config)
        shutil.make_archive(str(staging / name), "zip", staging, name)
        _write_course(staging / "nbgrader", folder, notebook_text(solved), config)
        _prove_solution(staging / "nbgrader", staging / ".trial", name, for_code(config.points or {}))
        _refuse_to_lose_work(out, outputs)
        for output in outputs:
            if (out / output).exists():
                (out / output).rename(staging / f".previous-{output}")
            (staging / output).rename(out / output)
    (out / MANIFEST).write_text(json.dumps(_checksums(out, outputs)))


def handout_zip(folder: ExerciseFolder, config: Config) -> bytes:
    """The students' zip alone, without the slow proof."""
    folder.require_checked()
    name = folder.exercise.name
    notebook = student_notebook(solved_notebook(folder, config.points or {}))
    buffer = io.BytesIO()
    with tempfile.TemporaryDirectory() as staging:
        _write_handout(Path(staging, name), folder, notebook_text(notebook), config)
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for place, path in files_of(Path(staging, name)).items():
                archive.write(path, place)
    return buffer.getvalue()


def _checksums(out: Path, outputs: tuple[str, ...]) -> dict[str, str]:
    checksums = {}
    for output in outputs:
        for path in (out / output, *(out / output).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                checksums[path.relative_to(out).as_posix()] = hashlib.sha256(path.read_bytes()).hexdigest()
    return checksums


def _refuse_to_lose_work(out: Path, outputs: tuple[str, ...]) -> None:
    """An earlier release is replaced only while it is exactly as it was written."""
    written = json.loads((out / MANIFEST).read_bytes()) if (out / MANIFEST).exists() else {}
    for name, checksum in _checksums(out, outputs).items():
        if written.get(name) != checksum:
            raise Ex8Error(
                f"{out / name} is not as ex8 release left it, and may be someone's work. Choose another --out."
            )


def _write_handout(out: Path, folder: ExerciseFolder, notebook: str, config: Config) -> None:
    copies = {"run.py": (ROOT / "run.py").read_bytes(), "README.md": (TEMPLATE / "README.md").read_bytes()}
    for place, path in folder.given_files.items():
        copies[place] = given_content(place, path)
    for place, path in files_of(STUDENT).items():
        copies[place] = path.read_bytes()
    for place, content in copies.items():
        (out / place).parent.mkdir(parents=True, exist_ok=True)
        (out / place).write_bytes(content)

    generated = {
        REQUIREMENTS: with_the_exercises(lines_of(ROOT / REQUIREMENTS), folder),
        KEY_FILE: key_text(folder),
        FILE_NAME: config.model_dump_json(indent=2) + "\n",
        f"{folder.exercise.name}.ipynb": notebook,
    }
    for place, text in generated.items():
        (out / place).write_text(text, encoding="utf-8")


def _write_course(out: Path, folder: ExerciseFolder, solved: str, config: Config) -> None:
    name = folder.exercise.name
    _write_handout(out / "source" / name, folder, solved, config)
    (out / hidden_key_file(name)).write_text(key_text(folder, secrets.token_hex(16)), encoding="utf-8")
    (out / "submitted").mkdir()
    (out / "nbgrader_config.py").write_text(
        "c = get_config()  # noqa: F821\n"
        f"c.CourseDirectory.course_id = {name!r}\n"
        f"c.ClearSolutions.code_stub = {CODE_STUB!r}\n"
        f"c.Execute.timeout = {config.cell_seconds}  # a check cell calls a function many times\n"
        + SURVIVES_COPIES.format(inspect.getsource(unlabel_copies))
    )
    _nbgrader(out, "generate_assignment", name)


def _prove_solution(course: Path, trial: Path, name: str, points: dict[int, float]) -> None:
    """Hand the solution in to a copy of the course. It must earn full marks, and none of its cells may raise."""
    shutil.copytree(course, trial)
    shutil.copytree(trial / "source" / name, trial / "submitted" / "solution" / name)
    _nbgrader(trial, "autograde", name)
    lost = []
    with Gradebook(f"sqlite:///{trial / 'gradebook.db'}", name) as book:
        for number, worth in points.items():
            if book.find_grade(f"part{number}", name, name, "solution").score != worth:
                lost.append(number)
    if lost:
        raise Ex8Error(f"{named_parts(lost)}: the solution does not earn full marks, so nothing was released.")
    _refuse_errors(trial / "autograded/solution" / name / f"{name}.ipynb")


def _refuse_errors(executed: Path) -> None:
    cells = json.loads(executed.read_bytes())["cells"]
    for place, cell in enumerate(cells, 1):
        for output in cell.get("outputs", []):
            if output["output_type"] != "error":
                continue
            error = output["ename"]
            problem = f"In the handout, cell {place} of {SOURCE} raises {error}: {output['evalue']}"
            if error in ("FileNotFoundError", "ModuleNotFoundError"):
                problem += "\nThe handout has only the files that the exercise `gives`."
            raise Ex8Error(f"Nothing was released. {problem}")


def _nbgrader(course: Path, *arguments: str) -> None:
    path = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ.get('PATH', '')}"
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=course, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    if done.returncode:
        raise Ex8Error(f"nbgrader {arguments[0]} failed, so nothing was released:\n{done.stderr[-2000:]}")
