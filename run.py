"""Sets up .venv, then opens the notebook (no arguments), runs the tests (`test`) or runs `ex8 ARGS`."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = (HERE / "ex8_staff").is_dir()  # a handout has no staff side
PYTHON = HERE / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(for_tests: bool) -> None:
    lists = (HERE / name for name in ("requirements.txt", "ex8_staff/requirements.txt", "pyproject.toml"))
    wanted = b"".join(path.read_bytes() for path in lists if path.exists())
    wanted += os.fsencode(HERE)  # an environment does not survive a move
    installed, with_tests = HERE / ".venv" / "installed", HERE / ".venv" / "installed-for-tests"
    is_current = PYTHON.exists() and installed.exists() and installed.read_bytes() == wanted
    if is_current and (with_tests.exists() or not for_tests):
        return
    print("Setting up .venv. This happens once, and takes a minute or two.", flush=True)
    if not is_current:
        venv.create(HERE / ".venv", with_pip=True, symlinks=os.name != "nt", clear=installed.exists())
    packages = ["--editable", ".[dev]" if for_tests else "."] if CHECKOUT else ["--requirement", "requirements.txt"]
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", *packages], cwd=HERE):
        sys.exit("The packages could not be installed. Check the network, then run this again.")
    for mark in [installed, *[with_tests] * for_tests]:
        mark.write_bytes(wanted)


def main(arguments: "list[str]") -> int:
    if arguments[:1] == ["test"] and not CHECKOUT:
        sys.exit("The handout has no test suite. Check your work in the notebook.")
    set_up(arguments[:1] == ["test"])
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if not arguments:
        notebook = json.loads((HERE / "ex8_key.json").read_bytes())["name"] + ".ipynb"
        as_root = os.name != "nt" and os.geteuid() == 0
        command = [str(PYTHON), "-m", "jupyterlab", notebook, *["--allow-root"] * as_root]
        os.chdir(HERE)
    elif arguments[0] == "test":
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
        os.chdir(HERE)
    elif CHECKOUT:  # not `-m`, which would import from the current folder: it may hold students' files
        command = [str(PYTHON.with_name("ex8")), *arguments]
    else:
        command = [str(PYTHON), "-m", "ex8", *arguments]
        os.environ["PYTHONPATH"] = str(HERE)
    if os.name == "nt":
        return subprocess.call(command)
    os.execv(command[0], command)


if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("ex8 needs Python 3.10 or newer.")
    sys.exit(main(sys.argv[1:]))
