"""Sets up .venv, then opens the notebook (no arguments), runs the tests (`test`) or runs `ex8 ARGS`."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = (HERE / "ex8_staff").is_dir()  # a handout has no staff side
VENV = HERE / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
INSTALLED = VENV / "installed"  # holds the requirements that were last installed
INSTALLED_FOR_TESTS = VENV / "installed-for-tests"


def requirements() -> bytes:
    """All that the environment depends on. When this changes, it is made afresh."""
    wanted = b""
    for name in ("requirements.txt", "ex8_staff/requirements.txt", "pyproject.toml"):
        if (HERE / name).exists():
            wanted += (HERE / name).read_bytes()
    return wanted + os.fsencode(HERE)  # an environment does not survive a move


def set_up(for_tests: bool) -> None:
    """Make .venv and install the packages, unless that is done already."""
    wanted = requirements()
    is_current = PYTHON.exists() and INSTALLED.exists() and INSTALLED.read_bytes() == wanted
    if is_current and (INSTALLED_FOR_TESTS.exists() or not for_tests):
        return
    print("Setting up .venv. This happens once, and takes a minute or two.", flush=True)
    if not is_current:
        venv.create(VENV, with_pip=True, symlinks=not WINDOWS, clear=INSTALLED.exists())
    packages = ["--requirement", "requirements.txt"]
    if CHECKOUT:
        packages = ["--editable", ".[dev]" if for_tests else "."]
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", *packages], cwd=HERE):
        sys.exit("The packages could not be installed. Check the network, then run this again.")
    INSTALLED.write_bytes(wanted)
    if for_tests:
        INSTALLED_FOR_TESTS.write_bytes(wanted)


def jupyter_command() -> "list[str]":
    """The command that opens this exercise's notebook."""
    key = json.loads((HERE / "ex8_key.json").read_bytes())
    command = [str(PYTHON), "-m", "jupyterlab", key["name"] + ".ipynb"]
    if not WINDOWS and os.geteuid() == 0:
        command.append("--allow-root")
    return command


def main(arguments: "list[str]") -> int:
    for_tests = arguments[:1] == ["test"]
    if for_tests and not CHECKOUT:
        sys.exit("The handout has no test suite. Check your work in the notebook.")
    set_up(for_tests)
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if not arguments:
        command = jupyter_command()
        os.chdir(HERE)
    elif for_tests:
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
        os.chdir(HERE)
    elif CHECKOUT:  # not `-m`, which would import from the current folder: it may hold students' files
        command = [str(PYTHON.with_name("ex8")), *arguments]
    else:
        command = [str(PYTHON), "-m", "ex8", *arguments]
        os.environ["PYTHONPATH"] = str(HERE)
    if os.name == "nt":  # Windows cannot replace a process
        return subprocess.call(command)
    os.execv(command[0], command)


if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("ex8 needs Python 3.10 or newer.")
    sys.exit(main(sys.argv[1:]))
