"""The code to submit: the cells that this kernel has run, and the student's own modules. Never an output or a token."""

import linecache
import re
import sys
import tokenize
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ex8.kernel import current_shell
from ex8.submitting.credentials import without_tokens

MAX_CELLS, MAX_CHARACTERS, MAX_LINES = 1500, 400_000, 15_000  # inside the server's limits, with room for modules
STANDARD_LIBRARY = str(Path(tokenize.__file__).parent)
IMPORTING = re.compile(r"(?:from +[\w.]+ +)?(?:import|%run\b)[^\n#;]*")


def code_to_submit(functions: Iterable[Callable[..., Any]], folder: Path, supplied: Sequence[str]) -> dict[str, Any]:
    """Outside a notebook, the files that define the registered functions stand in for cells."""
    if shell := current_shell():
        cells, scripts = _within_limits(shell.history_manager.input_hist_raw[1:]), {}
    else:
        files = {getattr(function, "__globals__", {}).get("__file__") or _file_of(function) for function in functions}
        cells, scripts = [], {_script_name(name): "".join(linecache.getlines(name)) for name in sorted(files)}
    modules = _own_modules([*cells, *scripts.values()], [Path.cwd(), folder], supplied) | scripts
    return {
        "cells": [without_tokens(cell) for cell in cells],
        "modules": {
            name: without_tokens(text) for name, text in modules.items() if text or name.endswith("__init__.py")
        },
    }


def _file_of(function: Callable[..., Any]) -> str:
    return getattr(getattr(function, "__code__", None), "co_filename", "")


def _script_name(path: str) -> str:
    return re.sub(r"[^\w-]", "_", Path(path).stem or "script") + ".py"


def _within_limits(cells: list[str]) -> list[str]:
    """After a very long session, keep each cell's first and last run, and then as many of the latest as fit."""

    def fits(some: list[str]) -> bool:
        text = "".join(some)
        return (
            len(some) <= MAX_CELLS and len(text) <= MAX_CHARACTERS and text.count("\n") + text.count(";") <= MAX_LINES
        )

    if fits(cells):
        return cells
    runs = list(enumerate(cells))
    ends = {*{cell: index for index, cell in runs}.values(), *{cell: index for index, cell in runs[::-1]}.values()}
    kept = [cells[index] for index in sorted(ends)]
    start = sum("import " in cell for cell in kept[:1])  # the first cell sets everything up
    while not fits(kept) and len(kept) > start:
        del kept[start : start + 10]
    return kept


def _own_modules(sources: list[str], folders: list[Path], supplied: Sequence[str]) -> dict[str, str]:
    """The Python files in the assignment's folder that this code imports or runs, and those that they import."""
    candidates = [(path.stem, path) for folder in folders for path in folder.glob("*.py") if path.stem != "run"]
    for name, module in list(sys.modules.items()):
        if (
            (file := getattr(module, "__dict__", {}).get("__file__"))
            and "-packages" not in file
            and not file.startswith(STANDARD_LIBRARY)
        ):
            candidates.append((name.partition(".")[0], Path(file).absolute()))
    found: dict[str, str] = {}
    while sources:
        wanted, sources = set(re.findall(r"[\w-]+", " ".join(IMPORTING.findall("\n".join(sources))))) - {"ex8"}, []
        for name, path in candidates:
            folder = next((folder for folder in folders if name in wanted and path.is_relative_to(folder)), None)
            if (
                folder
                and path.suffix == ".py"
                and (own := path.relative_to(folder).as_posix()) not in (*found, *supplied)
            ):
                with suppress(OSError, SyntaxError, ValueError), tokenize.open(path) as file:
                    sources.append(found.setdefault(own, file.read()))
    return found
