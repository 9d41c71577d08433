"""Edits of when the state changes: an update that is left out or comes too soon, or a way out that is not taken."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from ex8.lines.branches import TOO_SOON
from ex8.lines.edits import JUMPS, Change, Edit, Slot, at_the_end, blocks, copy_with, has_an_effect, slots


def not_mirrored(function: ast.FunctionDef) -> Iterator[Edit]:
    """An entry that is stored at `[i, j]`, and should be at `[j, i]` too."""
    for slot in slots(function):
        store = slot.get()
        if not isinstance(store, (ast.Assign, ast.AugAssign)):
            continue
        target = store.target if isinstance(store, ast.AugAssign) else store.targets[0]
        mirror = _mirror_of(target)
        if not mirror:
            continue
        again = ast.Assign([mirror], copy_with(target, ctx=ast.Load()))
        both = ast.If(ast.Constant(True), [store, again], [])
        yield Edit((store.lineno,), "Look at which entries are never stored.", [Change(slot, both)])


def _mirror_of(target: ast.expr) -> ast.expr | None:
    match target:
        case ast.Subscript(value=table, slice=ast.Tuple(elts=[row, column])):
            pass
        case ast.Subscript(value=ast.Subscript(value=table, slice=row), slice=column):
            pass
        case _:
            return None
    return ast.Subscript(ast.Subscript(table, column, ast.Load()), row, ast.Store())


def not_taken_back(function: ast.FunctionDef) -> Iterator[Edit]:
    """`stock -= count`, and then a way out if that has left too little."""
    for block in blocks(function):
        for update, check in pairwise(block.get()):
            if isinstance(update, ast.AugAssign) and isinstance(check, ast.If) and isinstance(check.body[-1], JUMPS):
                reverse = copy_with(update, op=ast.Add() if isinstance(update.op, ast.Sub) else ast.Sub())
                yield Edit((update.lineno,), TOO_SOON, [Change(Slot(check, "body"), [reverse, *check.body])])


def not_left(function: ast.FunctionDef) -> Iterator[Edit]:
    """A branch that should end the loop, the turn or the call."""
    for block in blocks(function):
        if isinstance(block.parent, ast.If) and not isinstance(block.get()[-1], JUMPS):
            for jump in (ast.Break(), ast.Continue(), ast.Return(None)):
                yield at_the_end(block, jump, "Look at what runs after this.")


def too_soon(function: ast.FunctionDef) -> Iterator[Edit]:
    """An update that is made whatever happens, and belongs in a branch below it, or after one."""
    for block in blocks(function):
        body = block.get()
        for index, update in enumerate(body):
            if has_an_effect(update):
                others = body[:index] + body[index + 1 :]
                for changes in _made_later(update, block, others, index):
                    yield Edit((update.lineno,), TOO_SOON, changes)


def _made_later(update: ast.stmt, block: Slot, others: list[ast.stmt], start: int) -> Iterator[list[Change]]:
    """After, or inside, each `if` among the block's other statements, from that place on."""
    for end, later in enumerate(others[start:], start + 1):
        if isinstance(later, ast.If):
            yield [Change(block, [*others[:end], update, *others[end:]])]
            for branch in (Slot(later, "body"), Slot(later, "orelse")):
                yield [Change(block, others), Change(branch, [update, *branch.get()])]
