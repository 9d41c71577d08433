"""Answers, notebooks and servers for the tests and the benchmarks."""

import csv
import io
import json
import linecache
import re
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import requests
from click.testing import CliRunner

from ex8.calling.attempt import attempt
from ex8.judge import judge
from ex8.judging.keyfile import load_exercise_key
from ex8.report import Report
from ex8_staff.cli import main
from ex8_staff.exercise.folder import load
from ex8_staff.formats.submissions.files import File
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.grading import marker
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.paths import BUNDLED, ROOT

EX8 = str(Path(sys.executable).with_name("ex8"))
FOLDER = load(BUNDLED)
TASKS, PUBLIC_KEYS = FOLDER.exercise.tasks, load_exercise_key().keys
POINTS = {1: 15, 2: 15, 3: 20, 4: 30, 5: 10, 6: 10}
ALL_POINTS = dict.fromkeys(range(7, 11), 10) | POINTS
FIRST_THREE = list(TASKS)[:3]
UNROLL = """X = params[:num_movies * num_features].reshape(num_movies, num_features)
    Theta = params[num_movies * num_features:].reshape(num_users, num_features)"""


def answers(file):
    pieces = re.split(r"^# %% (.+)\n", (Path(__file__).parent / "answers" / file).read_text(), flags=re.MULTILINE)
    pairs = zip(pieces[1::2], pieces[2::2], strict=True)
    return {name: code.replace("UNROLL", UNROLL).strip() + "\n" for name, code in pairs}


RIGHT = answers("right.txt")
GAUSSIAN, THRESHOLD, COFI = RIGHT["gaussian-vectorised"], RIGHT["threshold-mixed"], RIGHT["cofi-vectorised"]
SOLVED = ["import numpy as np", GAUSSIAN, THRESHOLD, COFI]


def draw_keys(seed):
    return FOLDER.exercise.draw(seed).keys


@cache
def standard(seconds=10, further=False):
    return MarkScheme(FOLDER, ALL_POINTS if further else POINTS, seconds, "tests")


def edited(code, *changes):
    """The code with each old text replaced by the new one that follows it."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in code, old
        code = code.replace(old, new)
    return code


def starting_with(code, statement):
    """The function, with a statement put before its body."""
    header, body = code.split("\n", 1)
    return f"{header}\n    {statement}\n{body}"


NO_PENALTY = starting_with(COFI, "lambda_ = 0")
EIGHTY = [*SOLVED[:3], NO_PENALTY]
COST = "def computeCost(X, y, theta):\n    return sum((X @ theta - y) ** 2) / 2 / len(y)"  # for what ex8 new writes
NEEDS_A_PACKAGE = [SOLVED[0], starting_with(GAUSSIAN, "import absent"), *SOLVED[2:]]


def define(code, namespace=None):
    namespace = namespace or {"np": np, "__name__": "__main__"}
    linecache.cache["<answer>"] = (len(code), None, code.splitlines(keepends=True), "<answer>")
    exec(compile(code, "<answer>", "exec"), namespace)
    return namespace


def mark(code, keys, seconds=10):
    """The verdicts on whichever of the functions the code defines."""
    namespace = define(code)
    return [
        verdict
        for name, task in TASKS.items()
        if name in namespace
        for verdict in judge(
            keys[name],
            attempt(namespace[name], task, keys[name].inputs, seconds, keys[name].order),
            task.parts,
            ALL_POINTS,
        )
    ]


def mark_files(files, sandbox, seconds=10, further=False):
    """The result on a student's folder. A list stands for a notebook's cells."""
    contents = {name: notebook(text) if isinstance(text, list) else text for name, text in files.items()}
    found = {name: File(tuple(name.split("/")), text.encode) for name, text in contents.items()}
    return marker.mark(read_work(found, "ex8"), standard(seconds, further), sandbox)


def asked(result):
    """The parts that a person is asked about, and the questions."""
    return sorted({part for q in result.doubts for part in q.parts}), " ".join(q.text for q in result.doubts)


def failed(verdicts):
    return [verdict.part for verdict in verdicts if verdict.status != "passed"]


def causes(verdicts):
    return [finding.cause for _, finding in Report(verdicts).findings()]


def notebook(cells, outputs=()):
    """A notebook's text, without any nbgrader metadata. A cell that starts with #markdown is one."""
    cell = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": list(outputs)}
    text = {"cell_type": "markdown", "metadata": {}}
    cells = [(text if s.startswith("#markdown") else cell) | {"source": s.removeprefix("#markdown\n")} for s in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2})


def handout(**changes):
    """The student's notebook, solved, with some cells' text replaced."""
    notebook = nbformat.read(ROOT / "ex8.ipynb", 4)
    for cell in notebook.cells:
        solved = next((code for code in SOLVED if code.startswith(f"def {cell.id}(")), cell.source)
        cell.source = changes.get(cell.id, solved)
    return notebook


def save(path, cells=SOLVED):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook(cells), encoding="utf-8")
    return path


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def table(path):
    """A CSV file's rows, by student."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def outcomes(rows):
    return {student: (row["total"], row["status"]) for student, row in rows.items()}


def ex8(*arguments, succeeds=True):
    """Run the command, and return what it printed. An error must be a message, never an exception."""
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds, result.output
    return result.output


def wait_until(holds):
    for _ in range(600):
        if holds():
            return
        time.sleep(0.1)
    raise TimeoutError


@contextmanager
def reserved_port():
    """It stays bound, though not listened on, so that the system gives it to no other server or client."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@contextmanager
def serving(folder, *options):
    """A real ex8 serve on loopback. Yields its address and its process."""
    with reserved_port() as port:
        url = f"http://127.0.0.1:{port}"
        command = [EX8, "serve", "--course", folder, "--port", str(port), *options]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        try:
            wait_until(lambda: _answers(url, process))
            yield url, process
        finally:
            process.terminate()
            process.wait()


def _answers(url, process):
    assert process.poll() is None
    with suppress(requests.ConnectionError):
        return requests.get(f"{url}/sign-in", timeout=30).status_code
