"""Edits that take away a piece of a line, or a whole statement, that should not be there."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import Variant, copy_with, shown


def surplus(node: ast.AST) -> Iterator[Variant]:
    """The node with one of its pieces left out."""
    match node:
        case ast.BinOp(left=left, right=right):
            yield Variant(f"Look at the part that {shown(right)} plays.", left)
            yield Variant(f"Look at the part that {shown(left)} plays.", right)
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield Variant(f"Look at {shown(node)}.", inner)
        case ast.Subscript(value=whole, ctx=ast.Load()):
            yield Variant(f"Look at what {shown(node)} picks out.", whole)
        case ast.BoolOp(values=conditions):
            for condition in conditions:
                yield Variant("Look at the conditions.", condition)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            yield from _shorter_calls(node, name)
        case ast.Tuple(elts=[_, _] as sizes, ctx=ast.Load()):
            for size in sizes:
                yield Variant(f"Look at the shape that {shown(node)} gives.", size)
        case ast.If():
            always = copy_with(node, test=ast.Constant(True))
            yield Variant("Look at the cases that this condition leaves out.", always)
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.Continue, ast.Break)):
        yield Variant("Look at what this statement does to the result.", ast.Pass())


def _shorter_calls(call: ast.Call, name: str) -> Iterator[Variant]:
    remark = f"Look at what `{name}` does here."
    if call.args:
        yield Variant(remark, call.args[0])  # x for abs(x)
    if isinstance(call.func, ast.Attribute):
        yield Variant(remark, call.func.value)  # x for x.sum()
    for dropped in call.keywords:
        kept = [keyword for keyword in call.keywords if keyword is not dropped]
        yield Variant(f"Look at `{dropped.arg}`.", copy_with(call, keywords=kept))
    if call.args:
        yield Variant(f"Look at the arguments of `{name}`.", copy_with(call, args=call.args[:-1]))
