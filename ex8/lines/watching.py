"""Rewrites a function so that it reports each value that it computes. recording.py takes the reports.

    mu = X.mean(0)    becomes    mu = _saw(_before(7), X.mean(0))
    return mu         becomes    return _left("mean_of", _saw(_before(8), mu), locals())

The numbers are places in `Watcher.steps`, which says what each step reads and sets.
"""

import ast
import re
from dataclasses import dataclass, field

from ex8.lines.edits import JUMPS, Slot, call_to, has_a_call, names_in, names_set, slots
from ex8.lines.source import Excerpt

RETURNED = ""  # stands for what a function returns, as if that were one of its variables
ATTRIBUTE = "."  # starts the name of an attribute, of whichever object

# An empty container to fill, a constant, or a size.
SETS_UP = re.compile(
    r"(np\.(zeros|empty)\w*\(.*\)|(pd\.DataFrame|dict|list|set)\(\)|np\.inf|float\('-?inf'\)|len\(\w+\)|\w+\.shape\S*)"
)
POPPED = re.compile(r"(\.?\w+)\.pop\w*\(")
SHARES = r"NAME|NAME\.(copy|ravel)\(\)|NAME\[:\]|(list|dict|np\.asarray)\(NAME\b.*\)"


@dataclass(eq=False)
class Step:
    """One value that a line computes: a statement's, the head of a block's, or one of those in `a, b = x, y`."""

    excerpt: Excerpt
    line: int
    scope: str  # the function that it is in
    arguments: frozenset[str] = frozenset()  # of that function
    reads: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)  # variables that it sets afresh
    adds_to: set[str] = field(default_factory=set)  # variables that it changes in part
    guards: tuple["Step", ...] = ()  # the loops and conditions that decide whether it runs
    text: str = ""  # of what it computes
    is_a_head: bool = False  # of a loop or an `if`
    is_scaffolding: bool = False  # a head, or a line that only sets something up
    output: int | None = None  # the result that it returns, if it returns one of several
    field: str = ""  # the step to what it sets, as in ['W2']
    has_effects: bool = False  # it raises, or it calls a method of the object
    may_write: bool = False  # into an object, in place
    stores: bool = False  # its value into a part of a variable
    only_passes_on: bool = False  # what other lines have worked out

    @property
    def sets_an_attribute(self) -> bool:
        return any(name.startswith(ATTRIBUTE) for name in self.replaces)

    @property
    def shares_an_argument(self) -> bool:
        """Whether it gives an argument itself, a view of one, or a copy that may be too shallow."""
        return any(re.fullmatch(SHARES.replace("NAME", name), self.text) for name in self.arguments)

    @property
    def changes(self) -> set[str]:
        """The variables and attributes that it changes in part, such as `queue` in `first = queue.pop(0)`."""
        return self.adds_to | set(POPPED.findall(self.text))

    def may_start(self, name: str) -> bool:
        """Whether it counts for a variable that no step has set."""
        return name == RETURNED or name.startswith(ATTRIBUTE) or name in self.arguments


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
        self._arguments: frozenset[str] = frozenset()

    def watch(self, function: ast.FunctionDef, excerpt: Excerpt) -> None:
        """Rewrite a function in place, and add its steps to `steps`."""
        self._arguments = frozenset(argument.arg for argument in function.args.args)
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
        step.is_scaffolding = step.is_a_head = True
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
            case ast.Expr(
                value=ast.Call(func=ast.Attribute(value=changed, attr="append" | "add"), args=[_]) as call
            ) if ast.unparse(changed) != "self":
                _note_update(self._add_step(Slot(call, "args", 0), context), changed)
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=changed), args=arguments)):
                # errors.sort() changes `errors`, but np.fill_diagonal(A, 0) changes `A`.
                if arguments and ast.unparse(changed).split(".")[0] in ("np", "numpy", "heapq", "bisect"):
                    changed = arguments[0]
                step = self._add_step(value, context)
                _note_update(step, changed)
                step.has_effects = ast.unparse(changed) == "self"
            case ast.Expr(value=ast.Yield(value=ast.expr()) as yielded):
                self._add_step(Slot(yielded, "value"), context).adds_to = {RETURNED}
            case ast.Expr(value=ast.Call(func=ast.Name(id=name))) if name != "print":
                step = self._add_step(value, context)
                step.has_effects = step.may_write = True
            case ast.Delete(targets=[ast.Subscript() as target]):
                _note_update(self._add_step(Slot(target, "slice"), context), target.value)
            case ast.Raise(exc=ast.expr()):
                self._add_step(Slot(statement, "exc"), context).has_effects = True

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
        step = Step(context.excerpt, context.line, context.scope, self._arguments, guards=context.guards)
        step.reads = _names_read(expression)
        step.only_passes_on = _only_passes_on(expression)
        step.text = ast.unparse(expression)
        step.is_scaffolding = not step.reads or bool(SETS_UP.fullmatch(step.text))
        step.may_write = has_a_call(expression)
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
    match target:
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            step.replaces = {ATTRIBUTE + name}
    if not step.replaces:
        _note_update(step, target)


def _note_update(step: Step, target: ast.AST) -> None:
    """As in `total += x` or `mu[j] = x`. The second changes `mu`, and reads `j`."""
    variable, _, attribute = ast.unparse(target).partition("[")[0].partition(".")
    if variable == "self" and attribute:
        variable = ATTRIBUTE + attribute.partition(".")[0]
    step.adds_to = {variable}
    step.reads |= _names_read(target) - {variable}
    step.may_write = step.stores = True
    if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Constant):
        step.field = f"[{target.slice.value!r}]"


def _names_read(tree: ast.AST) -> set[str]:
    attributes = {ATTRIBUTE + node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    return names_in(tree) | attributes


def _only_passes_on(expression: ast.AST) -> bool:
    """Whether it is a variable, or a dict or a tuple of variables."""
    match expression:
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Dict(values=items):
            return bool(items) and all(map(_only_passes_on, items))
        case ast.Call(func=ast.Attribute(attr="array" | "asarray") | ast.Name(id="list" | "float"), args=[inner]):
            return _only_passes_on(inner)
        case ast.Attribute(value=ast.Name(id="self")):
            return True
    return isinstance(expression, ast.Name)


def _may_jump(statement: ast.stmt) -> bool:
    return any(isinstance(node, JUMPS) for node in ast.walk(statement))


def _blocks_inside(statement: ast.stmt) -> list[list[ast.stmt]]:
    blocks = []
    for name in ("body", "orelse", "finalbody"):
        blocks.append(getattr(statement, name, []))
    for handler in getattr(statement, "handlers", []):
        blocks.append(handler.body)
    return blocks
