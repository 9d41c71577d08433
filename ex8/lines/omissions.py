"""Edits that add what a line lacks."""

import ast
import builtins

from ex8.lines.edits import Variants, but, filled, shown

WRAPPINGS = ("_ ** 2", "_ / 2", "_ * 2", "-_", "_.T", "_.copy()", "_ * 1.0", "_ == 1", "_.sum()", "_.diagonal()")
INCOMPLETE = "Something is missing from what this line computes."


def incomplete(node: ast.AST) -> Variants:
    for template in WRAPPINGS * _is_a_value(node):
        yield INCOMPLETE, filled(template, node)
    match node:
        case ast.Subscript(slice=index) if not isinstance(index, ast.Tuple):
            remark = f"Look at what {shown(node)} picks out."
            yield remark, but(node, slice=ast.Tuple([ast.Slice(), index], ast.Load()))
        case ast.Call(func=ast.Name(id="range"), args=[*first, end]):
            yield "Look at where this loop ends.", but(node, args=[*first, filled("_ + 1", end)])
        case ast.Call(func=ast.Attribute(attr="where" | "nonzero"), args=[_]):
            yield f"Look at what `{ast.unparse(node.func)}` returns.", filled("_[0]", node)


def lacks_a_factor(node: ast.AST, names: list[str]) -> Variants:
    if isinstance(node, (ast.Assign, ast.AugAssign)):
        yield from _extended(node, [f"_ {operator} {name}" for name in names for operator in "*/-+"])
    elif isinstance(node, ast.BinOp):
        yield from ((INCOMPLETE, filled(f"_ * {name}", node)) for name in names)


def lacks_an_index(node: ast.AST, counters: list[str], names: list[str]) -> Variants:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in names:
        for template in (form.format(counter) for counter in counters for form in ("_[{}]", "_[:, {}]")):
            yield f"Look at how much of `{node.id}` this line takes.", filled(template, node)
    elif isinstance(node, ast.Assign):
        if isinstance(target := node.targets[0], ast.Name):
            for counter in counters:
                entry = ast.parse(f"{target.id}[{counter}] = 0").body[0]
                yield f"This line replaces the whole of `{target.id}`.", but(entry, value=node.value)
        if isinstance(node.value, ast.Call):
            yield from _extended(node, [f"{name}[_]" for name in names])


def lacks_an_argument(node: ast.AST, names: list[str]) -> Variants:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not hasattr(builtins, node.func.id):
        for name in names:
            yield f"Look at what `{node.func.id}` is given.", but(node, args=[*node.args, ast.Name(name, ast.Load())])


def lacks_a_term(node: ast.AST, arguments: list[str], names: list[str]) -> Variants:
    if isinstance(node, (ast.Assign, ast.AugAssign)):
        yield from _extended(node, [f"_ + {argument} * {name}" for argument in arguments for name in names])


def _extended(node: ast.Assign | ast.AugAssign, templates: list[str]) -> Variants:
    if not isinstance(node.value, ast.Constant):
        yield from ((INCOMPLETE, but(node, value=filled(template, node.value))) for template in templates)


def _is_a_value(node: ast.AST) -> bool:
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return (
        is_read and isinstance(node, (ast.Name, ast.BinOp, ast.Call, ast.Subscript)) and getattr(node, "id", "") != "np"
    )
