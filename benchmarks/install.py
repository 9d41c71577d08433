"""Times the first run.py against pip, for a student and for an instructor. Every run has cold caches of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil

from benchmarks.machine import set_up
from ex8_staff.paths import ROOT
from tests.support import ex8


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float  # of the processes that were waited for


def cost_of(step: Callable[[], object]) -> Cost:
    before = os.times()
    step()
    after = os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(after.elapsed - before.elapsed, cpu_seconds)


class FirstRun:
    """A fresh copy of a handout or a clone, with empty caches."""

    def __init__(self, original: Path, place: Path) -> None:
        self.folder = shutil.copytree(original, place / "ex8")
        self.is_clone = (self.folder / "ex8_staff").exists()
        self.python = self.folder / ".venv/bin/python"
        self.runtime = place / "jupyter"
        self.environment = os.environ | {
            "XDG_CACHE_HOME": str(place / "cache"),
            "PIP_CACHE_DIR": str(place / "cache/pip"),
            "UV_CACHE_DIR": str(place / "cache/uv"),
            "JUPYTER_RUNTIME_DIR": str(self.runtime),
            "PYTHONPATH": "",
            "PATH": f"{self.python.parent}{os.pathsep}{os.environ['PATH']}",
        }

    def run(self, *command: object) -> None:
        subprocess.run(list(map(str, command)), cwd=self.folder, env=self.environment, check=True, capture_output=True)

    def install_with_pip(self) -> None:
        self.run(sys.executable, "-m", "venv", ".venv")
        packages = ["--editable", "."] if self.is_clone else ["--requirement", "requirements.txt"]
        self.run(self.python, "-m", "pip", "install", *packages)

    def install_with_run_py(self) -> None:
        self.run(sys.executable, "-c", "import run; run.set_up(for_tests=False)")

    def use(self) -> None:
        """An instructor grades the example class. A student opens JupyterLab, and runs the cells before part 1."""
        if self.is_clone:
            self.run(self.python.with_name("ex8"), "grade", "examples/class")
            return
        command = [self.python, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment, stderr=subprocess.DEVNULL) as server:
            while not list(self.runtime.glob("jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.1)
            server.kill()
        self.run(self.python.with_name("jupyter-execute"), "start.ipynb")

    def background_cpu_seconds(self) -> float:
        """Wait for whatever run.py left compiling."""
        seconds = 0.0
        for process in psutil.process_iter(["cmdline"]):
            if str(self.python) in (process.info["cmdline"] or []):
                with suppress(psutil.NoSuchProcess):
                    while process.status() != psutil.STATUS_ZOMBIE:
                        seconds = process.cpu_times().user + process.cpu_times().system
                        time.sleep(0.1)
        return seconds


def handout_in(place: Path) -> Path:
    ex8("release", "--out", place)
    notebook = nbformat.read(place / "ex8/ex8.ipynb", 4)
    ids = [cell.id for cell in notebook.cells]
    notebook.cells = notebook.cells[: ids.index("part1")]
    nbformat.write(notebook, place / "ex8/start.ipynb")
    return place / "ex8"


def clone_in(place: Path) -> Path:
    subprocess.run(["git", "checkout-index", "--all", f"--prefix={place}/"], cwd=ROOT, check=True)
    return place


def compare(who: str, original: Path, place: Path) -> None:
    theirs = FirstRun(original, place / "pip")
    pip_install = cost_of(theirs.install_with_pip)
    pip_use = cost_of(theirs.use)
    ours = FirstRun(original, place / "run")
    our_install = cost_of(ours.install_with_run_py)
    our_use = cost_of(ours.use)
    report(f"{who}, installing", [pip_install], [our_install])
    report(f"{who}, with the first use", [pip_install, pip_use], [our_install, our_use])
    print(f"{who}, compiling in the background: {ours.background_cpu_seconds():.1f} s CPU", flush=True)


def report(what: str, with_pip: list[Cost], with_run_py: list[Cost]) -> None:
    pip_wall, pip_cpu = map(sum, zip(*with_pip, strict=True))
    our_wall, our_cpu = map(sum, zip(*with_run_py, strict=True))
    print(
        f"{what}: pip {pip_wall:.1f} s ({pip_cpu:.1f} s CPU), run.py {our_wall:.1f} s ({our_cpu:.1f} s CPU); "
        f"ratio 1/{pip_wall / our_wall:.1f} (CPU 1/{pip_cpu / our_cpu:.1f})"
    )


def main() -> None:
    print(set_up())
    with tempfile.TemporaryDirectory() as temporary:
        place = Path(temporary).resolve()
        compare("Student", handout_in(place / "release"), place / "student")
        compare("Instructor", clone_in(place / "clone"), place / "instructor")


if __name__ == "__main__":
    main()
