"""A function's text, with that of its helpers, and what of it may safely be run again and again."""

import ast
import inspect
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ex8.calling.namespace import globals_read
from ex8.judging.verdict import Line
from ex8.kernel import current_shell

LIBRARIES = ("numpy", "scipy", "math", "statistics", "itertools")
# The parts of those libraries that reach files, or keep a state that the notebook would notice.
NOT_ARITHMETIC = re.compile(
    r"__.*|(save|load|dump|seterr|setbuf|set_|ctypes|open).*|.*(file|txt|memmap|regex|Source)"
    r"|io|lib|os|sys|f2py|testing|datasets|random|rvs"
)
NOT_PLAIN = (ast.Global, ast.ClassDef, ast.AsyncFunctionDef, ast.Yield, ast.YieldFrom)


@dataclass(frozen=True)
class Excerpt:
    place: str  # a cell or a file
    first_line: int
    text: str

    def line(self, number: int) -> str:
        return self.text.split("\n")[number - 1]

    def quoted(self, number: int, remark: str, table: str = "") -> Line:
        return Line(self.place, self.first_line + number - 1, self.line(number).rstrip(), remark, table)


def excerpts_of(function: Any) -> list[Excerpt]:
    """From a live function. What it takes from libraries, and plain numbers, are written out as statements."""
    found = []
    for name, value in (globals_read(function) | {getattr(function, "__name__", ""): function}).items():
        if inspect.isfunction(value) and value.__module__ == function.__module__:
            with suppress(OSError, SyntaxError):
                lines, first = inspect.getsourcelines(value)
                found.append(Excerpt(_place(value.__code__.co_filename), first, "".join(lines)))
        elif inspect.ismodule(value):
            found.append(Excerpt("", 1, f"import {value.__name__} as {name}"))
        elif isinstance(value, (int, float)):
            found.append(Excerpt("", 1, f"{name} = {value}"))
        else:
            own = getattr(value, "__name__", "")
            homes = (home for home in (*LIBRARIES, "numpy.linalg", "scipy.linalg") if home in sys.modules)
            found += [
                Excerpt("", 1, f"from {home} import {own} as {name}")
                for home in homes
                if vars(sys.modules[home]).get(own) is value
            ]
    return found


def _place(filename: str) -> str:
    """Colab's IPython does not tell which cell it was."""
    name_of = getattr(getattr(current_shell(), "compile", None), "format_code_name", None)
    if label := name_of and name_of(filename):
        return f"cell {label[1].removeprefix('In')}"
    return "its cell" if "ipy" in filename and not os.path.exists(filename) else os.path.basename(filename).strip("<>")


def parsed(excerpt: Excerpt) -> list[ast.stmt]:
    with suppress(SyntaxError, ValueError):
        return ast.parse(excerpt.text).body
    return []


def statements(excerpts: list[Excerpt]) -> Iterator[tuple[Excerpt, ast.stmt]]:
    """The definitions, imports and constants that do nothing but compute."""
    for excerpt, node in ((own, node) for own in excerpts for node in parsed(own)):
        is_constant = isinstance(node, ast.Assign) and not any(isinstance(n, ast.Call) for n in ast.walk(node))
        is_definition = isinstance(node, ast.FunctionDef) and not node.decorator_list
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            node.names = [alias for alias in node.names if _is_arithmetic(node, alias)]
            yield from [(excerpt, node)] * bool(node.names)
        elif (is_constant or is_definition) and all(map(_only_computes, ast.walk(node))):
            yield excerpt, node


def _only_computes(node: ast.AST) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom():
            return all(_is_arithmetic(node, alias) for alias in node.names)
        case ast.Attribute(attr=name) | ast.Call(func=ast.Name(id=name)):
            return not NOT_ARITHMETIC.fullmatch(name)
    return not isinstance(node, NOT_PLAIN)


def _is_arithmetic(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> bool:
    path = (f"{statement.module}.{alias.name}" if isinstance(statement, ast.ImportFrom) else alias.name).split(".")
    return path[0] in LIBRARIES and not any(map(NOT_ARITHMETIC.fullmatch, path))
