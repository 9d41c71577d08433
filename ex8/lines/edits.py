"""An edit of a syntax tree, and the tools for making one.

An edit is made in place and then taken back, because copying a tree costs more than running it.
"""

import __future__

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType
from typing import Any, NamedTuple

MAX_MOVED = 3  # statements that one edit moves, or moves past
JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


@dataclass(frozen=True)
class Slot:
    """Where a node, or a block of statements, hangs in its tree: `parent.field`, or `parent.field[index]`."""

    parent: ast.AST
    field: str
    index: int | None = None

    def get(self) -> Any:
        """What hangs there now."""
        held = getattr(self.parent, self.field)
        return held if self.index is None else held[self.index]

    def set(self, new: Any) -> None:
        """Hang something else there."""
        if self.index is None:
            setattr(self.parent, self.field, new)
        else:
            getattr(self.parent, self.field)[self.index] = new


class Position(NamedTuple):
    """Where a statement stands: its block, and the statements round it there."""

    block: Slot
    before: list[ast.stmt]
    after: list[ast.stmt]


class Change(NamedTuple):
    slot: Slot
    new: Any  # a node, or a block of statements


@dataclass(frozen=True, eq=False)
class Edit:
    """One or more changes that are tried together, and what to tell the student if they mend a result."""

    lines: tuple[int, ...]
    remark: str  # what to look at. It never says what the edit was.
    changes: list[Change]


class Variant(NamedTuple):
    """Something that the student may have meant, in place of one node."""

    remark: str
    node: ast.AST


@contextmanager
def made(changes: list[Change]) -> Iterator[None]:
    """Inside this `with`, the tree has these changes."""
    replaced = []
    try:
        for slot, new in changes:
            replaced.append(Change(slot, slot.get()))
            for node in new if isinstance(new, list) else [new]:
                add_positions(node)
            slot.set(new)
        yield
    finally:
        for slot, old in reversed(replaced):
            slot.set(old)


def slots(parent: ast.AST) -> Iterator[Slot]:
    """The slot of every statement and expression below, each before those inside it."""
    for field, held in ast.iter_fields(parent):
        children = enumerate(held) if isinstance(held, list) else [(None, held)]
        for index, child in children:
            if not isinstance(child, ast.AST) or isinstance(child, (ast.arguments, ast.JoinedStr)):
                continue  # a signature and an f-string are left alone
            if isinstance(child, (ast.stmt, ast.expr)):
                yield Slot(parent, field, index)
            yield from slots(child)


def blocks(function: ast.FunctionDef) -> Iterator[Slot]:
    """The slot of every indented block, from the outermost in."""
    for node in ast.walk(function):
        if isinstance(node, ast.stmt):
            for field in ("body", "orelse"):
                if getattr(node, field, None):
                    yield Slot(node, field)


def at_the_end(block: Slot, added: ast.stmt, remark: str) -> Edit:
    """Add a statement as the last that a block runs."""
    *others, last = block.get()
    body = [*others, last, added]
    if isinstance(last, (ast.Return, ast.Continue, ast.Break)):
        body = [*others, added, last]
        if others and has_an_effect(others[-1]):  # it belongs with that one
            last = others[-1]
    return Edit((last.lineno,), remark, [Change(block, body)])


def has_an_effect(node: ast.AST) -> bool:
    """Whether it changes a state that is there already, as against working out a new value."""
    match node:
        case ast.Assign(value=ast.Constant()) | ast.Assign(targets=[ast.Subscript() | ast.Attribute()]):
            return True
        case ast.AugAssign() | ast.Expr(value=ast.Call(func=ast.Attribute())):
            return True
    return False


def has_a_call(tree: ast.AST) -> bool:
    return any(isinstance(node, ast.Call) for node in ast.walk(tree))


def names_in(tree: ast.AST) -> set[str]:
    """The variables that some code reads or sets."""
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def names_set(tree: ast.AST) -> set[str]:
    """The variables that some code assigns to."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def attributes_in(tree: ast.AST) -> list[str]:
    """Those of `self` that some code reads or sets."""
    attributes = set()
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), attr=name):
                attributes.add(name)
    return sorted(attributes)


def copy_with(node: ast.AST, **changed: Any) -> Any:
    """A new node with some fields changed, as in `copy_with(node, op=ast.Add())`. It shares the other children."""
    fields = dict(ast.iter_fields(node))
    fields.update(changed)
    return type(node)(**fields)


def filled(template: str, node: ast.AST) -> ast.expr:
    """An expression such as "_ ** 2", with the node in place of the first `_`."""
    tree = ast.parse(template, mode="eval")
    for slot in slots(tree):
        held = slot.get()
        if isinstance(held, ast.Name) and held.id == "_":
            slot.set(node)
            break
    return tree.body


def call_to(name: str, *arguments: Any) -> ast.Call:
    """The node for `name(*arguments)`."""
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def add_positions(node: ast.AST) -> None:
    """Give new nodes the positions that compiling needs. Unlike ast.fix_missing_locations, it skips the old ones."""
    if hasattr(node, "lineno"):
        return
    for attribute in node._attributes:
        setattr(node, attribute, 1)
    for child in ast.iter_child_nodes(node):
        add_positions(child)


def compiled(statement: ast.stmt) -> CodeType:
    """One statement, such as a `def`, ready to run. Annotations are left unevaluated."""
    return compile(ast.Module([statement], []), "<trial>", "exec", __future__.annotations.compiler_flag)


def as_a_def(statement: ast.stmt) -> ast.stmt:
    """`f = lambda x: …` as a `def` on the same line, so that it is edited and watched like one."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda(args=arguments, body=body)):
            [function] = ast.parse(f"def {name}(): pass").body
            returned = ast.copy_location(ast.Return(body), statement)
            return ast.copy_location(copy_with(function, args=arguments, body=[returned]), statement)
    return statement


def functions_of(definition: ast.FunctionDef | ast.ClassDef) -> list[ast.FunctionDef]:
    """The function itself, or the class's methods."""
    if isinstance(definition, ast.FunctionDef):
        return [definition]
    return [statement for statement in definition.body if isinstance(statement, ast.FunctionDef)]


def shown(node: ast.AST) -> str:
    """A node as a remark quotes it."""
    return f"`{ast.unparse(node)}`"
