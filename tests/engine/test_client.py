"""grader.grade() with an endpoint: tokens, and servers that misbehave."""

import re
import shutil
import socket
import time

import nbformat
import pytest
import requests
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

import utils
from ex8.submitting import client, credentials, session
from ex8_staff.formats.submissions.read import check_limits
from ex8_staff.paths import ROOT
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import read_sent_by, read_work
from tests.engine.fake_endpoint import fake_server, replying
from tests.support import COFI, GAUSSIAN, define, serving, starting_with
from tests.visitors import enrolled


@pytest.fixture(scope="module")
def server(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("client") / "course"
    tokens = enrolled(folder, 3)
    with serving(folder) as (url, _):
        yield url, tokens, folder


@pytest.fixture
def grade(monkeypatch, capsys):
    def grade(url):
        monkeypatch.setenv("EX8_ENDPOINT", url)
        grader = utils.Grader()
        grader[1] = define(f"import numpy as np\n{GAUSSIAN}")["estimateGaussian"]
        grader.grade()
        assert grader.scores[1] == 15
        return capsys.readouterr().out

    return grade


def test_the_token_is_asked_once_kept_private_and_tied_to_its_endpoint(server, grade, monkeypatch):
    url, tokens, _ = server
    typed, asked = iter(["wrong", f" {tokens[0]} ", "", tokens[1], "Y", ""]), []
    monkeypatch.setattr(credentials, "has_keyboard", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: asked.append(prompt) or next(typed))
    assert grade(url).startswith("NOT submitted: the server does not know this token.")
    assert grade(url).startswith("Submitted as student-01") and grade(url + "/").startswith("Submitted as student-01")
    for _ in range(2):  # in a new kernel each time
        monkeypatch.setattr(credentials, "_vouched_for", set())
        assert grade(url).startswith("Submitted as student-02")
    assert re.findall(r"student-\d+", " ".join(asked)) == ["student-01", "student-02"]
    assert credentials._path(url).stat().st_mode & 0o077 == 0
    assert grade(url.replace("127.0.0.1", "localhost")).startswith("NOT submitted: no token was given")


def grade_in_a_kernel(replies):
    """Runs grader.grade() in a new kernel, as someone at the keyboard. Returns its prompts and its report."""
    manager, kernel = start_new_kernel(cwd=ROOT)
    prompts, messages = [], []

    def answer(request):
        prompts.append(request["content"])
        kernel.input(replies.pop(0))

    try:
        code = "import utils; utils.Grader().grade()"
        kernel.execute_interactive(code, allow_stdin=True, stdin_hook=answer, output_hook=messages.append, timeout=120)
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)
    [report] = [message["content"] for message in messages if message["msg_type"] == "display_data"]
    return prompts, report["data"]["text/plain"]


@pytest.mark.parametrize("is_known", [True, False])
def test_a_token_pasted_at_is_it_yours_is_used_and_never_echoed(is_known, server, monkeypatch):
    url, tokens, _ = server
    monkeypatch.setenv("EX8_ENDPOINT", url)
    credentials.save_token(url, tokens[0], "student-01")
    pasted = tokens[1] if is_known else "ex8_" + "0" * 32
    [prompt], report = grade_in_a_kernel([f" {pasted} "])
    assert "Is it yours?" in prompt["prompt"] and prompt["password"] and pasted not in report
    assert report.startswith("Submitted as student-02" if is_known else "NOT submitted: the server does not know")
    assert credentials.saved_token(url)[1] == ("student-02" if is_known else "student-01")


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)


def test_a_script_without_a_token_submits_nothing(grade, offline):
    assert "nobody is at the keyboard" in grade("http://127.0.0.1")


@pytest.mark.parametrize("unsafe", ["http://example.invalid", "http://127.0.0.1.example.invalid"])
def test_a_token_is_never_sent_over_plain_http(unsafe, grade, offline, monkeypatch):
    monkeypatch.setenv("EX8_TOKEN", "ex8_secret")
    assert "plain HTTP" in grade(unsafe)


def test_nothing_is_submitted_while_nbgrader_runs_the_notebook(grade, offline, monkeypatch):
    monkeypatch.setenv("EX8_TOKEN", "ex8_secret")
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    assert "nbgrader is running" in grade("http://127.0.0.1")


@pytest.mark.parametrize(
    ("respond", "reason"),
    [
        (lambda request: None, "could not be reached"),
        (lambda request: time.sleep(1), "did not answer"),
        (replying(502, b"<html>"), "answered HTTP 502"),
        (replying(200, b"<html>Sign in to the Wi-Fi"), "is not an ex8 server's"),
        (replying(307, headers="Location: /elsewhere\r\n"), "answered HTTP 307"),
        (replying(429, b'{"detail": "wait\\na little"}', "Content-Type: application/json\r\n"), "wait a little"),
    ],
)
def test_a_failure_is_one_line_and_then_a_labelled_local_check(respond, reason, grade, monkeypatch):
    monkeypatch.setenv("EX8_TOKEN", "ex8_secret")
    monkeypatch.setattr(client, "WAIT_SECONDS", 0.5)
    with fake_server(respond) as url:
        lines = grade(url).splitlines()
    assert lines[0].startswith("NOT submitted") and reason in lines[0] and "local self-check" in lines[1]


def test_a_lost_reply_is_retried_and_counts_once(server, grade, monkeypatch):
    url, tokens, folder = server
    seen = []

    def relay(request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        reply = requests.request(request.command, url + request.path, data=body, headers=dict(request.headers))
        seen.append(request.command)
        if seen != ["PUT"]:
            replying(reply.status_code, reply.content)(request)

    monkeypatch.setenv("EX8_TOKEN", tokens[2])
    with fake_server(relay) as proxy:
        assert grade(proxy).startswith("Submitted as student-03")
    with Course(folder) as course:
        assert seen[:3] == ["PUT", "PUT", "GET"] and len(read_sent_by(course, ["student-03"])) == 1


def test_with_no_verdict_in_time_it_says_that_the_work_is_stored(grade, monkeypatch):
    monkeypatch.setenv("EX8_TOKEN", "ex8_secret")
    monkeypatch.setattr(client, "VERDICT_SECONDS", 0.3)
    with fake_server(replying(202, b'{"student": "student-01", "verdicts": null}')) as url:
        assert grade(url).startswith("Submitted as student-01. Your work is stored")


def test_a_kernel_sends_its_cells_and_modules_and_hears_why_a_verdict_differs(server, tmp_path):
    url, tokens, folder = server
    for name in ("utils.py", "grader_config.json"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "ex8_exercise/helpers", tmp_path / "ex8_exercise/helpers")
    shutil.copy(ROOT / "ex8_exercise/__init__.py", tmp_path / "ex8_exercise")
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/mine.py").write_text(f"import numpy as np\n{COFI}")
    (tmp_path / "diary.py").write_text("private = 'thoughts'")
    (tmp_path / "one.txt").write_text("1")
    cells = [
        f"import os; os.environ.update(EX8_TOKEN='{tokens[0]}', EX8_ENDPOINT='{url}')  # diary",
        "print('an out' + 'put')",
        "import sys, utils, numpy as np; sys.path.append('lib'); grader = utils.Grader(); ONE = np.loadtxt('one.txt')",
        "from mine import cofiCostFunc",
        starting_with(GAUSSIAN, "X = X * ONE"),
        "grader[1] = estimateGaussian; grader[3] = cofiCostFunc; grader.grade()",
    ]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(book, resources={"metadata": {"path": str(tmp_path)}}).execute()
    said = " ".join(book.cells[-1].outputs[0].data["text/plain"].split())
    assert said.startswith("Submitted as student-01") and "This submission 70 / 100" in said
    assert "Part 1 passed on this computer, but not on the server" in said and "variable ONE" in said
    with Course(folder) as course:
        work = read_work(course, read_sent_by(course, ["student-01"])[-1].id)
    assert list(work.scripts) == ["utils.py", "lib/mine.py"]
    assert not re.search(f"{tokens[0]}|an output|thoughts", repr(work))


def test_a_very_long_session_still_fits_and_keeps_its_ends():
    cells = ["import numpy as np", *(f"x = {number}\n" * 20 for number in range(5000)), GAUSSIAN]
    kept = session._within_limits(cells)
    check_limits(kept)
    assert kept[0] == cells[0] and kept[-100:] == cells[-100:]
