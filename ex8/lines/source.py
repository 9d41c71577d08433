"""The text of a student's function and of its helpers, with where each came from."""

import ast
import inspect
import linecache
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ex8.calling.namespace import functions_in, globals_read
from ex8.judging.verdict import Line
from ex8.kernel import current_shell

LIBRARIES = (  # that a copy of the function may import
    "numpy", "scipy", "pandas", "math", "statistics", "itertools", "collections", "functools", "operator", "heapq",
    "bisect", "copy", "re", "string", "datetime", "dataclasses", "typing",
)  # fmt: skip
MAX_CONSTANT = 1000  # characters


@dataclass(frozen=True)
class Excerpt:
    """Some whole lines of a cell or a file."""

    place: str  # the cell or the file
    first_line: int  # its number there
    text: str

    def line(self, number: int) -> str:
        """One line, counting from 1 at the excerpt's start, as its syntax tree does."""
        return self.text.split("\n")[number - 1]

    def statement_at(self, number: int, remark: str, table: str = "") -> Line:
        """As `quoted`, with the further lines of a simple statement that starts there."""
        last = number
        for node in ast.walk(ast.Module(parsed(self), [])):
            if isinstance(node, ast.stmt) and node.lineno == number and not hasattr(node, "body"):
                last = node.end_lineno or number
        text = "\n".join(self.line(one).rstrip() for one in range(number, last + 1))
        return replace(self.quoted(number, remark, table), text=text)

    def quoted(self, number: int, remark: str, table: str = "") -> Line:
        """That line as the student is shown it, with its number in the cell or the file."""
        return Line(self.place, self.first_line + number - 1, self.line(number).rstrip(), remark, table)


def excerpts_of(function: Any) -> list[Excerpt]:
    """The text of a live function or class and its helpers.

    What it takes from libraries, and plain numbers, are written out as statements, so that a copy can run by itself.
    """
    used = globals_read(function) | {getattr(function, "__name__", ""): function}
    excerpts = []
    for name, value in used.items():
        is_a_definition = inspect.isfunction(value) or inspect.isclass(value)
        if is_a_definition and value.__module__ == function.__module__:
            with suppress(OSError, SyntaxError, StopIteration):  # its source is not to be had
                excerpts.append(_excerpt_of(value))
        else:
            for statement in _statements_that_set(name, value):
                excerpts.append(Excerpt("", 1, statement))
    return excerpts


def _excerpt_of(definition: Any) -> Excerpt:
    """A class in a notebook has no file, so it is found by one of its methods."""
    if inspect.isfunction(definition):
        lines, first_line = inspect.getsourcelines(definition)
        return Excerpt(_place(definition.__code__.co_filename), first_line, "".join(lines))
    methods = functions_in(definition, definition.__module__)
    code = next(method.__code__ for method in methods if method.__code__.co_filename != "<string>")
    lines = linecache.getlines(code.co_filename)
    for node in ast.parse("".join(lines)).body:
        if isinstance(node, ast.ClassDef) and node.name == definition.__name__:
            first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            return Excerpt(_place(code.co_filename), first_line, "".join(lines[first_line - 1 : node.end_lineno]))
    raise OSError("the class is not beside its methods")


def parsed(excerpt: Excerpt) -> list[ast.stmt]:
    """Its statements, or none if it is not valid Python."""
    try:
        return ast.parse(excerpt.text).body
    except (SyntaxError, ValueError):
        return []


def _statements_that_set(name: str, value: Any) -> list[str]:
    """For a module, a constant or an imported function. Anything else, such as the notebook's data, has none."""
    if inspect.ismodule(value):
        return [f"import {value.__name__} as {name}"]
    if isinstance(value, (int, float)):
        return [f"{name} = {value}"]
    if name.isupper() and isinstance(value, (str, tuple, list, set, dict)) and len(value) < MAX_CONSTANT:
        return [f"{name} = {value!r}"]
    real_name = getattr(value, "__name__", "")
    statements = []
    for library in (*LIBRARIES, "numpy.linalg", "scipy.linalg"):
        if library in sys.modules and vars(sys.modules[library]).get(real_name) is value:
            statements.append(f"from {library} import {real_name} as {name}")
    if inspect.isfunction(value) and not statements:  # it may be one of the handout's
        statements.append(f"from {value.__module__} import {real_name} as {name}")
    return statements


def _place(filename: str) -> str:
    """What to call the cell or the file that some code was compiled from."""
    compiler = getattr(current_shell(), "compile", None)
    if compiler is not None and hasattr(compiler, "format_code_name"):
        label = compiler.format_code_name(filename)  # as in ("Cell", "In[3]")
        if label:
            return "cell " + label[1].removeprefix("In")
    if "ipy" in filename and not os.path.exists(filename):
        return "its cell"  # Colab's IPython does not tell which it was
    return os.path.basename(filename).strip("<>")
