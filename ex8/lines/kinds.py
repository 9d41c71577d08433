"""Notes what kind of value each expression and each variable holds, so that only edits which fit are tried."""

import ast
import inspect
from collections import defaultdict
from collections.abc import Set
from contextlib import suppress
from typing import Any

import numpy as np

from ex8.judging.key import Case, Key
from ex8.lines.budget import OutOfSteps, is_counting
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import Change, Edit, Slot, call_to, names_set, slots
from ex8.lines.screening import STEPS_IN_A_CALL

ARRAYS = frozenset({"vector", "matrix"})
NUMERIC = ARRAYS | {"number", "series"}
SIZED = ARRAYS | {"series", "table", "text", "list", "dict", "set"}
ANY = NUMERIC | SIZED | {"truth", "method", "other"}
VISITS = 4  # to one expression that are looked at, since a loop's later turns tell little more


def kind_of(value: Any) -> str:
    if isinstance(value, (bool, np.bool_)):
        return "truth"
    if isinstance(value, (int, float, np.number)):
        return "number"
    if isinstance(value, np.ndarray):
        return "matrix" if value.ndim > 1 else "vector"
    if isinstance(value, str):
        return "text"
    if isinstance(value, dict):
        return "dict"
    if isinstance(value, (set, frozenset)):
        return "set"
    if inspect.ismethod(value) or inspect.isbuiltin(value):
        return "method"
    by_name = {"Series": "series", "DataFrame": "table"}
    if type(value).__name__ in by_name:
        return by_name[type(value).__name__]
    if hasattr(value, "__len__") and not hasattr(value, "ngroups"):
        return "list"
    return "other"


class Kinds:
    """Of one function, as it ran on some cases. What never ran may be of any kind that the function holds."""

    def __init__(self, code: EditableCopy, function: ast.FunctionDef, name: str, key: Key, cases: list[Case]) -> None:
        self.arguments = [argument.arg for argument in function.args.args if argument.arg != "self"]
        self.names = sorted(names_set(function).union(self.arguments) - {"_"})
        self.unread = [name for name in self.names if name not in _names_read(function)]
        self._of_node: dict[ast.AST, set[str]] = defaultdict(set)
        self._on_line: dict[int, dict[str, set[str]]] = defaultdict(dict)  # the variables that have a value there
        self._visits: dict[ast.AST, int] = defaultdict(int)
        self._nodes: list[ast.expr] = []
        changes = [self._reporting(slot) for slot in slots(function) if _is_a_value(slot)]
        code.names["_seen"] = self._seen
        with code.edited([(function, Edit((), "", changes))]):
            for case in cases:
                self._visits.clear()
                with suppress(Exception, OutOfSteps):
                    code.call(name, key.task, case.inputs, STEPS_IN_A_CALL, thin=True)
        self.in_all = set().union(*self._of_node.values())

    def of(self, node: ast.AST) -> set[str]:
        return self._of_node.get(node) or self.in_all

    def has_run(self, node: ast.AST) -> bool:
        return node in self._of_node

    def is_of(self, node: ast.AST, kinds: Set[str]) -> bool:
        return not kinds.isdisjoint(self.of(node))

    def variables(self, line: int, kinds: Set[str] = ANY) -> list[str]:
        """Those of these kinds that a line could read, the latest first. An attribute is written as `self.total`."""
        if line not in self._on_line:
            return self.names
        held = self._on_line[line]
        return [name for name in reversed(held) if not kinds.isdisjoint(held[name])]

    def _reporting(self, slot: Slot) -> Change:
        """`x` becomes `_seen(7, x, locals())`."""
        node = slot.get()
        call = call_to("_seen", ast.Constant(len(self._nodes)), node, call_to("locals"))
        self._nodes.append(node)
        return Change(slot, call)

    def _seen(self, number: int, value: Any, variables: dict[str, Any]) -> Any:
        node = self._nodes[number]
        self._visits[node] += 1
        if self._visits[node] > VISITS:
            return value
        self._of_node[node].add(kind_of(value))
        attributes = getattr(variables.get("self"), "__dict__", {})
        readable = {f"self.{name}": held for name, held in attributes.items()}
        readable |= {name: held for name, held in variables.items() if name in self.names}
        for name, held in readable.items():
            self._on_line[node.lineno].setdefault(name, set()).add(kind_of(held))
        return value


def _is_a_value(slot: Slot) -> bool:
    node = slot.get()
    if not isinstance(node, ast.expr) or isinstance(node, (ast.Slice, ast.Starred, ast.Yield)):
        return False
    is_called = slot.field == "func"
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and not is_called and not is_counting(node)


def _names_read(function: ast.FunctionDef) -> set[str]:
    return {node.id for node in ast.walk(function) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
