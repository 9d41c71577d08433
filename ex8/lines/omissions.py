"""Edits that add what a line lacks. Each function yields the variants of one node."""

import ast
import builtins
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from ex8.lines.edits import Variant, copy_with, filled, shown
from ex8.lines.kinds import NUMERIC, SIZED, Kinds
from ex8.lines.libraries import LEFT_OUT

INCOMPLETE = "Something is missing from what this line computes."
COMMON_PERIODS = ("7", "12", "24")


def lacks_a_step(node: ast.AST, kinds: Kinds, left_out: dict[str, list[str]]) -> Iterator[Variant]:
    """A forgotten square, sort, copy or the like. `left_out` has them by the kind of value that they fit."""
    if not _is_a_value(node):
        return
    templates = [template for kind in left_out if kind in kinds.of(node) for template in left_out[kind]]
    for template in dict.fromkeys(templates):
        yield Variant(INCOMPLETE, filled(template, node))


def incomplete(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """A common step left out; a row taken for a column; a loop that ends one turn early."""
    yield from lacks_a_step(node, kinds, LEFT_OUT)
    match node:
        case ast.Subscript(value=whole, slice=index) if kinds.is_of(whole, {"matrix"}) and not isinstance(
            index, ast.Tuple
        ):
            column = ast.Tuple([ast.Slice(), index], ast.Load())
            yield Variant(f"Look at what {shown(node)} picks out.", copy_with(node, slice=column))
        case ast.Call(func=ast.Name(id="range"), args=[*others, end]):
            longer = copy_with(node, args=[*others, filled("_ + 1", end)])
            yield Variant("Look at where this loop ends.", longer)
        case ast.Call(func=ast.Attribute(attr="where" | "nonzero"), args=[_]):
            yield Variant(f"Look at what {shown(node.func)} returns.", filled("_[0]", node))


def lacks_a_factor(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """`total` for `total / m`, where that is all that a statement computes."""
    if not isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)) or not node.value:
        return
    if kinds.is_of(node.value, NUMERIC):
        for operand in operands(node.lineno, kinds):
            for operator in "*/-+":
                yield from _extended(node, f"_ {operator} {operand}")


def lacks_the_unread(node: ast.AST, counters: list[str], kinds: Kinds) -> Iterator[Variant]:
    """A factor that is an argument which no line reads, or its entry for this turn, as in `R[i, j]`."""
    if not isinstance(node, (ast.Assign, ast.AugAssign)):
        return
    for name in kinds.unread:
        entries = [f"{name}[{row}, {column}]" for row, column in permutations(counters, 2)]
        entries += [f"{name}[{counter}]" for counter in counters]
        for factor in [name, *entries] if name in kinds.arguments else []:
            yield from _extended(node, f"_ * {factor}")


def lacks_a_first_item(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """`history = []` for `history = [start]`."""
    match node:
        case ast.Assign(value=ast.List(elts=[]) as empty):
            for first in ["0", *kinds.variables(node.lineno)]:
                started = copy_with(node, value=filled(f"[{first}]", empty))
                yield Variant("Look at what this list starts with.", started)


def lacks_a_bound(node: ast.AST, kinds: Kinds, numbers: list[float]) -> Iterator[Variant]:
    """`variance` for `max(variance, floor)`."""
    if not isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)):
        return
    if node.value and kinds.is_of(node.value, NUMERIC):
        for bound in _limits(node.lineno, kinds, numbers):
            yield from _extended(node, f"np.maximum(_, {bound})")
            yield from _extended(node, f"np.minimum(_, {bound})")


def lacks_a_wrap(node: ast.AST, kinds: Kinds, numbers: list[float]) -> Iterator[Variant]:
    """`day += 1` for `day = (day + 1) % 7`."""
    match node:
        case ast.AugAssign(target=target, op=ast.Add() | ast.Sub() as sign, value=step):
            moved_on = ast.BinOp(filled(ast.unparse(target), node), sign, step)
        case ast.Assign(targets=[target], value=ast.BinOp(op=ast.Add() | ast.Sub()) as moved_on):
            pass
        case _:
            return
    for period in [*_limits(node.lineno, kinds, numbers), *COMMON_PERIODS]:
        wrapped = ast.Assign([target], filled(f"_ % {period}", moved_on))
        yield Variant(f"Look at how far {shown(target)} can go.", wrapped)


def _limits(line: int, kinds: Kinds, numbers: list[float]) -> list[str]:
    """The numbers that the function is given, and these, which the task has."""
    given = [name for name in kinds.variables(line, {"number"}) if name in kinds.arguments or name.startswith("self.")]
    return given + list(map(str, numbers))


def lacks_its_columns(node: ast.AST, tables: list[list[Any]]) -> Iterator[Variant]:
    """A table that is returned with working columns, without empty ones, or with its columns in another order."""
    if isinstance(node, ast.Return):
        for headings in tables:
            for variant in _extended(node, f"_.reindex(columns={list(map(str, headings))}, fill_value=0)"):
                yield Variant("Look at which columns this has, and in what order.", variant.node)


def lacks_its_brackets(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """`letter.isdigit`, which is always true."""
    if isinstance(node, ast.Attribute) and kinds.is_of(node, {"method"}):
        called = filled("_.__call__()", node)  # the same for any method, so that repeats.py joins them
        yield Variant("A method does nothing until it is called.", called)


def lacks_its_class(node: ast.AST, definition: ast.AST) -> Iterator[Variant]:
    """`return values` for `return Vector(values)`, in a method."""
    if isinstance(node, ast.Return) and isinstance(definition, ast.ClassDef):
        for variant in _extended(node, f"{definition.name}(_)"):
            yield Variant("Look at the type of what this returns.", variant.node)


def lacks_an_inner_factor(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """`total` for `total / m`, where that is a piece of a line."""
    if isinstance(node, ast.expr) and _is_a_value(node) and kinds.is_of(node, NUMERIC):
        for operand in operands(node.lineno, kinds):
            for operator in "*/-+":
                yield Variant(INCOMPLETE, filled(f"_ {operator} {operand}", node))


def operands(line: int, kinds: Kinds) -> list[str]:
    """The numbers that a line could use."""
    given = [name for name in kinds.variables(line, SIZED) if name in kinds.arguments or name.startswith("self.")]
    counts = [f"len({name})" for name in given]
    return kinds.variables(line, NUMERIC) + counts


def lacks_an_index(node: ast.expr | ast.stmt, counters: list[str], kinds: Kinds) -> Iterator[Variant]:
    """Repairs for a forgotten subscript.

    `mu` may stand for `mu[j]` or `mu[:, j]`, whether it is read or set, and `argmax(f1)` for `eps[argmax(f1)]`.
    """
    set_counters = [counter for counter in counters if counter in kinds.variables(node.lineno)]
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in kinds.names:
        remark = f"Look at how much of `{node.id}` this line takes."
        for counter in set_counters if kinds.is_of(node, SIZED) else []:
            yield Variant(remark, filled(f"_[{counter}]", node))
            if kinds.is_of(node, {"matrix"}):
                yield Variant(remark, filled(f"_[:, {counter}]", node))
    elif isinstance(node, ast.Assign):
        target = node.targets[0]
        if isinstance(target, ast.Name):
            remark = f"This line replaces the whole of `{target.id}`."
            for counter in set_counters:
                sets_one_entry = ast.parse(f"{target.id}[{counter}] = 0").body[0]
                yield Variant(remark, copy_with(sets_one_entry, value=node.value))
        if isinstance(node.value, ast.Call):
            for name in kinds.variables(node.lineno, SIZED):
                yield from _extended(node, f"{name}[_]")


def lacks_a_look_up(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """A position that is kept in place of what stands there, as `best` for `labels[best]`."""
    match node:
        case ast.Call(func=ast.Attribute(attr="append"), args=[position]):
            for table in kinds.variables(node.lineno, SIZED):
                looked_up = copy_with(node, args=[filled(f"{table}[_]", position)])
                yield Variant(f"Look at what {shown(position)} stands for.", looked_up)


def lacks_an_argument(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """`cost(X)` for `cost(X, lambda_)`, or `head()` for `head(n)`."""
    match node:
        case ast.Call(func=ast.Name(id=function)) if not hasattr(builtins, function):
            names = kinds.variables(node.lineno)
        case ast.Call(func=ast.Attribute(attr=function)):
            names = kinds.unread
        case _:
            return
    for name in names:
        arguments = [*node.args, filled(name, node)]
        yield Variant(f"Look at what `{function}` is given.", copy_with(node, args=arguments))


def lacks_a_term(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """`grad` for `grad + lambda_ * X`: an argument that is one number, times a variable."""
    if not isinstance(node, (ast.Assign, ast.AugAssign)) or not kinds.is_of(node.value, NUMERIC):
        return
    for weight in kinds.variables(node.lineno, {"number"}):
        for name in kinds.variables(node.lineno, NUMERIC) if weight in kinds.arguments else []:
            yield from _extended(node, f"_ + {weight} * {name}")


def _extended(assignment: ast.Assign | ast.AugAssign | ast.Return, template: str) -> Iterator[Variant]:
    """With its right side put into the template. A line that only sets a constant has no such variant."""
    if assignment.value and not isinstance(assignment.value, (ast.Constant, ast.Tuple)):
        value = filled(template, assignment.value)
        yield Variant(INCOMPLETE, copy_with(assignment, value=value))


def _is_a_value(node: ast.AST) -> bool:
    match node:
        case (
            ast.BinOp()
            | ast.Call()
            | ast.Subscript(ctx=ast.Load())
            | ast.ListComp()
            | ast.DictComp()
            | ast.Attribute(value=ast.Name(id="self"), ctx=ast.Load())
        ):
            return True
        case ast.Name(ctx=ast.Load()):
            return node.id not in ("np", "pd", "self")
    return False
