"""An edit of a syntax tree, made in place because copying a tree costs more than running it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Variants = Iterator[tuple[str, ast.AST]]  # each after its remark


@dataclass(frozen=True)
class Slot:
    """Where a node, or a block of statements, hangs."""

    parent: ast.AST
    field: str
    index: int | None = None

    def get(self) -> Any:
        held = getattr(self.parent, self.field)
        return held if self.index is None else held[self.index]

    def set(self, new: Any) -> None:
        if self.index is None:
            setattr(self.parent, self.field, new)
        else:
            getattr(self.parent, self.field)[self.index] = new


@dataclass(frozen=True)
class Edit:
    lines: tuple[int, ...]
    remark: str  # what to look at. It never says what the edit was.
    changes: tuple[tuple[Slot, Any], ...]


def slots(parent: ast.AST) -> Iterator[Slot]:
    """Of every statement and expression below, each before those inside it."""
    for field, held in ast.iter_fields(parent):
        for index, node in enumerate(held) if isinstance(held, list) else [(None, held)]:
            if isinstance(node, ast.AST) and not isinstance(node, (ast.arguments, ast.JoinedStr)):
                yield from [Slot(parent, field, index)] * isinstance(node, (ast.stmt, ast.expr))
                yield from slots(node)


def blocks(function: ast.FunctionDef) -> Iterator[Slot]:
    for node in ast.walk(function):
        for field in ("body", "orelse") if isinstance(node, ast.stmt) else ():
            yield from [Slot(node, field)] * bool(getattr(node, field, None))


def names_set(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def but(node: ast.AST, **fields: Any) -> Any:
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def located(node: ast.AST) -> Any:
    """With the positions that compiling needs. Unlike ast.fix_missing_locations, it visits only the new nodes."""
    if not hasattr(node, "lineno"):
        vars(node).update(dict.fromkeys(node._attributes, 1))
        for child in ast.iter_child_nodes(node):
            located(child)
    return node


def filled(template: str, node: ast.AST) -> ast.expr:
    """With the node in place of `_`."""
    tree = ast.parse(template, mode="eval")
    next(slot for slot in slots(tree) if getattr(slot.get(), "id", "") == "_").set(node)
    return tree.body


def shown(node: ast.AST) -> str:
    return f"`{ast.unparse(node)}`"
