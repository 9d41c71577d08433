"""Edits that keep a line's symbols, and put its brackets elsewhere. In the comments, `a`, `b`, `c` are any values."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import copy_with


def regrouped(node: ast.AST) -> Iterator[ast.AST]:
    """The same symbols, with another operation done first."""
    if isinstance(node, ast.BinOp):
        yield from _regrouped_arithmetic(node)
    elif isinstance(node, ast.Compare):
        yield from _regrouped_comparison(node)
    elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.BinOp):
        # sum(a ** 2), meant as sum(a) ** 2
        inside = node.args[0]
        call = copy_with(node, args=[inside.left, *node.args[1:]])
        yield copy_with(inside, left=call)


def _regrouped_arithmetic(node: ast.BinOp) -> Iterator[ast.AST]:
    left = node.left
    right = node.right
    if isinstance(left, ast.BinOp):
        # a / b + c, meant as a / (b + c)
        yield copy_with(left, right=ast.BinOp(left.right, node.op, right))
    elif isinstance(left, ast.Call) and left.args:
        # sum(a) ** 2, meant as sum(a ** 2)
        inside = ast.BinOp(left.args[0], node.op, right)
        yield copy_with(left, args=[inside, *left.args[1:]])
    if isinstance(right, ast.BinOp):
        # a + b / c, meant as (a + b) / c
        yield copy_with(right, left=ast.BinOp(left, node.op, right.left))
    if isinstance(left, ast.BinOp):
        middle = left.right
        if isinstance(middle, ast.BinOp):
            # a + b * c + d, meant as a + b * (c + d)
            bracket = ast.BinOp(middle.right, node.op, right)
            yield copy_with(left, right=copy_with(middle, right=bracket))
        # (a + b) / c, meant as a / c + b
        yield copy_with(left, left=ast.BinOp(left.left, node.op, right))


def _regrouped_comparison(node: ast.Compare) -> Iterator[ast.AST]:
    match node:
        case ast.Compare(left=ast.BinOp() as left, comparators=[_]):
            # a & b == 1, meant as a & (b == 1)
            yield copy_with(left, right=copy_with(node, left=left.right))
        case ast.Compare(ops=[first_sign, second_sign], comparators=[ast.BinOp() as middle, last]):
            # a == 1 & b == 0, meant as (a == 1) & (b == 0)
            first = ast.Compare(node.left, [first_sign], [middle.left])
            second = ast.Compare(middle.right, [second_sign], [last])
            yield ast.BinOp(first, middle.op, second)
    match node:
        case ast.Compare(comparators=[ast.BinOp() as right]):
            # a == 1 & b, meant as (a == 1) & b
            yield copy_with(right, left=copy_with(node, comparators=[right.left]))
