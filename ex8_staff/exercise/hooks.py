"""Writes a hook, or a usage's lines, as source code. It runs in the student's kernel, so no solution may go with it."""

import ast
import inspect
import linecache
import symtable
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ex8.errors import Ex8Error
from ex8.judging.key import Hook
from ex8_staff.exercise.function import Function

FUTURE = "from __future__ import annotations"


@dataclass(frozen=True)
class KeptBack:
    """What students must not get."""

    answers: frozenset[str]  # the names of what they write
    files: frozenset[str]  # the definition's modules that are not given
    definition: str  # the path of exercise.py


def hook_source(hook: Hook, kept_back: KeptBack) -> str:
    """Code that sets the name `hook`, with all that the hook needs from the definition."""
    writer = _Writer(hook, kept_back)
    writer.add("hook", hook)
    return "\n".join([FUTURE, *writer.statements])


def usage_source(lines: Hook, answer: str, kept_back: KeptBack) -> str:
    """Code that defines the lines' function, in which the name `answer` is left for the student's to fill."""
    writer = _Writer(lines, kept_back, answer)
    writer.add(lines.__name__, lines)
    if not writer.uses_the_answer:
        raise writer.refusal(f"and never uses their {answer}.")
    return "\n".join(writer.statements)


class _Writer:
    """Collects one statement for each name that a hook needs, each after those that it needs itself."""

    def __init__(self, hook: Hook, kept_back: KeptBack, answer: str = "") -> None:
        self.statements: list[str] = []
        self.uses_the_answer = False
        self._hook = hook
        self._kept_back = kept_back
        self._answer = answer
        self._seen: set[str] = set()

    def add(self, name: str, value: Any) -> None:
        if name in self._seen:
            return
        self._seen.add(name)
        is_the_authors = getattr(value, "__module__", "") == "exercise" and hasattr(value, "__name__")
        if isinstance(value, Function) or (is_the_authors and value.__name__ in self._kept_back.answers):
            advice = "Pass in what it needs as an argument." if self._answer else "It gets its results."
            raise self.refusal(f"so it cannot call the solution {name}. {advice}")
        if is_the_authors:
            statement = self._definition(name, value)
        elif inspect.ismodule(value) or (callable(value) and hasattr(value, "__name__")):
            statement = self._import(name, value)
        else:
            statement = self._constant(name, value)
        self.statements.append(statement)

    def refusal(self, reason: str) -> Ex8Error:
        place = ""
        if getattr(self._hook, "__module__", "") == "exercise":
            place = f" (exercise.py, line {self._hook.__code__.co_firstlineno})"
        return Ex8Error(f"{self._hook.__name__}{place} goes to students, {reason}")

    def _definition(self, name: str, value: Any) -> str:
        node = _statement_of(value, self._kept_back.definition)
        if not node:
            raise self.refusal("so it and its helpers must be plain top-level `def`s.")
        if value is self._hook:
            node.decorator_list = []
        source = ast.unparse(_without_annotations(node))
        names = self._hook.__globals__
        for needed in _globals_read(source):
            if needed == self._answer and value is self._hook:
                self.uses_the_answer = True
            elif needed in names:
                self.add(needed, names[needed])
        if name == node.name:
            return source
        return f"{source}\n{name} = {node.name}"

    def _import(self, name: str, value: Any) -> str:
        if getattr(inspect.getmodule(value), "__file__", None) in self._kept_back.files:
            raise self.refusal(f"and needs {name}. Add its file to `gives`.")
        if inspect.ismodule(value):
            return f"import {value.__name__} as {name}"
        return f"from {_public_module(value)} import {value.__name__} as {name}"

    def _constant(self, name: str, value: Any) -> str:
        try:
            return f"{name} = {ast.literal_eval(repr(value))!r}"
        except (ValueError, SyntaxError):
            raise self.refusal(f"and {name} cannot: it is no plain value.") from None


def _public_module(value: Any) -> str:
    """Some of NumPy's functions name none."""
    return getattr(value, "__module__", None) or type(value).__module__


def _statement_of(value: Any, definition: str) -> ast.FunctionDef | ast.ClassDef | None:
    """The top-level statement that defines a function or a class, if one does."""
    value = inspect.unwrap(value)
    # Authors often give several functions one name, such as `check`, so a function is found by its line too.
    first_line = value.__code__.co_firstlineno if inspect.isfunction(value) else 0
    for node in ast.parse("".join(linecache.getlines(definition))).body:
        if not isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            continue
        if node.name == value.__qualname__ and node.lineno >= first_line:
            return node
    return None


def _without_annotations(definition: ast.FunctionDef | ast.ClassDef) -> ast.AST:
    """Those of functions, which may name types that students do not have."""
    for node in ast.walk(definition):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return definition


def _globals_read(source: str) -> Iterator[str]:
    scopes = [symtable.symtable(source, "exercise.py", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_global() and symbol.is_referenced():
                yield symbol.get_name()
