"""Edits of how the branches of an `if` hang together, and of where it stands."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import JUMPS, MAX_MOVED, Change, Edit, Position, Slot

TOO_SOON = "This is done before the check below it."


def rebranched(statement: ast.If, position: Position) -> Iterator[Edit]:
    yield from _else_of_an_inner_if(statement)
    yield from _branch_by_itself(statement, position)
    yield from _chain_taken_apart(statement, position)
    yield from _branch_of_the_if_above(statement, position)
    yield from _branches_exchanged(statement)
    yield from _checked_earlier(statement, position)


def _else_of_an_inner_if(outer: ast.If) -> Iterator[Edit]:
    """Exchange its `else` with that of the `if` which ends its body, and then with that of each `elif` there."""
    candidates = outer.body[-1:]
    while len(candidates) == 1 and isinstance(candidates[0], ast.If):
        inner = candidates[0]
        branch = inner.orelse or outer.orelse
        if branch:
            changes = [Change(Slot(inner, "orelse"), outer.orelse), Change(Slot(outer, "orelse"), inner.orelse)]
            yield Edit((branch[0].lineno,), "Look at which `if` this branch belongs to.", changes)
        candidates = inner.orelse


def _branch_by_itself(statement: ast.If, position: Position) -> Iterator[Edit]:
    """An `elif` or an `else` that should run whether or not the branch above it did."""
    if statement.orelse:
        body = [*position.before, statement, *statement.orelse, *position.after]
        changes = [Change(Slot(statement, "orelse"), []), Change(position.block, body)]
        yield Edit((statement.orelse[0].lineno,), "This never runs after the branch above it has.", changes)


def _chain_taken_apart(statement: ast.If, position: Position) -> Iterator[Edit]:
    """Several `elif`s, each of which should be an `if`."""
    chain = [statement]
    while len(chain[-1].orelse) == 1 and isinstance(chain[-1].orelse[0], ast.If):
        chain.append(chain[-1].orelse[0])
    if len(chain) > 2:
        changes = [Change(Slot(branch, "orelse"), []) for branch in chain[:-1]]
        changes.append(Change(position.block, [*position.before, *chain, *position.after]))
        yield Edit((chain[1].lineno,), "This and the branches below it never run once one above has.", changes)


def _branch_of_the_if_above(statement: ast.If, position: Position) -> Iterator[Edit]:
    """An `if` that should be an `elif`."""
    match position.before:
        case [*_, ast.If(orelse=[]) as above]:
            changes = [
                Change(Slot(above, "orelse"), [statement]),
                Change(position.block, position.before + position.after),
            ]
            yield Edit((statement.lineno,), "This is tried even after the branch above it has run.", changes)


def _branches_exchanged(first: ast.If) -> Iterator[Edit]:
    """A test that catches what the `elif` below it is meant for."""
    match first.orelse:
        case [ast.If() as second]:
            changes = []
            for field in ("test", "body"):
                changes.append(Change(Slot(first, field), getattr(second, field)))
                changes.append(Change(Slot(second, field), getattr(first, field)))
            yield Edit((first.lineno,), "Look at the order of this test and the next.", changes)


def _checked_earlier(check: ast.If, position: Position) -> Iterator[Edit]:
    """A way out that is taken only after something has been changed."""
    if check.orelse or not isinstance(check.body[-1], JUMPS):
        return
    for count in range(1, min(len(position.before), MAX_MOVED) + 1):
        passed = position.before[-count:]
        body = [*position.before[:-count], check, *passed, *position.after]
        yield Edit((passed[0].lineno,), TOO_SOON, [Change(position.block, body)])
