"""What student code finds when it imports.

A child is forked from one of two interpreters, neither of which ever changes. The lean one has NumPy. The other has all
of SLOW_MODULES too, and is used only for work that asks for one. So nothing depends on who was graded before.
"""

import ast
import importlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import Any

from ex8_staff.local_names import NEVER_REPLACED
from ex8_staff.running import jupyter
from ex8_staff.running.statements import FUTURE, for_this_python

__tracebackhide__ = True  # a student's traceback leaves out this file's lines

NEWER_SYNTAX = "ex8_staff.running.newer_syntax"
SLOW_PACKAGES = ("matplotlib", "scipy", "pandas", "sklearn", "IPython", NEWER_SYNTAX)
SLOW_MODULES = (
    "matplotlib.pyplot", "scipy.io", "scipy.optimize", "scipy.sparse", "scipy.stats", "pandas", "sklearn.metrics",
    "tqdm", "requests", "ex8.config",
)  # fmt: skip


def load_newer_syntax() -> None:
    """Before the walls are built, since they hide its file. Without LibCST, work that needs it goes to review."""
    with suppress(ImportError):
        importlib.import_module(NEWER_SYNTAX)


def load_slow_modules() -> None:
    """Import those that are installed, and start the IPython shell."""
    for name in SLOW_MODULES:
        with suppress(Exception):
            importlib.import_module(name)
    jupyter.shell()


class SlowImportAlarm:
    """For sys.meta_path. It calls `ring` when one of the slow packages is about to be imported."""

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring

    def find_spec(self, name: str, *_: object) -> None:
        if name in SLOW_PACKAGES:
            self._ring()


def move_in(modules: dict[str, str]) -> None:
    """Put the student's files where they were at home. An import that finds nothing else looks in their folders."""
    standard = [entry for entry in sys.path if not entry.endswith("-packages")]
    place = len(standard)
    sys.path[place:place] = ["", os.getcwd()]  # after the standard library, as in a kernel
    for name, text in modules.items():
        with suppress(OSError, ValueError):
            path = Path(name.replace("../", "above/")).absolute()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)  # it may be a link to one of ours
            path.write_text(for_this_python(text), encoding="utf-8")
            sys.path.append(str(path.parent))
            _make_way_for(name.split("/")[0].removesuffix(".py"))


def make_way_for_the_handout(modules: set[str]) -> None:
    """In a child, since the interpreter that it is forked from serves other exercises too."""
    for name in modules:
        _make_way_for(name)


def _make_way_for(package: str) -> None:
    """A requests.py beside the notebook comes before a library of that name, even if the library is loaded."""
    if package in sys.modules and package not in NEVER_REPLACED:
        for name in list(sys.modules):
            if name.partition(".")[0] == package:
                del sys.modules[name]


def load_files_as_at_home() -> None:
    """From now on, a Python file is found by its name if its path is not here, and is read as a cell is."""
    read = SourceFileLoader.get_data
    compile_library = SourceFileLoader.source_to_code
    scratch = Path.cwd()

    def get_data(loader: SourceFileLoader, path: str) -> bytes:
        if str(path).endswith(".py") and not os.path.exists(path):  # such as /content/drive/MyDrive/ex8/utils.py
            path = str(next(scratch.rglob(Path(path).name), path))
        return read(loader, path)

    def source_to_code(loader: SourceFileLoader, data: Any, path: Any, *more: Any, **options: Any) -> CodeType:
        if Path(path).exists() and not Path(path).absolute().is_relative_to(scratch):
            return compile_library(loader, data, path, *more, **options)
        tree = ast.parse(for_this_python(decode_source(data)), path)
        return compile(tree, path, "exec", FUTURE, dont_inherit=True)

    for method in (get_data, source_to_code):
        setattr(SourceFileLoader, method.__name__, method)
