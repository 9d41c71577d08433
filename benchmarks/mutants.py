"""Makes every one-step mechanical change to a function."""

import ast
import copy
from collections.abc import Iterator

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Lt: [ast.Gt, ast.LtE],
    ast.Gt: [ast.Lt, ast.GtE],
    ast.Eq: [ast.NotEq],
}
CONFUSED = [
    ("X", "Theta"), ("X_grad", "Theta_grad"), ("Y", "R"), ("num_users", "num_movies"), ("i", "j"), ("m", "n"),
    ("mu", "sigma2"), ("tp", "fp"), ("fp", "fn"), ("tp", "fn"), ("prec", "rec"), ("yval", "pval"), ("min", "max"),
    ("F1", "bestF1"), ("epsilon", "bestEpsilon"), ("sum", "mean"), ("var", "std"), ("argmax", "argmin"),
    ("square", "abs"),
]  # fmt: skip


def mutants(code: str) -> list[str]:
    """Each different piece of code that one change makes of this one."""
    tree = ast.parse(code)
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    found = []
    for position, node in enumerate(ast.walk(tree)):
        for replacement in _changes(node, names):
            mutant = copy.deepcopy(tree)
            same_node = list(ast.walk(mutant))[position]
            found.append(ast.unparse(_Replace(same_node, replacement).visit(mutant)))
    original = ast.unparse(tree)
    return [mutant for mutant in dict.fromkeys(found) if mutant != original]


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old = old
        self.new = new

    def visit(self, node: ast.AST) -> ast.AST:
        if node is self.old:
            return ast.copy_location(self.new, node)
        return self.generic_visit(node)


def _changes(node: ast.AST, names: set[str]) -> Iterator[ast.AST]:
    """What may stand in this node's place. `names` are those that the function has."""
    if isinstance(node, (ast.BinOp, ast.AugAssign, ast.BoolOp)):
        for operator in OPERATORS.get(type(node.op), []):
            yield _copy_with(node, op=operator())
    match node:
        case ast.BinOp():
            yield node.left
            yield node.right
            yield _copy_with(node, left=node.right, right=node.left)
        case ast.AugAssign():
            yield ast.Pass()
            yield ast.Assign([node.target], node.value)
        case ast.Compare():
            for operator in OPERATORS.get(type(node.ops[0]), []):
                yield _copy_with(node, ops=[operator()])
        case ast.Constant(value=int(number) | float(number)):
            for other in (number + 1, number - 1, number * 2, number / 10):
                if other >= 0:
                    yield ast.Constant(other)
        case ast.Name(ctx=ast.Load()):
            for name in _confused_with(node.id):
                if name in names:
                    yield _copy_with(node, id=name)
        case ast.Attribute(attr="T"):
            yield node.value
        case ast.Attribute():
            for name in _confused_with(node.attr):
                yield _copy_with(node, attr=name)
        case ast.Call(keywords=[_, *rest]):
            yield _copy_with(node, keywords=rest)
        case ast.Call(func=ast.Attribute(attr="ravel")):
            yield _copy_with(node, args=[ast.Constant("F")])
        case ast.Call(func=ast.Name(id="range"), args=[end]):
            yield _copy_with(node, args=[ast.Constant(1), end])
            yield _copy_with(node, args=[ast.BinOp(end, ast.Sub(), ast.Constant(1))])
        case ast.Tuple(elts=[first, second], ctx=ast.Load()) | ast.List(elts=[first, second]):
            yield _copy_with(node, elts=[second, first])


def _copy_with(node: ast.AST, **changed: object) -> ast.AST:
    fields = dict(ast.iter_fields(node)) | changed
    return type(node)(**fields)


def _confused_with(name: str) -> Iterator[str]:
    for first, second in CONFUSED:
        if name == first:
            yield second
        elif name == second:
            yield first
