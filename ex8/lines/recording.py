"""Calls a copy of a function once, and notes what each line computed, and from which other lines."""

import ast
import copy
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ex8.calling.answers import copied
from ex8.judging.key import Digest
from ex8.lines.bench import OutOfSteps
from ex8.lines.edits import Slot, names_set, slots
from ex8.lines.source import Excerpt, parsed
from ex8.parts import Inputs

MAX_SIZE = 10_000  # numbers in a value that is worth keeping
HEADS = {ast.For: "iter", ast.If: "test", ast.While: "test"}


@dataclass(eq=False)
class Step:
    """A statement, the head of a block, or one side of a pair."""

    excerpt: Excerpt
    line: int
    scope: str
    reads: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)
    adds_to: set[str] = field(default_factory=set)
    guards: tuple["Step", ...] = ()  # they decide whether it runs
    text: str = ""  # of what it computes
    is_frame: bool = False  # the head of a block, or a line that sets a constant
    output: int | None = None  # the result that it returns, if it returns one of several


def digest(values: list[Any]) -> Digest:
    """The same whether the numbers came one by one or as one table, in any order, among any zeros."""
    with suppress(TypeError, ValueError):
        numbers = np.concatenate(values, axis=None).astype(float)
        numbers = numbers[np.isfinite(numbers)]
        return numbers.clip(min=0).sum(), -numbers.clip(max=0).sum(), numbers @ numbers
    return 0, 0, 0


class Recording:
    def __init__(self, excerpts: list[Excerpt], names: dict[str, Any], in_detail: bool = False) -> None:
        """`names` are the notebook's. `in_detail` notes only values, but those of each piece of a line too."""
        self._steps: list[Step] = []
        self._names: dict[str, Any] = names | {"_saw": self._saw, "_left": self._left, "_before": self._before}
        self._in_detail = in_detail
        for excerpt in excerpts:
            for node in parsed(excerpt):
                if isinstance(node, ast.FunctionDef):
                    node.decorator_list = []
                    self._watch(node.body, excerpt, node.name, ())
                with suppress(Exception):
                    exec(compile(ast.fix_missing_locations(ast.Module([node], [])), "<trial>", "exec"), self._names)

    def call(self, name: str, inputs: Inputs, steps: int = 50_000) -> Any:
        self._steps_left = steps
        self.values: dict[Step, list[Any]] = defaultdict(list)  # in the order in which the steps first ran
        self.needs: dict[Step, set[Step]] = defaultdict(set)
        self.set_by: dict[tuple[str, str], set[Step]] = defaultdict(set)  # by function and name; "" is what it returns
        self.left: dict[tuple[str, str], Any] = {}  # each variable, as its function ended
        given = copied(inputs)
        self._watched = [(inputs[own], given[own]) for own in inputs if isinstance(inputs[own], np.ndarray)]
        self._latest: Step | None = None
        self.changer: Step | None = None  # the first that wrote into an argument
        return self._names[name](*given.values())

    def _before(self, number: int) -> int:
        latest = self._latest
        if latest and latest.adds_to and not self.changer:
            self.changer = latest if any(old.tobytes() != now.tobytes() for old, now in self._watched) else None
        return number

    def _saw(self, number: int, value: Any) -> Any:
        step, self._steps_left = self._steps[number], self._steps_left - 1
        if self._steps_left < 0:
            raise OutOfSteps
        if not self._in_detail:
            self._note_sources(step)
        if isinstance(value, (np.ndarray, list, tuple)):
            self.values[step].append(np.nan if len(value) > MAX_SIZE else copy.copy(value))
        else:
            self.values[step].append(value if isinstance(value, (int, float, np.generic)) else np.nan)
        return value

    def _note_sources(self, step: Step) -> None:
        self._latest = step
        sources = (self.set_by[own] for name in step.reads for own in ((step.scope, name), (name, "")))
        self.needs[step].update(step.guards, *sources)
        for name in step.replaces:
            self.set_by[step.scope, name] = {step}
        for name in step.adds_to:
            if not name or self.set_by[step.scope, name]:  # so not to a module
                self.set_by[step.scope, name].add(step)

    def _left(self, scope: str, value: Any, variables: dict[str, Any]) -> Any:
        self.left |= {
            (scope, name): own
            for name, own in variables.items()
            if isinstance(own, (np.ndarray, np.number, float, int))
        }
        return value

    def _watch(self, block: list[ast.stmt], excerpt: Excerpt, scope: str, guards: tuple[Step, ...]) -> None:
        def watch(slot: Slot, target: ast.AST | None = None, **more: Any) -> Step:
            reads = {node.id for node in ast.walk(slot.get()) if isinstance(node, ast.Name)}
            step = Step(excerpt, statement.lineno, scope, reads, guards=guards, text=ast.unparse(slot.get()), **more)
            step.is_frame = type(statement) in HEADS or not reads
            if target and names_set(target) and not isinstance(statement, ast.AugAssign):
                step.replaces = names_set(target)
            elif target:  # as in total += x, mu[j] = x or errors.append(x)
                owner = ast.unparse(target).replace("[", ".").split(".")[0]
                step.reads |= {node.id for node in ast.walk(target) if isinstance(node, ast.Name)} - {owner}
                step.adds_to = {owner}
            for inner in list(slots(slot.get()))[::-1] if self._in_detail else ():
                if isinstance(inner.get(), (ast.BinOp, ast.Call, ast.Compare, ast.UnaryOp)):
                    self._wrap(inner, Step(excerpt, statement.lineno, scope))
            return self._wrap(slot, step)

        for statement in block:
            inside = guards
            match statement:
                case ast.For() | ast.If() | ast.While():
                    inside += (watch(Slot(statement, HEADS[type(statement)]), getattr(statement, "target", None)),)
                    if any(isinstance(node, (ast.Break, ast.Continue, ast.Return)) for node in ast.walk(statement)):
                        guards = inside
                case ast.Return(value=ast.expr() as value):
                    for place in range(len(value.elts)) if isinstance(value, ast.Tuple) else [None]:
                        slot = Slot(statement, "value") if place is None else Slot(value, "elts", place)
                        watch(slot, adds_to={""}, output=place)
                    statement.value = _call("_left", ast.Constant(scope), statement.value, _call("locals"))
                case ast.Assign(targets=[ast.Tuple() as left], value=ast.Tuple() as right):
                    for place, target in enumerate(left.elts[: len(right.elts)]):
                        watch(Slot(right, "elts", place), target)
                case ast.Assign(targets=targets):
                    watch(Slot(statement, "value"), targets[0] if len(targets) == 1 else ast.Tuple(targets))
                case ast.AugAssign(target=target) | ast.AnnAssign(target=target, value=ast.expr()):
                    watch(Slot(statement, "value"), target)
                case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner), args=args)):
                    watch(Slot(statement, "value"), args[0] if args and ast.unparse(owner)[:2] == "np" else owner)
            for part in (statement, *getattr(statement, "handlers", ())):
                for inner in ("body", "orelse", "finalbody"):
                    own = statement.name if isinstance(statement, ast.FunctionDef) else scope
                    self._watch(getattr(part, inner, []), excerpt, own, inside)

    def _wrap(self, slot: Slot, step: Step) -> Step:
        slot.set(_call("_saw", _call("_before", ast.Constant(len(self._steps))), slot.get()))
        self._steps.append(step)
        return step


def _call(name: str, *arguments: Any) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
