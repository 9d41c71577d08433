"""However a server or a sandbox ends, it leaves no process, no way round the walls, and one whole database file."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
import requests

from ex8_staff.quiz.probes import Quiz
from ex8_staff.running.runner import Sandbox
from ex8_staff.sandbox import processes
from ex8_staff.store.course import Course
from tests.courses import results_in
from tests.support import EX8, FOLDER, SOLVED, ex8, failed, mark_files, reserved_port, serving, wait_until
from tests.visitors import Student, enrolled, score

pytestmark = pytest.mark.usefixtures("sandbox")


class Server:
    """An ex8 serve whose processes are known by their folder for temporary files, even once they are orphans."""

    def __init__(self, folder, port, options):
        self.temporary = folder.with_name("temporary")
        self.temporary.mkdir(exist_ok=True)
        self.url = f"http://127.0.0.1:{port}"
        self.process = subprocess.Popen(
            [EX8, "serve", "--course", folder, "--port", str(port), *options],
            env=os.environ | {"TMPDIR": str(self.temporary)},
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),  # a job may ignore Ctrl-C
        )

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("TMPDIR", "").startswith(str(self.temporary)):
                    found.append(process)
        return found

    def answers(self):
        assert self.process.poll() is None
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/sign-in", timeout=30).ok

    def stop(self, how):
        self.process.send_signal(how)
        self.process.wait(60)


def kill(family):
    for process in family:
        with suppress(psutil.Error):
            process.kill()


@contextmanager
def started(folder, *options):
    """When the block ends, so has every process of the server, even one that was started at the last moment."""
    with reserved_port() as port:
        server = Server(folder, port, options)
        try:
            yield server
        finally:
            while server.processes():
                kill(server.processes())
            server.process.wait()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("running", [2, 4])
def test_a_server_that_is_stopped_while_it_starts_leaves_no_process(how, running, folder):
    with started(folder) as server:
        wait_until(lambda: len(server.processes()) >= running)  # 2: the grading process; 4: its sandboxes too
        server.stop(how)
        wait_until(lambda: not server.processes())


def test_a_server_that_is_killed_in_the_middle_of_a_submission_leaves_no_process(tmp_path):
    [token] = enrolled(folder := tmp_path / "course", 1)
    with started(folder, "--workers", "2") as server:
        wait_until(server.answers)
        Student(server.url, token).send(["open('running', 'w')\nwhile True: pass"])
        wait_until(lambda: list(server.temporary.glob("*/running")))
        server.stop(signal.SIGKILL)
        wait_until(lambda: not server.processes())


def test_kill_9_under_load_loses_nothing_acknowledged_and_a_restart_carries_on(folder):
    tokens = enrolled(folder, 8)
    acknowledged = []

    def submit_until_refused(token):
        with suppress(requests.RequestException):
            for _ in range(20):
                acknowledged.append((token, Student(server.url, token).send(SOLVED[:2])))
                if len(acknowledged) >= 60:
                    kill(family)

    with started(folder) as server, ThreadPoolExecutor(8) as threads:
        wait_until(server.answers)
        family = server.processes()
        list(threads.map(submit_until_refused, tokens))
    assert not server.processes()
    assert 60 <= len(acknowledged) < 160
    with Course(folder) as course:
        assert len(results_in(course)) < len(acknowledged)
    with serving(folder) as (url, _):
        assert {score(Student(url, token).receipt(ticket)) for token, ticket in acknowledged} == {15}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_clean_stop_leaves_one_whole_file(how, workers, tmp_path):
    [token] = enrolled(folder := tmp_path / "course", 1)
    with started(folder, "--workers", workers) as server:
        wait_until(server.answers)
        Student(server.url, token).submit()
        server.stop(how)
        assert [path.name for path in folder.glob("course.db*")] == ["course.db"]
    with closing(sqlite3.connect(folder / "course.db")) as database:
        assert database.execute("SELECT count(*) FROM submissions").fetchall() == [(1,)]


def test_a_program_that_never_closes_its_course_leaves_one_whole_file(tmp_path):
    opens = "import gc, pathlib, ex8_staff.store.course as s; c = s.Course(pathlib.Path(), True); gc.freeze()"
    subprocess.run([sys.executable, "-c", opens], cwd=tmp_path, check=True)
    assert [path.name for path in tmp_path.glob("course.db*")] == ["course.db"]


def test_a_server_makes_its_scratch_folders_again(folder):
    [token] = enrolled(folder, 1)
    with started(folder) as server:
        wait_until(server.answers)
        shutil.rmtree(server.temporary)
        assert score(Student(server.url, token).submit()) == 100
        server.stop(signal.SIGTERM)


@pytest.mark.parametrize("pattern", ["ex8-scratch-*/utils.py", "ex8-given-*/Data/practice/README.md"])
def test_a_single_file_that_was_cleared_away_comes_back(pattern, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    reads = "np = [numpy, open('utils.py'), open('Data/practice/README.md')][0]"
    with Sandbox() as sandbox:
        sandbox.prove(FOLDER)
        next(tmp_path.glob(pattern)).unlink()
        cells = ["import numpy", reads, *SOLVED[1:]]
        assert not failed(mark_files({"ex8.ipynb": cells}, sandbox).verdicts)


def test_a_closed_sandbox_runs_nothing(tmp_path):
    with Sandbox() as sandbox:
        sandbox.prove(FOLDER)
    with pytest.raises(InterruptedError):
        mark_files({"ex8.ipynb": [f"open({str(tmp_path / 'ran')!r}, 'w')"]}, sandbox)
    with pytest.raises(InterruptedError):
        sandbox.ask(Quiz([]))
    assert not (tmp_path / "ran").exists()


def test_a_child_ends_when_its_warm_interpreter_is_killed():
    with Sandbox() as sandbox:
        sandbox.prove(FOLDER)
        sandbox._start_child()
        warm = psutil.Process(sandbox._launcher.process_ids()[0])
        [child] = warm.children()
        warm.kill()
        wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_walls_that_cannot_be_built_are_refused_with_their_own_reason(tmp_path, monkeypatch):
    spoil = "\nimport ex8_staff.sandbox.linux as walls; walls.restrict_files = lambda *_: 1 / 0; main()"
    monkeypatch.setattr(processes, "BOOT", processes.BOOT.replace("\nmain()", spoil))
    (tmp_path / "class").mkdir()
    (tmp_path / "class/student-01.py").write_text("pass")
    said = ex8("grade", tmp_path / "class", "--course", tmp_path / "course", succeeds=False)
    assert "division by zero)" in said and "--unconfined" in said
