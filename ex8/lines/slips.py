"""Edits of one piece of a line that is wrong, or should not be there."""

import ast
from collections.abc import Iterator
from copy import deepcopy
from itertools import permutations

from ex8.lines.edits import Variants, but, filled, shown

OPERATORS: dict[type, tuple[str, tuple[type, ...]]] = {
    ast.Add: ("+", (ast.Sub, ast.Mult)),
    ast.Sub: ("-", (ast.Add,)),
    ast.Mult: ("*", (ast.Div, ast.Add, ast.MatMult, ast.Pow)),
    ast.Div: ("/", (ast.Mult,)),
    ast.FloorDiv: ("//", (ast.Div,)),
    ast.Pow: ("**", (ast.Mult,)),
    ast.MatMult: ("@", (ast.Mult,)),
    ast.BitAnd: ("&", (ast.BitOr,)),
    ast.BitOr: ("|", (ast.BitAnd,)),
    ast.And: ("and", (ast.Or,)),
    ast.Or: ("or", (ast.And,)),
    ast.Lt: ("<", (ast.Gt, ast.LtE, ast.GtE)),
    ast.LtE: ("<=", (ast.Lt, ast.Gt)),
    ast.Gt: (">", (ast.Lt, ast.GtE, ast.NotEq)),
    ast.GtE: (">=", (ast.Gt, ast.Lt)),
    ast.Eq: ("==", (ast.NotEq, ast.BitAnd)),
    ast.NotEq: ("!=", (ast.Eq,)),
}
CONFUSED = [
    ("sum", "mean", "median"), ("var", "std"), ("min", "max"), ("argmax", "argmin", "nanargmax"), ("max", "nanmax"),
    ("abs", "square", "sqrt"), ("zeros", "ones"), ("logical_and", "logical_or"), ("dot", "multiply"), ("int", "float"),
    ("len", "sum"), ("any", "all"),
]  # fmt: skip
AROUND, ZERO = "{around}", ast.Constant(0)
REDUCTIONS = {"sum", "mean", "var", "std", "min", "max", "argmin", "argmax", "average", "norm"}


def mistyped(node: ast.AST) -> Variants:
    if isinstance(node, (ast.BinOp, ast.AugAssign, ast.BoolOp)):
        sign, others = OPERATORS.get(type(node.op), ("", ()))
        for other in others[:1] if isinstance(node, ast.AugAssign) else others:
            yield f"Look at the `{sign}{'=' * isinstance(node, ast.AugAssign)}`.", but(node, op=other())
    yield from (("Look at which operation is done first.", new) for new in _regrouped(node))
    match node:
        case ast.Compare(ops=[operator], left=left, comparators=[right]):
            sign, others = OPERATORS.get(type(operator), ("", ()))
            for other in others[:1] if isinstance(operator, ast.Eq) and isinstance(right, ast.Constant) else others:
                new = ast.BinOp(left, other(), right) if other is ast.BitAnd else but(node, ops=[other()])
                yield f"Look at the comparison `{sign}`.", new
        case ast.Constant(value=int(number) | float(number)):
            for value in dict.fromkeys((0, 1, 2, 0.5, number + 1, number - 1, number * 2, number / 2, 1000)):
                yield from [(f"Look at the {number}{AROUND}.", ast.Constant(value))] * (0 <= value != number)
            yield from [(f"Look at the type of the {number}.", ast.Constant(float(number)))] * (type(number) is int)
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.MatMult()):
            yield "Look at the order of the two sides.", but(node, left=node.right, right=node.left)
        case ast.Tuple(elts=[_, _] | [_, _, _] | [_, _, _, _]) | ast.List(elts=[_, _]):
            for order in list(permutations(node.elts))[1:]:
                yield f"Look at the order of {shown(node)}.", but(node, elts=list(order))
        case ast.Assign(targets=[target], value=value) if isinstance(target, (ast.Name, ast.Subscript)):
            remark = f"This line replaces whatever {shown(target)} held before."
            yield remark, ast.AugAssign(target, ast.Add(), value)
        case ast.Assign(targets=[first, second], value=value):
            pair = ast.Tuple([first, second], ast.Store())
            remark = f"{shown(first)} and {shown(second)} are one and the same object."
            yield remark, ast.Assign([pair], ast.Tuple([value, value], ast.Load()))
        case ast.AugAssign(target=target, value=value):
            yield f"This line builds on whatever {shown(target)} held before.", ast.Assign([target], value)
        case ast.UnaryOp(op=ast.Invert(), operand=inner):
            yield f"Look at what `~` makes of {shown(inner)}.", filled("1 - _", inner)
        case ast.Break():
            yield "This ends the whole loop.", ast.Continue()
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            field = "id" if isinstance(node.func, ast.Name) else "attr"
            for wanted in (other for group in CONFUSED if name in group for other in group if other != name):
                yield f"Look at what `{name}` computes.", but(node, func=but(node.func, **{field: wanted}))
            if name == "cov":
                yield "Look at what `cov` divides by.", but(node, keywords=[*node.keywords, ast.keyword("ddof", ZERO)])
            if name in REDUCTIONS and field == "attr" and not node.keywords:
                for axis in (0, 1):
                    remark = f"Look at which entries `{name}` takes together."
                    yield remark, but(node, keywords=[ast.keyword("axis", ast.Constant(axis))])
            elif name == "sum" and node.args:
                yield "Look at which entries `sum` takes together.", filled("sum(sum(_))", node.args[0])


def _regrouped(node: ast.AST) -> Iterator[ast.AST]:
    """The same symbols, with other brackets."""
    match node:
        case ast.BinOp(left=ast.BinOp() as inner, op=op, right=right):
            yield but(inner, right=ast.BinOp(inner.right, op, right))
        case ast.BinOp(left=ast.Call(args=[first, *rest]) as call, op=op, right=right):
            yield but(call, args=[ast.BinOp(first, op, right), *rest])
        case ast.Call(args=[ast.BinOp() as inner, *rest]):
            yield but(inner, left=but(node, args=[inner.left, *rest]))
        case ast.Compare(left=ast.BinOp() as inner, comparators=[_]):
            yield but(inner, right=but(node, left=inner.right))
        case ast.Compare(left=left, ops=[one, two], comparators=[ast.BinOp() as inner, last]):
            yield ast.BinOp(ast.Compare(left, [one], [inner.left]), inner.op, ast.Compare(inner.right, [two], [last]))
    match node:
        case ast.BinOp(left=left, op=op, right=ast.BinOp() as inner):
            yield but(inner, left=ast.BinOp(left, op, inner.left))
        case ast.Compare(comparators=[ast.BinOp() as inner]):
            yield but(inner, left=but(node, comparators=[inner.left]))
    if isinstance(node, ast.BinOp) and isinstance(node.left, ast.BinOp):
        if isinstance(middle := node.left.right, ast.BinOp):  # a + b * c + d, meant as a + b * (c + d)
            yield but(node.left, right=but(middle, right=but(node, left=middle.right)))
        yield but(node.left, left=but(node, left=node.left.left))


def renamed(node: ast.AST, names: list[str]) -> Variants:
    if isinstance(node, ast.Name) and node.id in names:
        remark = f"Is `{node.id}` the name that you mean here?"
        yield from ((remark, but(node, id=name)) for name in names if name != node.id)


def mistaken_for(node: ast.AST, entries: dict[str, ast.Subscript]) -> Variants:
    """One entry of an array, in place of another that the code uses."""
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        others = (entry for text, entry in entries.items() if text != ast.unparse(node))
        yield from ((f"Is {shown(node)} what you mean here?", deepcopy(entry)) for entry in others)


def surplus(node: ast.AST) -> Variants:
    match node:
        case ast.BinOp(left=left, right=right):
            yield from ((f"Look at the part that {shown(b)} plays.", a) for a, b in permutations((left, right)))
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield f"Look at {shown(node)}.", inner
        case ast.Subscript(value=inner, ctx=ast.Load()):
            yield f"Look at what {shown(node)} picks out.", inner
        case ast.BoolOp(values=values):
            yield from (("Look at the conditions.", value) for value in values)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=args, keywords=keywords):
            for inner in (*args[:1], *([node.func.value] if isinstance(node.func, ast.Attribute) else [])):
                yield f"Look at what `{name}` does here.", inner
            for dropped in keywords:
                yield f"Look at `{dropped.arg}`.", but(node, keywords=[k for k in keywords if k is not dropped])
            yield from [(f"Look at the arguments of `{name}`.", but(node, args=args[:-1]))] * bool(args)
        case ast.Tuple(elts=[first, second], ctx=ast.Load()):
            yield from ((f"Look at the shape that {shown(node)} gives.", size) for size in (first, second))
        case ast.If():
            yield "Look at the cases that this condition leaves out.", but(node, test=ast.Constant(True))
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.If, ast.Continue, ast.Break)):
        yield "Look at what this statement does to the result.", ast.Pass()
