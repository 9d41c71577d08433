"""The code to submit: the cells that this kernel has run, and the student's own modules. Never an output or a token."""

import linecache
import re
import sys
import tokenize
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ex8.kernel import current_shell
from ex8.submitting.credentials import without_tokens

# These are inside the server's limits, with room for modules.
MAX_CELLS = 1500
MAX_CHARACTERS = 400_000
MAX_LINES = 15_000

STANDARD_LIBRARY = str(Path(tokenize.__file__).parent)
IMPORTING = re.compile(r"(?:from +[\w.]+ +)?(?:import|%run\b)[^\n#;]*")


class _Module(NamedTuple):
    name: str  # that an import would mention: its top package, if it is in one
    path: Path


def code_to_submit(functions: Iterable[Callable[..., Any]], folder: Path, supplied: Sequence[str]) -> dict[str, Any]:
    """The cells and the modules. Outside a notebook, the files that define the functions stand in for cells."""
    cells = []
    scripts = {}
    shell = current_shell()
    if shell:
        cells = _within_limits(shell.history_manager.input_hist_raw[1:])
    else:
        for path in sorted({_file_of(function) for function in functions}):
            scripts[_script_name(path)] = "".join(linecache.getlines(path))

    imported = _imported_modules([*cells, *scripts.values()], [Path.cwd(), folder], supplied)
    modules = {}
    for name, text in (imported | scripts).items():
        if text or name.endswith("__init__.py"):
            modules[name] = without_tokens(text)
    return {"cells": [without_tokens(cell) for cell in cells], "modules": modules}


def _file_of(function: Callable[..., Any]) -> str:
    """A variable's value does not tell where it was set, so it is taken to be from the script that is running."""
    module = sys.modules.get(getattr(function, "__module__", "") if callable(function) else "__main__")
    names = getattr(function, "__globals__", getattr(module, "__dict__", {}))
    code = getattr(function, "__code__", None)
    return names.get("__file__") or getattr(code, "co_filename", "")


def _script_name(path: str) -> str:
    return re.sub(r"[^\w-]", "_", Path(path).stem or "script") + ".py"


def _within_limits(cells: list[str]) -> list[str]:
    """After a very long session, keep each cell's first and last run, and then as many of the latest as fit."""
    if _fit(cells):
        return cells
    first_runs: dict[str, int] = {}
    last_runs: dict[str, int] = {}
    for index, cell in enumerate(cells):
        first_runs.setdefault(cell, index)
        last_runs[cell] = index
    indexes = {*first_runs.values(), *last_runs.values()}
    kept = [cells[index] for index in sorted(indexes)]

    start = 1 if "import " in kept[0] else 0  # a first cell that sets everything up must stay
    while not _fit(kept) and len(kept) > start:
        del kept[start : start + 10]
    return kept


def _fit(cells: list[str]) -> bool:
    text = "".join(cells)
    lines = text.count("\n") + text.count(";")
    return len(cells) <= MAX_CELLS and len(text) <= MAX_CHARACTERS and lines <= MAX_LINES


def _imported_modules(sources: list[str], folders: list[Path], supplied: Sequence[str]) -> dict[str, str]:
    """The Python files in these folders that the code imports or runs, and those that they import in turn."""
    candidates = _possible_modules(folders)
    found: dict[str, str] = {}
    while sources:
        wanted = _words_in_imports(sources) - {"ex8"}
        sources = []
        for module in candidates:
            if module.name not in wanted:
                continue
            place = _place_in(folders, module.path)
            if not place.endswith(".py") or place in found or place in supplied:
                continue
            with suppress(OSError, SyntaxError, ValueError), tokenize.open(module.path) as file:
                found[place] = file.read()
                sources.append(found[place])
    return found


def _possible_modules(folders: list[Path]) -> list[_Module]:
    """The folders' Python files, and every loaded module that is not a library's."""
    modules = []
    for folder in folders:
        for path in folder.glob("*.py"):
            if path.stem != "run":
                modules.append(_Module(path.stem, path))
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and "-packages" not in file and not file.startswith(STANDARD_LIBRARY):
            modules.append(_Module(name.partition(".")[0], Path(file).absolute()))
    return modules


def _words_in_imports(sources: list[str]) -> set[str]:
    statements = IMPORTING.findall("\n".join(sources))
    return set(re.findall(r"[\w-]+", " ".join(statements)))


def _place_in(folders: list[Path], path: Path) -> str:
    """Its path from the first of the folders that holds it, or nothing."""
    for folder in folders:
        if path.is_relative_to(folder):
            return path.relative_to(folder).as_posix()
    return ""
