"""Writes a hook as source code for a key. Hooks run in the student's kernel, so no solution may go with one."""

import ast
import inspect
import textwrap
from types import FunctionType
from typing import Any

from ex8.calling.namespace import nested_codes
from ex8.errors import Ex8Error
from ex8.judging.key import Hook
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.exercise.function import Function


def hook_source(hook: Hook, folder: ExerciseFolder) -> str:
    """Code that sets the name `hook`, with all that the hook needs from the definition."""
    writer = _Writer(hook, folder)
    writer.add("hook", hook)
    return "\n".join(["from __future__ import annotations", *writer.statements])


class _Writer:
    """Collects one statement for each name that a hook needs, each after those that it needs itself."""

    def __init__(self, hook: Hook, folder: ExerciseFolder) -> None:
        self.statements: list[str] = []
        self._hook = hook
        self._folder = folder
        self._seen: set[str] = set()

    def add(self, name: str, value: Any) -> None:
        if name in self._seen:
            return
        self._seen.add(name)
        if isinstance(value, Function):
            raise self._refusal(f"so it cannot call the solution {name}. It gets its results.")
        if inspect.isfunction(value) and value.__module__ == "exercise":
            statement = self._definition(name, value)
        elif inspect.ismodule(value) or callable(value):
            statement = self._import(name, value)
        else:
            statement = self._constant(name, value)
        self.statements.append(statement)

    def _definition(self, name: str, function: FunctionType) -> str:
        node = _without_decorators(function)
        for needed in _globals_used(function, node):
            self.add(needed, function.__globals__[needed])
        return f"{ast.unparse(node)}\n{name} = {node.name}"

    def _import(self, name: str, value: Any) -> str:
        file = getattr(inspect.getmodule(value), "__file__", None)
        kept_back = set(self._folder.definition_files.values()) - set(self._folder.given_files.values())
        if any(str(path) == file for path in kept_back):
            raise self._refusal(f"and needs {name}. Add its file to `gives`.")
        if inspect.ismodule(value):
            return f"import {value.__name__} as {name}"
        return f"from {value.__module__} import {value.__name__} as {name}"

    def _constant(self, name: str, value: Any) -> str:
        try:
            return f"{name} = {ast.literal_eval(repr(value))!r}"
        except (ValueError, SyntaxError):
            raise self._refusal(f"and {name} cannot: it is no plain value.") from None

    def _refusal(self, reason: str) -> Ex8Error:
        return Ex8Error(f"{self._hook.__name__} goes to students, {reason}")


def _without_decorators(function: FunctionType) -> ast.FunctionDef:
    node = None
    if function.__name__ != "<lambda>":
        node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    if not isinstance(node, ast.FunctionDef) or function.__closure__:
        raise Ex8Error("A hook goes to students, so it and its helpers must be plain top-level `def`s.")
    node.decorator_list = []
    return node


def _globals_used(function: FunctionType, node: ast.FunctionDef) -> list[str]:
    """The definition's names that its body or its default arguments read."""
    used: list[str] = []
    for code in nested_codes(function.__code__):
        used += code.co_names  # which has attributes too, such as the b of a.b
    for default in node.args.defaults:
        used += _names_in(default)
    plain_names = set(_names_in(node))
    return [name for name in used if name in function.__globals__ and name in plain_names]


def _names_in(tree: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
