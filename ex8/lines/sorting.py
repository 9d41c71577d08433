"""Edits of a sort whose ties come out in the wrong order."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import Variant, copy_with

TIES = "Look at the order in which this puts ties."
ITSELF = "lambda item: item"
# In these, KEY is the sort's own key. Negating a number turns round its order alone, and leaves that of the ties.
KEYS = [
    "lambda item: ((KEY)(item), item)",
    "lambda item: (-(KEY)(item), item)",
    "lambda item: (-(KEY)(item)[0], *(KEY)(item)[1:])",
]


def tied(node: ast.AST) -> Iterator[Variant]:
    match node:
        case ast.Call(func=ast.Name(id="sorted" | "max" | "min") | ast.Attribute(attr="sort")):
            yield from _other_keys(node)
        case ast.Call(func=ast.Attribute(attr="sort_values")):
            for directions in ("[False, True]", "[False, False, True]", "[False, False, False, True]"):
                yield Variant(TIES, _with_keyword(node, "ascending", directions))


def _other_keys(call: ast.Call) -> Iterator[Variant]:
    written = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
    for template in KEYS:
        key = template.replace("KEY", written.get("key", ITSELF))
        other = _with_keyword(call, "key", key)
        if ast.unparse(call.func) == "max":  # as with `reverse`, the key sets the direction
            other.func = ast.Name("min", ast.Load())
        yield Variant(TIES, other)


def _with_keyword(call: ast.Call, name: str, value: str) -> ast.Call:
    """It then sets the direction too, so any `reverse` goes."""
    kept = [keyword for keyword in call.keywords if keyword.arg not in (name, "reverse")]
    added = ast.keyword(name, ast.parse(value, mode="eval").body)
    return copy_with(call, keywords=[*kept, added])
