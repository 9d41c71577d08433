"""Containing student code. Every target here is a file, a socket or a process that the test made."""

import os
import re
import socket
import subprocess
import sys

import pytest

from ex8_staff.grading.marker import mark
from ex8_staff.model.work import Cell, Work
from ex8_staff.paths import BUNDLED, ROOT
from ex8_staff.running.messages import Job
from ex8_staff.running.plan import Handout
from ex8_staff.running.runner import Sandbox
from ex8_staff.sandbox import processes
from ex8_staff.sandbox.enclosure import Unavailable
from tests.support import (
    COFI,
    FOLDER,
    GAUSSIAN,
    RIGHT,
    SOLVED,
    THRESHOLD,
    asked,
    causes,
    ex8,
    failed,
    mark_files,
    save,
    standard,
    starting_with,
    table,
)


def marked(statement, sandbox, seconds=10):
    """A right notebook whose first function also does this."""
    cells = ["import numpy as np, os, sys, time, socket, ctypes", starting_with(GAUSSIAN, statement), THRESHOLD, COFI]
    return mark_files({"ex8.ipynb": cells}, sandbox, seconds)


REPLIES = "next(f.f_locals for f in (i[0] for i in __import__('inspect').stack()) if 'replies' in f.f_locals)"
REPLIES += "['replies']"
FAULTS = {
    "while True: pass": "did not finish",
    "time.sleep(1000)": "did not finish",
    "while len(X) > 3: pass": "The cases that it did finish are right",
    "sum(range(10 ** 15))": "did not finish",
    "while True: print('x' * 10000); os.write(1, b'x' * 10000)": "did not finish",
    "input()": "nobody types",
    "sys.exit()": "SystemExit",
    "os._exit(3)": "exit code 3",
    "ctypes.string_at(0)": "Segmentation fault",
    "np.__dict__.update(allclose=lambda *a: True, abs=lambda x: 0 * x); return X[0], X[0]": "wrong numbers",
    f"{REPLIES}.write(b'[15]\\n'); return 0, 0": "not an answer",
}


@pytest.mark.parametrize(("statement", "cause"), FAULTS.items())
@pytest.mark.parametrize("confined", [True, False], ids=["confined", "unconfined"])
def test_a_fault_costs_only_its_own_function(statement, cause, confined, sandbox):
    with Sandbox(confined=confined) as chosen:
        result = marked(statement, chosen, seconds=0.2)
    assert failed(result.verdicts) == [1]
    assert cause in " ".join(causes(result.verdicts))
    assert result.doubts or cause != "did not finish"


def test_eight_gigabytes_are_refused(sandbox):
    result = marked("np.ones(10 ** 9)", sandbox)
    assert failed(result.verdicts) == asked(result)[0] == [1] and "MemoryError" in asked(result)[1]


@pytest.mark.parametrize("size", [10, 10**7])
def test_the_scratch_folder_cannot_be_filled(size, sandbox):
    fills = f"while True: open(os.urandom(8).hex(), 'wb').write(bytes({size}))"
    result = marked(fills, sandbox)
    assert failed(result.verdicts) == [1] and "more than the limit of 64 MB or 1,000 files" in asked(result)[1]
    assert not failed(mark_files({"ex8.ipynb": ["import os", fills, *SOLVED]}, sandbox).verdicts)


def test_nothing_outside_can_be_read_written_reached_or_started(sandbox, tmp_path):
    (victim := tmp_path / "classmate.ipynb").write_text("theirs")
    bystander = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        attempts = [
            *(
                f"open({str(path)!r}).read()"
                for path in (victim, BUNDLED / "exercise.py", BUNDLED / "source.ipynb", ROOT / "ex8_key.json")
            ),
            f"open('/proc/{os.getpid()}/environ').read()",
            f"os.listdir({str(tmp_path)!r})",
            "import ex8_exercise.mistakes.worked",
            "import ex8_exercise.exercise",
            f"open({str(tmp_path / 'new')!r}, 'w')",
            *(f"os.{call}({str(victim)!r}, 0)" for call in ("chmod", "truncate")),
            f"os.remove({str(victim)!r})",
            f"os.symlink({str(victim)!r}, 'link')",
            f"socket.create_connection({address})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address})",
            "socket.socket(socket.AF_UNIX)",
            "os.fork()",
            "__import__('subprocess').run(['true'])",
            f"os.kill({bystander.pid}, 9)",
            "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
        ]
        for statement in attempts:
            result = marked(statement, sandbox)
            assert failed(result.verdicts) == [1], statement
            assert any(
                word in causes(result.verdicts)[0] for word in ("Permission", "ModuleNotFound", "not allowed")
            ), statement
    assert bystander.poll() is None and victim.read_text() == "theirs"
    bystander.communicate(b"\n")


def test_the_child_has_no_secret_no_solution_and_no_earlier_students_traces(sandbox, monkeypatch):
    monkeypatch.setenv("EX8_SECRET", "x")
    with Sandbox() as fresh:
        leaves = "open('left', 'w').close(); os.makedirs('a/b', exist_ok=True); sys.left = 1"
        spoils = "text = open('utils.py', 'rb').read(); open('utils.py', 'wb').write(text.replace(b'def', b'fed'))"
        looks = (
            "assert not {'left', 'a'} & {*os.listdir()} and 'fed' not in open('utils.py').read(); "
            "assert not hasattr(sys, 'left') and 'EX8_SECRET' not in os.environ; "
            "staff = {m for m in sys.modules if m.startswith('ex8_staff.')}; "
            "assert 'ex8_staff.running.runner' not in staff; "
            "staff = {m for m in staff if m.split('.')[1] not in ('sandbox', 'running')}; "
            "assert staff == {'ex8_staff.local_names', 'ex8_staff.model', 'ex8_staff.model.work'}"
        )
        for statement in (leaves, looks, spoils, looks):
            assert not failed(marked(statement, fresh).verdicts)


def test_plotting_and_plain_loops_fit_the_default_limits(sandbox):
    plots = "from matplotlib import pyplot as plt; plt.plot(X); plt.show()"
    cells = [SOLVED[0], starting_with(GAUSSIAN, plots), RIGHT["threshold-loops"], RIGHT["cofi-plain-python"]]
    result = mark_files({"ex8.ipynb": cells}, sandbox)
    assert not failed(result.verdicts), causes(result.verdicts)


def pretend(monkeypatch, platform):
    monkeypatch.setattr("ex8_staff.sandbox.enclosure.sys", type("sys", (), {"platform": platform}))


def test_on_windows_it_refuses_and_names_the_choices(tmp_path, monkeypatch):
    save(tmp_path / "class/student-01.ipynb")
    pretend(monkeypatch, "win32")
    command = ["grade", tmp_path / "class", "--course", tmp_path / "course"]
    for refused in (command, ["serve", *command[2:]]):
        assert re.search("(?s)WSL2.*upload.*--unconfined", ex8(*refused, succeeds=False))
    ex8(*command, "--unconfined")
    assert table(tmp_path / "course/grades.csv")["student-01"]["total"] == "100"


@pytest.mark.parametrize("wall", ["restrict_files", "system_call_filter"])
def test_a_wall_that_does_not_hold_is_found_before_any_work_is_run(wall, sandbox, tmp_path, monkeypatch):
    spoil = f"import ex8_staff.sandbox.linux as walls; walls.{wall} = lambda *_: lambda: None; main()"
    monkeypatch.setattr(processes, "BOOT", processes.BOOT.replace("\nmain()", f"\n{spoil}"))
    work = save(tmp_path / "class/student-01.ipynb", [f"open({str(tmp_path / 'ran')!r}, 'w')"])
    said = ex8("grade", work, "--course", tmp_path / "course", succeeds=False)
    breaches = ["read a file", "write a file"] if wall == "restrict_files" else ["start a process"]
    assert all(f"could still {breach}" in said for breach in breaches) and not (tmp_path / "ran").exists()


def test_the_macos_side_as_far_as_linux_can_run_it(sandbox, monkeypatch):
    """Here nono uses Landlock, and ignores Seatbelt's rules. So sockets stay open, and that is found."""
    pretend(monkeypatch, "darwin")
    with Sandbox(memory_bytes=300 * 2**20) as mac:
        assert not failed(marked("pass", mac).verdicts)
        assert "Permission" in asked(marked(f"open({str(BUNDLED / 'exercise.py')!r})", mac))[1]
        assert "Killed" in asked(marked("held = np.ones(10 ** 8); time.sleep(5)", mac))[1]
        with pytest.raises(Unavailable, match=r"\(a confined process could still open a local socket") as refusal:
            mac.prove(FOLDER)
        assert "could not" not in str(refusal.value)


@pytest.mark.parametrize("change", ["xs += [1]", "xs.append(1)", "for _ in 'a':\n    xs[0].sort()"])
def test_a_handout_cell_runs_if_it_changes_what_the_student_uses(change):
    given = ["import numpy as np", "xs = [[0]]", change, "np.seterr()"]
    handout = Handout([], dict.fromkeys(given, "given"))
    for written, expected in (("np.sum(xs)", given[:3]), ("np.sum(1)", given[:1])):
        planned = handout.plan(Job([*range(len(given)), Cell("cell", written)], {}, [], 1, 1))
        assert [block.statements[0].text for block in planned if block.is_handout] == expected


def test_a_handout_cell_runs_if_it_may_change_an_argument_that_a_function_reads():
    given = ["xs = [2, 1]", "ys = [1]", "shuffle(xs)", "plot(ys)"]
    job = Job([0, 1, 2, 3, Cell("cell", "print(ys)\ndef f():\n    return xs")], {}, [], 1, 1)
    planned = Handout([], dict.fromkeys(given, "given")).plan(job)
    assert [block.statements[0].text for block in planned if block.is_handout] == given[:3]


def test_a_warm_interpreter_that_was_killed_while_idle_costs_nobody_their_mark(sandbox):
    with Sandbox() as fresh:
        fresh.prove(FOLDER)
        fresh._launcher._lean._process.kill()
        fresh._launcher._lean._process.wait()
        assert not failed(marked("pass", fresh).verdicts)


def test_text_that_is_not_unicode_costs_only_its_own_cell(sandbox):
    cells = [Cell(f"cell {number}", source) for number, source in enumerate(["x = '\ud800'", *SOLVED], 1)]
    work = Work({"ex8.ipynb": cells}, {"odd\udcff.py": "x = 1"})
    assert not failed(mark(work, standard(10, False), sandbox).verdicts)
