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
    tree = ast.parse(code)
    words = {getattr(node, "id", None) for node in ast.walk(tree)}
    found = {}
    for position, node in enumerate(ast.walk(tree)):
        for replacement in _changes(node, words):
            mutant = copy.deepcopy(tree)
            found[ast.unparse(_Replace(list(ast.walk(mutant))[position], replacement).visit(mutant))] = None
    return [mutant for mutant in found if mutant != ast.unparse(tree)]


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return ast.copy_location(self.new, node) if node is self.old else self.generic_visit(node)


def _changes(node: ast.AST, words: set[str | None]) -> Iterator[ast.AST]:
    def but(**fields: object) -> ast.AST:
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    def confused(word: str) -> list[str]:
        return [pair[1 - pair.index(word)] for pair in CONFUSED if word in pair]

    if isinstance(node, (ast.BinOp, ast.AugAssign, ast.BoolOp)):
        yield from (but(op=operator()) for operator in OPERATORS.get(type(node.op), []))
    match node:
        case ast.BinOp():
            yield from (node.left, node.right, but(left=node.right, right=node.left))
        case ast.AugAssign():
            yield from (ast.Pass(), ast.Assign([node.target], node.value))
        case ast.Compare():
            yield from (but(ops=[operator()]) for operator in OPERATORS.get(type(node.ops[0]), []))
        case ast.Constant(value=int(number) | float(number)):
            yield from (
                ast.Constant(other) for other in (number + 1, number - 1, number * 2, number / 10) if other >= 0
            )
        case ast.Name(ctx=ast.Load()):
            yield from (but(id=other) for other in confused(node.id) if other in words)
        case ast.Attribute():
            yield from [node.value] if node.attr == "T" else (but(attr=other) for other in confused(node.attr))
        case ast.Call(keywords=[_, *rest]):
            yield but(keywords=rest)
        case ast.Call(func=ast.Attribute(attr="ravel")):
            yield but(args=[ast.Constant("F")])
        case ast.Call(func=ast.Name(id="range"), args=[end]):
            yield from (but(args=[ast.Constant(1), end]), but(args=[ast.BinOp(end, ast.Sub(), ast.Constant(1))]))
        case ast.Tuple(elts=[a, b], ctx=ast.Load()) | ast.List(elts=[a, b]):
            yield but(elts=[b, a])
