"""Lets the search see into a student's own Python files. Their functions are copied as if they were the notebook's."""

import ast
import inspect
from pathlib import Path
from typing import Any

from ex8.calling.namespace import globals_read
from ex8.judging.key import Key
from ex8.lines.source import Excerpt, excerpts_of


def excerpts_from_modules(function: Any, key: Key) -> list[Excerpt]:
    """The helpers that a live function takes from files beside the notebook, other than the handout's."""
    given = {name.partition(".")[0] for name in key.pure}
    excerpts = []
    for value in globals_read(function).values():
        module = inspect.getmodule(value)
        file = Path(getattr(module, "__file__", None) or "")
        is_beside = file.suffix == ".py" and file.resolve().parent == Path.cwd().resolve()
        if not module or not is_beside or module.__name__ in {function.__module__, *given}:
            continue
        helpers = list(vars(module).values()) if value is module else [value]
        for helper in helpers:
            if inspect.isfunction(helper) and helper.__module__ == module.__name__:
                excerpts += excerpts_of(helper)
    return list(dict.fromkeys(excerpts))


class _Module:
    """Stands for one of those files. Its functions are looked up among the copy's, edits and all."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names

    def __getattr__(self, name: str) -> Any:
        if name not in self._names:
            raise NameError(name)
        return self._names[name]


def took_over(statement: ast.stmt, excerpts: list[Excerpt], names: dict[str, Any]) -> bool:
    """If the statement imports from a file among the excerpts, this does its work, so that it need not be run."""
    files = {Path(excerpt.place).stem for excerpt in excerpts if excerpt.place.endswith(".py")}
    match statement:
        case ast.Import(names=[alias]) if alias.name in files:
            names[alias.asname or alias.name] = _Module(names)
            return True
        case ast.ImportFrom(module=module, names=aliases) if module in files:
            for alias in aliases:
                if alias.asname and alias.name in names:
                    names[alias.asname] = names[alias.name]
            return True
    return False
