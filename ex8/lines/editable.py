"""A private copy of the student's functions, which can be called with or without an edit."""

import ast
import builtins
import importlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

from ex8.calling.using import copied, plain_results
from ex8.judging.key import Key, Results
from ex8.lines.budget import TurnCounter, count_turns
from ex8.lines.edits import Edit, run_statement
from ex8.lines.pure import pure_statements
from ex8.lines.source import Excerpt
from ex8.parts import Inputs

# Edited code runs hundreds of times, so it gets no builtin that reaches outside the copy.
WITHHELD = {"open", "input", "exec", "eval", "compile", "globals", "getattr", "setattr", "breakpoint", "help", "exit"}


class EditableCopy:
    """The function `name` and its helpers, defined afresh from their text, apart from the notebook."""

    def __init__(self, excerpts: list[Excerpt], key: Key, name: str) -> None:
        self.functions: dict[ast.FunctionDef, Excerpt] = {}  # each with the text that it came from
        self.counter = TurnCounter()
        self._name = name
        self._task = key.task
        self._globals: dict[str, Any] = {"__builtins__": _allowed_builtins(), **self.counter.functions()}
        for dotted_name in key.pure:
            self._import_if_mentioned(dotted_name, excerpts)
        for excerpt in excerpts:
            for statement in pure_statements(excerpt):
                if isinstance(statement, ast.FunctionDef):
                    self._add_function(statement, excerpt)
                with suppress(Exception):  # the function may well do without it
                    run_statement(statement, self._globals)

    @contextmanager
    def edited(self, function: ast.FunctionDef, edit: Edit) -> Iterator[None]:
        """Inside this `with`, calls run the edited code."""
        original = self._globals[function.name]
        replaced = [change.slot.get() for change in edit.changes]
        try:
            for change in edit.changes:
                change.slot.set(change.new)
            with suppress(SyntaxError, ValueError):  # such as a `break` moved out of its loop: then nothing changes
                run_statement(function, self._globals)
            yield
        finally:
            for change, old in zip(edit.changes, replaced, strict=True):
                change.slot.set(old)
            self._globals[function.name] = original

    def call(self, inputs: Inputs, steps: int, thin: bool = False) -> Results:
        """Call the function, allowing its loops `steps` turns. With `thin`, a long loop takes only a few.

        If it changes an argument, all its results count as wrong.
        """
        self.counter.start_call(steps, thin)
        return plain_results(self._globals[self._name], self._task, inputs, copied(inputs))

    def _import_if_mentioned(self, dotted_name: str, excerpts: list[Excerpt]) -> None:
        """Make a function of the handout's callable both as `utils.scale` and as `scale`."""
        module_name, _, name = dotted_name.rpartition(".")
        if not any(name in excerpt.text for excerpt in excerpts):
            return
        function = getattr(importlib.import_module(module_name), name)
        self._globals[name] = function
        module_stand_in = self._globals.setdefault(module_name, SimpleNamespace())
        setattr(module_stand_in, name, function)

    def _add_function(self, function: ast.FunctionDef, excerpt: Excerpt) -> None:
        for earlier in list(self.functions):
            if earlier.name == function.name:
                del self.functions[earlier]
        self.functions[function] = excerpt
        count_turns(function)


def _allowed_builtins() -> dict[str, Any]:
    return {name: value for name, value in vars(builtins).items() if name not in WITHHELD}
