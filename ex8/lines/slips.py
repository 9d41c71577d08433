"""Edits of one piece of a line that is wrong: an operator, a number, a name. Each yields the variants of one node."""

import ast
from collections.abc import Container, Iterator
from copy import deepcopy
from itertools import permutations, product
from typing import NamedTuple

from ex8.lines.brackets import regrouped
from ex8.lines.edits import Variant, copy_with, filled, shown
from ex8.lines.kinds import SIZED, Kinds, kind_of
from ex8.lines.libraries import other_functions, other_names


class Operator(NamedTuple):
    sign: str
    typed_for: list[type]  # the operators that a student may have meant, the likeliest first


OPERATORS: dict[type, Operator] = {
    ast.Add: Operator("+", [ast.Sub, ast.Mult]),
    ast.Sub: Operator("-", [ast.Add]),
    ast.Mult: Operator("*", [ast.Div, ast.Add, ast.MatMult, ast.Pow]),
    ast.Div: Operator("/", [ast.Mult, ast.FloorDiv]),
    ast.Mod: Operator("%", [ast.FloorDiv]),
    ast.BitXor: Operator("^", [ast.Pow]),
    ast.In: Operator("in", [ast.NotIn, ast.Eq]),
    ast.NotIn: Operator("not in", [ast.In]),
    ast.FloorDiv: Operator("//", [ast.Div]),
    ast.Pow: Operator("**", [ast.Mult]),
    ast.MatMult: Operator("@", [ast.Mult]),
    ast.BitAnd: Operator("&", [ast.BitOr]),
    ast.BitOr: Operator("|", [ast.BitAnd]),
    ast.And: Operator("and", [ast.Or]),
    ast.Or: Operator("or", [ast.And]),
    ast.Lt: Operator("<", [ast.Gt, ast.LtE, ast.GtE]),
    ast.LtE: Operator("<=", [ast.Lt, ast.Gt, ast.GtE]),
    ast.Gt: Operator(">", [ast.Lt, ast.GtE, ast.NotEq]),
    ast.GtE: Operator(">=", [ast.Gt, ast.Lt, ast.LtE]),
    ast.Eq: Operator("==", [ast.NotEq, ast.BitAnd, ast.GtE, ast.LtE]),
    ast.NotEq: Operator("!=", [ast.Eq]),
}
OTHER_COUNTS = ("len(set(_))", "_.shape", "_.shape[1]", "_.size", "sum(_.values())", "sum(map(len, _.values()))")
AROUND = "{around}"  # in a remark on a number: where rounds.py adds the expression that the number stands in


def mistyped(node: ast.AST) -> Iterator[Variant]:
    """What the student may have meant, with just one thing different."""
    if isinstance(node, (ast.BinOp, ast.AugAssign, ast.BoolOp)):
        yield from _other_operators(node)
    for other in regrouped(node):
        yield Variant("Look at which operation is done first.", other)
    match node:
        case ast.Compare(ops=[_]):
            yield from _other_comparisons(node)
        case ast.Compare(ops=[_, _]):
            yield from _other_bounds(node)
        case ast.Constant(value=int(number) | float(number)) if not isinstance(number, bool):
            yield from _other_numbers(number)
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.MatMult()):
            turned = copy_with(node, left=node.right, right=node.left)
            yield Variant("Look at the order of the two sides.", turned)
        case ast.Tuple(elts=items) if 2 <= len(items) <= 4:
            yield from _other_orders(node)
        case ast.List(elts=[_, _]):
            yield from _other_orders(node)
        case ast.Assign() | ast.AugAssign():
            yield from _other_assignments(node)
        case ast.UnaryOp(op=ast.Invert(), operand=inner):
            yield Variant(f"Look at what `~` makes of {shown(inner)}.", filled("1 - _", inner))
        case ast.Attribute(value=whole, attr="size", ctx=ast.Load()):
            yield Variant(f"Look at what {shown(node)} counts.", filled("len(_)", whole))
        case ast.Slice():
            yield from _other_ends(node)
        case ast.Break():
            yield Variant("This ends the whole loop.", ast.Continue())
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            yield from other_functions(node, name)
            if name == "range" and len(node.args) == 1:
                for end in (node.args[0], filled("_ + 1", node.args[0])):
                    yield Variant("Look at where this loop starts.", copy_with(node, args=[ast.Constant(1), end]))
            if name in ("round", "around", "rint") and len(node.args) == 1:
                nudged = copy_with(node, args=[filled("_ + 1e-9", node.args[0])])
                yield Variant(f"Look at which way `{name}` takes an exact half.", nudged)
            if len(node.args) in (2, 3):
                *others, first, second = node.args
                turned = copy_with(node, args=[*others, second, first])
                yield Variant(f"Look at the order of what `{name}` is given.", turned)
        case ast.Constant(value=str(text)):
            yield from other_names(text)
            if not text:
                yield Variant("Look at the empty text.", ast.Constant(" "))
                yield Variant("Look at the empty text.", ast.Constant(","))
        case ast.Continue():
            yield Variant("This goes on with the loop.", ast.Break())


def renamed(node: ast.AST, kinds: Kinds, is_alike: bool) -> Iterator[Variant]:
    """One of the function's variables in place of another, which holds a like or an unlike kind of value."""
    if not isinstance(node, ast.Name) or node.id not in kinds.names:
        return
    alike = kinds.variables(node.lineno, kinds.of(node))
    if isinstance(node.ctx, ast.Store):
        names = kinds.names if is_alike else []
    elif is_alike:
        names = alike
    else:
        names = [name for name in kinds.variables(node.lineno) if name not in alike]
    for name in names:
        if name != node.id:
            other = copy_with(filled(name, node), ctx=node.ctx)
            yield Variant(f"Is `{node.id}` the name that you mean here?", other)


def fixed(node: ast.AST, kinds: Kinds, names: Container[str]) -> Iterator[Variant]:
    """A number or a text that is written out, where one of these variables was meant."""
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float, str)):
        for name in kinds.variables(node.lineno, {kind_of(node.value)}):
            if name in names:
                yield Variant(f"Is {node.value!r}{AROUND} right in every case?", filled(name, node))
        for name in kinds.variables(node.lineno, SIZED) if isinstance(node.value, int) else []:
            if name in names and name in kinds.arguments:
                yield Variant(f"Is {node.value!r}{AROUND} right in every case?", filled(f"len({name})", node))


def misremembered(node: ast.AST, numbers: list[float]) -> Iterator[Variant]:
    """One of these numbers, which the task or the code has elsewhere, in place of the one that is written."""
    match node:
        case ast.Constant(value=int(written) | float(written)) if written > 2:
            for number in numbers:
                if number != written:
                    yield Variant(f"Look at the {written}{AROUND}.", ast.Constant(number))


def miscounted(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """A size that is a fixed number or that of something else, as in `range(2)` for `range(len(x))`."""
    match node:
        case ast.Call(func=ast.Name(id="range"), args=[*others, end]):
            lengths = [f"len({name})" for name in kinds.variables(node.lineno, SIZED)]
            capped = [f"min(_, {length})" for length in lengths]
            for size in kinds.variables(node.lineno, {"number"}) + lengths + capped:
                yield Variant("Look at where this loop ends.", copy_with(node, args=[*others, filled(size, end)]))
        case ast.Call(func=ast.Name(id="len"), args=[whole]):
            remark = f"Look at what {shown(node)} counts."
            for name in kinds.variables(node.lineno, {"number"}):
                yield Variant(remark, filled(f"_ - {name}", node))
                yield Variant(remark, filled(f"_ - {name} + 1", node))
            for name in kinds.unread:
                yield Variant(remark, filled(name, node))
            for template in OTHER_COUNTS:
                yield Variant(remark, filled(template, whole))
            for name in kinds.variables(node.lineno, {"dict"}):
                yield Variant(remark, filled(f"sum({name}.values())", whole))


def mistaken_for(node: ast.AST, entries: dict[str, ast.Subscript]) -> Iterator[Variant]:
    """An entry of an array, or a length, in place of an entry that the code reads. `entries` are by their text."""
    match node:
        case ast.Subscript(ctx=ast.Load()) | ast.Call(func=ast.Name(id="len")):
            pass
        case _:
            return
    written = ast.unparse(node)
    for text, entry in entries.items():
        if text != written:
            yield Variant(f"Is `{written}` what you mean here?", deepcopy(entry))


def _other_operators(node: ast.BinOp | ast.AugAssign | ast.BoolOp) -> Iterator[Variant]:
    if type(node.op) not in OPERATORS:
        return
    sign, others = OPERATORS[type(node.op)]
    if isinstance(node, ast.AugAssign):
        sign += "="
        others = others[:1]
    for other in others:
        yield Variant(f"Look at the `{sign}`.", copy_with(node, op=other()))


def _other_comparisons(node: ast.Compare) -> Iterator[Variant]:
    operator = type(node.ops[0])
    right = node.comparators[0]
    if operator not in OPERATORS:
        return
    sign, others = OPERATORS[operator]
    remark = f"Look at the comparison `{sign}`."
    for other in others:
        if other is not ast.BitAnd:
            yield Variant(remark, copy_with(node, ops=[other()]))
        elif not isinstance(right, ast.Constant):  # a == b, meant as "both are true"
            yield Variant(remark, ast.BinOp(node.left, ast.BitAnd(), right))


def _other_bounds(node: ast.Compare) -> Iterator[Variant]:
    """Of `low < x <= high`."""
    for signs in product((ast.Lt, ast.LtE), repeat=2):
        if list(signs) != list(map(type, node.ops)):
            yield Variant("Look at which ends this range includes.", copy_with(node, ops=[sign() for sign in signs]))


def _other_numbers(number: float) -> Iterator[Variant]:
    candidates = (0, 1, 2, 0.5, number + 1, number - 1, number * 2, number / 2, number * 10, 1000)
    for other in dict.fromkeys(candidates):
        if other >= 0 and other != number:
            yield Variant(f"Look at the {number}{AROUND}.", ast.Constant(other))
    if 0 < number < 1:
        yield Variant(f"Look at the {number}{AROUND}.", ast.Constant(1 - number))
    if number in (0, 1):
        yield Variant(f"Look at the {number}{AROUND}.", ast.Constant(-1))
    if isinstance(number, int):
        yield Variant(f"Look at the type of the {number}.", ast.Constant(float(number)))


def _other_ends(node: ast.Slice) -> Iterator[Variant]:
    remark = "Look at where this slice starts and ends."
    if node.upper and not node.lower:
        yield Variant(remark, copy_with(node, lower=filled("-_", node.upper), upper=None))
        yield Variant(remark, copy_with(node, lower=node.upper, upper=None))
    elif not node.upper:
        yield Variant(remark, copy_with(node, upper=ast.Constant(-1)))
    elif node.lower:  # a length, where an end is wanted
        yield Variant(remark, copy_with(node, upper=ast.BinOp(node.lower, ast.Add(), node.upper)))


def _other_orders(node: ast.Tuple | ast.List) -> Iterator[Variant]:
    remark = f"Look at the order of {shown(node)}."
    orders = list(permutations(node.elts))
    for order in orders[1:]:  # the first is the one that is written
        yield Variant(remark, copy_with(node, elts=list(order)))


def _other_assignments(node: ast.Assign | ast.AugAssign) -> Iterator[Variant]:
    match node:
        case ast.Assign(targets=[ast.Name() | ast.Subscript() | ast.Attribute() as target]):
            # total = x, meant as total += x
            remark = f"This line replaces whatever {shown(target)} held before."
            yield Variant(remark, ast.AugAssign(target, ast.Add(), node.value))
            for template in _using_the_old_value(target):
                yield Variant(remark, copy_with(node, value=filled(template, node.value)))
            if isinstance(node.value, ast.Constant):  # depth = 0, meant as depth = depth - 1
                old_value = filled(ast.unparse(target), node)
                for template in ("_ + 1", "_ - 1", "not _"):
                    yield Variant(remark, copy_with(node, value=filled(template, old_value)))
        case ast.Assign(targets=[first, second, *_]):
            # a = b = np.zeros(n), meant as two arrays
            targets = ast.Tuple(node.targets, ast.Store())
            values = ast.Tuple([node.value] * len(node.targets), ast.Load())
            remark = f"{shown(first)} and {shown(second)} are one and the same object."
            yield Variant(remark, ast.Assign([targets], values))
        case ast.AugAssign():
            # total += x, meant as total = x
            remark = f"This line builds on whatever {shown(node.target)} held before."
            yield Variant(remark, ast.Assign([node.target], node.value))


def _using_the_old_value(target: ast.expr) -> list[str]:
    if isinstance(target, ast.Name):
        return [f"max(_, {target.id})"]
    if not isinstance(target, ast.Subscript) or ":" in ast.unparse(target):
        return []
    owner = ast.unparse(target.value)  # a dict, which may not have that key yet
    key = ast.unparse(target.slice)
    return [f"{owner}.get({key}, 0) + _", f"{owner}.get({key}, _)"]
