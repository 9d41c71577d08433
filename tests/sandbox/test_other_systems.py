"""Systems that we cannot run, imitated. Each refusal must say why, and what to do."""

import os
import socket
import subprocess
import sys
import sysconfig

import pytest

from ex8.errors import Ex8Error
from ex8_staff.running.runner import Sandbox
from ex8_staff.sandbox import processes, wire
from ex8_staff.sandbox.enclosure import Unavailable
from ex8_staff.store import drives
from tests.cli.test_install import WITHOUT_WALLS
from tests.support import EX8, FOLDER, SOLVED, failed, mark_files

# As in WSL2, where a rule for a folder under /mnt/c is accepted and has no effect.
IGNORES_RULES = """
from ex8_staff.sandbox import linux
restrict = linux.restrict_files
linux.restrict_files = lambda libraries, *rest: restrict([p for p in libraries if {drive!r} not in str(p)], *rest)
main()
"""


@pytest.mark.parametrize(
    ("missing_calls", "reason", "remedy"),
    [("landlock_create_ruleset", "does not offer Landlock", "lsm="), ("seccomp prctl", "no seccomp", "libseccomp2")],
)
def test_serving_on_a_kernel_without_a_wall_says_which_and_what_to_do(missing_calls, reason, remedy, tmp_path, sandbox):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", WITHOUT_WALLS, missing_calls, EX8, "serve", "--port", str(port)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "Broken pipe" not in done.stderr
    assert reason in done.stderr and remedy in done.stderr and "--unconfined" in done.stderr


@pytest.mark.parametrize("drive", [os.path.dirname(os.path.dirname(sysconfig.get_path("purelib"))), "ex8-given-"])
def test_walls_that_are_too_tight_are_found_before_they_fail_a_right_answer(drive, sandbox, monkeypatch):
    boot = processes.BOOT.replace("\nmain()", IGNORES_RULES.format(drive=drive))
    monkeypatch.setattr(processes, "BOOT", boot)
    with Sandbox() as tight, pytest.raises(Unavailable, match="(?s)could not read .*local Linux disk.*/mnt/c"):
        tight.prove(FOLDER)


def test_grading_works_where_each_socket_must_be_acknowledged(sandbox, monkeypatch):
    as_on_a_mac = "\nfrom ex8_staff.sandbox import wire; wire.ACKNOWLEDGES_SOCKETS = True; main()"
    monkeypatch.setattr(processes, "BOOT", processes.BOOT.replace("\nmain()", as_on_a_mac))
    monkeypatch.setattr(wire, "ACKNOWLEDGES_SOCKETS", True)
    with Sandbox() as mac:
        assert not failed(mark_files({"ex8.ipynb": SOLVED}, mac).verdicts)


def test_a_mac_is_the_same_computer_on_another_network(tmp_path, monkeypatch):
    def on(name, hardware):
        ioreg = tmp_path / "ioreg"
        ioreg.write_text(f'#!/bin/sh\necho \'    "IOPlatformUUID" = "{hardware}"\'')
        ioreg.chmod(0o755)
        monkeypatch.setattr(drives, "IOREG", ioreg)
        monkeypatch.setattr("platform.system", lambda: "Darwin")
        monkeypatch.setattr("platform.node", lambda: name)
        drives.keep_to_one_computer(tmp_path)

    on("laptop.local", "AAAA")
    on("wifi-17.example.edu", "AAAA")
    with pytest.raises(Ex8Error, match="used from laptop.local. Work there"):
        on("laptop.local", "BBBB")
