"""Runs a private copy of the student's functions, with or without an edit, and counts the turns of their loops."""

import ast
import builtins
import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from ex8.calling.answers import condensed, copied
from ex8.judging.key import Key
from ex8.lines.edits import Edit
from ex8.lines.source import Excerpt, statements
from ex8.parts import Array, Inputs

WITHHELD = {"open", "input", "exec", "eval", "compile", "globals", "getattr", "setattr", "breakpoint", "help", "exit"}
LONG_LOOP, THINNED = 500, 16
Results = tuple[Array | None, ...]


class OutOfSteps(BaseException):
    """Not an Exception, so that the student's own `except Exception` lets it through."""


class Bench:
    def __init__(self, excerpts: list[Excerpt], key: Key, name: str) -> None:
        self.functions: dict[ast.FunctionDef, Excerpt] = {}
        self.steps = 0
        self.thinned = False  # whether the last call skipped turns
        self._task, self._name, self._limit, self._thin = key.task, name, 0, False
        allowed = {name: value for name, value in vars(builtins).items() if name not in WITHHELD}
        self._names: dict[str, Any] = {"__builtins__": allowed, "_each": self._each, "_turn": self._turn}
        self._names["_grid"] = self._grid
        for module, _, function in (dotted.rpartition(".") for dotted in key.pure):
            if any(function in excerpt.text for excerpt in excerpts):
                self._names[function] = getattr(importlib.import_module(module), function)
                setattr(self._names.setdefault(module, SimpleNamespace()), function, self._names[function])
        for excerpt, node in statements(excerpts):
            if isinstance(node, ast.FunctionDef):
                self.functions = {f: own for f, own in self.functions.items() if f.name != node.name} | {node: excerpt}
                _count_turns(node)
            with suppress(Exception):
                self._define(node)

    @contextmanager
    def edited(self, function: ast.FunctionDef, edit: Edit) -> Iterator[None]:
        original, before = self._names[function.name], [slot.get() for slot, _ in edit.changes]
        try:
            for slot, new in edit.changes:
                slot.set(new)
            with suppress(SyntaxError, ValueError):  # such as a `break` moved out of its loop: then nothing changes
                self._define(function)
            yield
        finally:
            for (slot, _), old in zip(edit.changes, before, strict=True):
                slot.set(old)
            self._names[function.name] = original

    def call(self, inputs: Inputs, steps: int, thin: bool = False) -> Results:
        """With `thin`, a long loop takes only a few of its turns. An argument that is changed spoils all results."""
        self._limit, self._thin, self.thinned = self.steps + steps, thin, False
        given = copied(inputs).values()
        found = self._names[self._name](*given)
        if len(found := [found] if len(self._task.outputs) == 1 else list(found)) != len(self._task.outputs):
            raise ValueError("the wrong number of results")
        if any(
            isinstance(a, np.ndarray) and a.tobytes() != b.tobytes()
            for a, b in zip(inputs.values(), given, strict=True)
        ):
            return (None,) * len(found)
        return tuple(None if value is None else condensed(np.asarray(value, float)) for value in found)

    def _define(self, node: ast.stmt) -> None:
        exec(compile(ast.Module([node], []), "<trial>", "exec"), self._names)

    def _turn(self) -> bool:
        self.steps += 1
        if self.steps > self._limit:
            raise OutOfSteps
        return True

    def _grid(self, items: Any) -> Any:
        if self._thin and isinstance(items, (np.ndarray, range, list)) and len(items) >= LONG_LOOP:
            few, self.thinned = [*items[: -1 : len(items) // THINNED], items[-1]], True
            return np.array(few) if isinstance(items, np.ndarray) else few
        return items

    def _each(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in self._grid(items):
            self._turn()
            yield item


def _count_turns(function: ast.FunctionDef) -> None:
    for node in list(ast.walk(function)):
        if isinstance(node, (ast.For, ast.comprehension)):
            node.iter = ast.Call(ast.Name("_each", ast.Load()), [node.iter], [])
        elif isinstance(node, ast.Assign) and getattr(getattr(node.value, "func", None), "attr", "").endswith("space"):
            node.value = ast.Call(ast.Name("_grid", ast.Load()), [node.value], [])  # so that it can still be indexed
        elif isinstance(node, ast.While):
            node.test = ast.BoolOp(ast.And(), [ast.Call(ast.Name("_turn", ast.Load()), [], []), node.test])
    ast.fix_missing_locations(function)
