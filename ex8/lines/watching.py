"""Rewrites a function so that it reports each value that it computes. recording.py takes the reports.

    mu = X.mean(0)    becomes    mu = _saw(_before(7), X.mean(0))
    return mu         becomes    return _left("mean_of", _saw(_before(8), mu), locals())

The numbers are places in `Watcher.steps`, which says what each step reads and sets.
"""

import ast
from dataclasses import dataclass, field

from ex8.lines.edits import Slot, call_to, names_in, names_set, slots
from ex8.lines.source import Excerpt

RETURNED = ""  # stands for what a function returns, as if that were one of its variables


@dataclass(eq=False)
class Step:
    """One value that a line computes: a statement's, the head of a block's, or one of those in `a, b = x, y`."""

    excerpt: Excerpt
    line: int
    scope: str  # the function that it is in
    reads: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)  # variables that it sets afresh
    adds_to: set[str] = field(default_factory=set)  # variables that it changes in part
    guards: tuple["Step", ...] = ()  # the loops and conditions that decide whether it runs
    text: str = ""  # of what it computes
    is_scaffolding: bool = False  # the head of a block, or a line that sets a constant
    output: int | None = None  # the result that it returns, if it returns one of several


@dataclass(frozen=True)
class _Context:
    """What the steps of one statement have in common."""

    excerpt: Excerpt
    line: int
    scope: str
    guards: tuple[Step, ...]


class Watcher:
    """With `in_detail`, each operation and call inside a line is a step too."""

    def __init__(self, in_detail: bool) -> None:
        self.steps: list[Step] = []
        self._in_detail = in_detail

    def watch(self, function: ast.FunctionDef, excerpt: Excerpt) -> None:
        """Rewrite a function in place, and add its steps to `steps`."""
        self._watch_block(function.body, excerpt, function.name, guards=())

    def _watch_block(self, block: list[ast.stmt], excerpt: Excerpt, scope: str, guards: tuple[Step, ...]) -> None:
        for statement in block:
            context = _Context(excerpt, statement.lineno, scope, guards)
            inner_guards = guards
            if isinstance(statement, (ast.For, ast.If, ast.While)):
                inner_guards = (*guards, self._watch_head(statement, context))
                if _may_jump(statement):  # then it also decides whether the rest of this block runs
                    guards = inner_guards
            else:
                self._watch_simple(statement, context)

            inner_scope = statement.name if isinstance(statement, ast.FunctionDef) else scope
            for inner_block in _blocks_inside(statement):
                self._watch_block(inner_block, excerpt, inner_scope, inner_guards)

    def _watch_head(self, statement: ast.For | ast.If | ast.While, context: _Context) -> Step:
        """Record what a loop goes over, or what a condition comes to. The step then guards the block's lines."""
        if isinstance(statement, ast.For):
            step = self._add_step(Slot(statement, "iter"), context, statement.target)
        else:
            step = self._add_step(Slot(statement, "test"), context)
        step.is_scaffolding = True
        return step

    def _watch_simple(self, statement: ast.stmt, context: _Context) -> None:
        value = Slot(statement, "value")
        match statement:
            case ast.Return(value=ast.expr()):
                self._watch_return(statement, context)
            case ast.Assign(targets=[ast.Tuple() as left], value=ast.Tuple() as right):
                for index, target in enumerate(left.elts[: len(right.elts)]):
                    self._add_step(Slot(right, "elts", index), context, target)
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target, value=ast.expr()):
                self._add_step(value, context, target)
            case ast.Assign(targets=targets):
                self._add_step(value, context, ast.Tuple(targets))
            case ast.AugAssign(target=target):
                step = self._add_step(value, context)
                _note_update(step, target)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=changed), args=arguments)):
                # errors.append(x) changes `errors`, but np.fill_diagonal(A, 0) changes `A`.
                if arguments and ast.unparse(changed).split(".")[0] in ("np", "numpy"):
                    changed = arguments[0]
                self._add_step(value, context, changed)

    def _watch_return(self, statement: ast.Return, context: _Context) -> None:
        if isinstance(statement.value, ast.Tuple):
            for index in range(len(statement.value.elts)):
                step = self._add_step(Slot(statement.value, "elts", index), context)
                step.adds_to = {RETURNED}
                step.output = index
        else:
            step = self._add_step(Slot(statement, "value"), context)
            step.adds_to = {RETURNED}
        statement.value = call_to("_left", ast.Constant(context.scope), statement.value, call_to("locals"))

    def _add_step(self, slot: Slot, context: _Context, target: ast.AST | None = None) -> Step:
        """Make a step of the expression in a slot. `target` is where its value goes."""
        expression = slot.get()
        step = Step(context.excerpt, context.line, context.scope, guards=context.guards)
        step.reads = names_in(expression)
        step.text = ast.unparse(expression)
        step.is_scaffolding = not step.reads
        if target:
            _note_assignment(step, target)
        if self._in_detail:
            for inner in reversed(list(slots(expression))):  # the innermost first, since wrapping moves a node
                if isinstance(inner.get(), (ast.BinOp, ast.Call, ast.Compare, ast.UnaryOp)):
                    self._wrap(inner, Step(context.excerpt, context.line, context.scope))
        self._wrap(slot, step)
        return step

    def _wrap(self, slot: Slot, step: Step) -> None:
        number = ast.Constant(len(self.steps))
        slot.set(call_to("_saw", call_to("_before", number), slot.get()))
        self.steps.append(step)


def _note_assignment(step: Step, target: ast.AST) -> None:
    step.replaces = names_set(target)
    if not step.replaces:
        _note_update(step, target)


def _note_update(step: Step, target: ast.AST) -> None:
    """As in `total += x` or `mu[j] = x`. The second changes `mu`, and reads `j`."""
    variable = ast.unparse(target).replace("[", ".").split(".")[0]
    step.adds_to = {variable}
    step.reads |= names_in(target) - {variable}


def _may_jump(statement: ast.stmt) -> bool:
    return any(isinstance(node, (ast.Break, ast.Continue, ast.Return)) for node in ast.walk(statement))


def _blocks_inside(statement: ast.stmt) -> list[list[ast.stmt]]:
    blocks = []
    for name in ("body", "orelse", "finalbody"):
        blocks.append(getattr(statement, name, []))
    for handler in getattr(statement, "handlers", []):
        blocks.append(handler.body)
    return blocks
