"""A private copy of the student's functions and classes, which can be called with or without an edit."""

import ast
import builtins
import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import CodeType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ex8.calling.using import copied, plain_results
from ex8.judging.key import Key, Results
from ex8.lines.budget import TurnCounter, count_turns
from ex8.lines.edits import Edit, as_a_def, compiled, functions_of, made
from ex8.lines.modules import took_over
from ex8.lines.pure import WITHHELD, Definition, pure_statements
from ex8.lines.source import Excerpt, parsed
from ex8.parts import Inputs, Task


class Home(NamedTuple):
    """Where a function or a method stands."""

    excerpt: Excerpt
    definition: Definition  # the function itself, or its class


class EditableCopy:
    """The student's code, defined afresh from its text, apart from the notebook."""

    def __init__(self, excerpts: list[Excerpt], key: Key) -> None:
        self.functions: dict[ast.FunctionDef, Home] = {}
        self.counter = TurnCounter()
        self.names: dict[str, Any] = {"__name__": "copy", "__builtins__": _allowed_builtins()}
        self.names["np"] = np  # some edits call it, whatever the student imports
        self.names |= self.counter.functions()
        self._compiled: dict[Definition, CodeType] = {}
        for excerpt in excerpts:
            self._import_from_the_handout(excerpt, key)
            for statement in parsed(excerpt):
                took_over(statement, excerpts, self.names)
            for statement in map(as_a_def, pure_statements(excerpt)):
                if isinstance(statement, Definition):
                    self._add(statement, excerpt)
                with suppress(Exception):  # the function may well do without it
                    exec(compiled(statement), self.names)

    def leave_alone(self, names: set[str]) -> None:
        """These functions and classes are not to be edited."""
        for function, home in list(self.functions.items()):
            if home.definition.name in names:
                del self.functions[function]

    @contextmanager
    def edited(self, edits: Sequence[tuple[ast.FunctionDef, Edit]]) -> Iterator[None]:
        """Inside this `with`, calls run the code with these edits, each of which is in some function."""
        codes = dict(self._compiled)
        changes = [change for _, edit in edits for change in edit.changes]
        # An edit may not compile, as when it moves a `break` out of its loop, and two may clash. Then nothing changes.
        with suppress(SyntaxError, ValueError, TypeError, IndexError), made(changes):
            for definition in {self.functions[function].definition for function, _ in edits}:
                codes[definition] = compiled(definition)
        try:
            self._define(codes)
            yield
        finally:
            self._define(self._compiled)

    def call(self, name: str, task: Task, inputs: Inputs, steps: int, thin: bool = False) -> Results:
        """Get the task's results, allowing loops `steps` turns. With `thin`, a long loop takes only a few."""
        self.counter.start_call(steps, thin)
        if name not in self.names:
            raise NameError(name)
        return plain_results(self.names[name], task, copied(inputs))

    def _define(self, codes: dict[Definition, CodeType]) -> None:
        """All of them, since a class may inherit from the edited one, or keep something from the last trial."""
        for code in codes.values():
            with suppress(Exception):
                exec(code, self.names)

    def _import_from_the_handout(self, excerpt: Excerpt, key: Key) -> None:
        """Only the functions that the key lists as pure. `utils.scale` and `scale` work even with no import."""
        for dotted_name in key.pure:
            module, _, name = dotted_name.rpartition(".")
            stand_in = self.names.setdefault(module, SimpleNamespace())
            if name in excerpt.text and isinstance(stand_in, SimpleNamespace):
                setattr(stand_in, name, getattr(importlib.import_module(module), name))
                self.names.setdefault(name, getattr(stand_in, name))
        for statement in parsed(excerpt):
            if isinstance(statement, (ast.Import, ast.ImportFrom)):
                for alias in statement.names:
                    if alias.asname and alias.name in self.names:
                        self.names[alias.asname] = self.names[alias.name]

    def _add(self, definition: Definition, excerpt: Excerpt) -> None:
        self.leave_alone({definition.name})  # an earlier one of that name
        self._compiled = {other: code for other, code in self._compiled.items() if other.name != definition.name}
        for function in functions_of(definition):
            self.functions[function] = Home(excerpt, definition)
            count_turns(function)
        with suppress(SyntaxError):
            self._compiled[definition] = compiled(definition)


def _allowed_builtins() -> dict[str, Any]:
    return {name: value for name, value in vars(builtins).items() if name not in WITHHELD}
