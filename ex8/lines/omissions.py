"""Edits that add what a line lacks. Each function yields the variants of one node."""

import ast
import builtins
from collections.abc import Iterator

from ex8.lines.edits import Variant, copy_with, filled, shown

INCOMPLETE = "Something is missing from what this line computes."


def incomplete(node: ast.AST, wrappings: list[str]) -> Iterator[Variant]:
    """A forgotten square, half, sign or the like; a row taken for a column; a loop that ends one turn early."""
    if _is_a_value(node):
        for template in wrappings:
            yield Variant(INCOMPLETE, filled(template, node))
    match node:
        case ast.Subscript(slice=index) if not isinstance(index, ast.Tuple):
            column = ast.Tuple([ast.Slice(), index], ast.Load())
            yield Variant(f"Look at what {shown(node)} picks out.", copy_with(node, slice=column))
        case ast.Call(func=ast.Name(id="range"), args=[*others, end]):
            longer = copy_with(node, args=[*others, filled("_ + 1", end)])
            yield Variant("Look at where this loop ends.", longer)
        case ast.Call(func=ast.Attribute(attr="where" | "nonzero"), args=[_]):
            yield Variant(f"Look at what {shown(node.func)} returns.", filled("_[0]", node))


def lacks_a_factor(node: ast.AST, names: list[str]) -> Iterator[Variant]:
    """`total` for `total / m`, with any of the function's variables."""
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)):
        for name in names:
            for operator in "*/-+":
                yield from _extended(node, f"_ {operator} {name}")
    if isinstance(node, ast.BinOp):
        for name in names:
            yield Variant(INCOMPLETE, filled(f"_ * {name}", node))
            if isinstance(node.op, (ast.Add, ast.Sub)) and not isinstance(node.right, ast.BinOp):
                yield Variant(INCOMPLETE, copy_with(node, right=filled(f"_ * {name}", node.right)))


def lacks_an_index(node: ast.AST, counters: list[str], names: list[str]) -> Iterator[Variant]:
    """Repairs for a forgotten subscript.

    `mu` may stand for `mu[j]` or `mu[:, j]`, whether it is read or set, and `argmax(f1)` for `eps[argmax(f1)]`.
    """
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in names:
        remark = f"Look at how much of `{node.id}` this line takes."
        for counter in counters:
            yield Variant(remark, filled(f"_[{counter}]", node))
            yield Variant(remark, filled(f"_[:, {counter}]", node))
    elif isinstance(node, ast.Assign):
        target = node.targets[0]
        if isinstance(target, ast.Name):
            remark = f"This line replaces the whole of `{target.id}`."
            for counter in counters:
                sets_one_entry = ast.parse(f"{target.id}[{counter}] = 0").body[0]
                yield Variant(remark, copy_with(sets_one_entry, value=node.value))
        if isinstance(node.value, ast.Call):
            for name in names:
                yield from _extended(node, f"{name}[_]")


def lacks_a_look_up(node: ast.AST, tables: list[str]) -> Iterator[Variant]:
    """A position that is kept in place of what stands there, as `best` for `labels[best]`."""
    match node:
        case ast.Call(func=ast.Attribute(attr="append"), args=[position]):
            for table in tables:
                looked_up = copy_with(node, args=[filled(f"{table}[_]", position)])
                yield Variant(f"Look at what {shown(position)} stands for.", looked_up)


def lacks_an_argument(node: ast.AST, names: list[str]) -> Iterator[Variant]:
    """`cost(X)` for `cost(X, lambda_)`, in a call of anything but a builtin."""
    match node:
        case ast.Call(func=ast.Name(id=function)) if not hasattr(builtins, function):
            for name in names:
                arguments = [*node.args, ast.Name(name, ast.Load())]
                yield Variant(f"Look at what `{function}` is given.", copy_with(node, args=arguments))


def lacks_a_term(node: ast.AST, arguments: list[str], names: list[str]) -> Iterator[Variant]:
    """`grad` for `grad + lambda_ * X`: an argument times a variable."""
    if isinstance(node, (ast.Assign, ast.AugAssign)):
        for argument in arguments:
            for name in names:
                yield from _extended(node, f"_ + {argument} * {name}")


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
            | ast.Attribute(value=ast.Name(id="self"), ctx=ast.Load())
        ):
            return True
        case ast.Name(ctx=ast.Load()):
            return node.id not in ("np", "pd", "self")
    return False
