"""Joins like edits at several places into one, since a slip is often made again."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ex8.lines.edits import Change, Edit

QUOTED = re.compile("`.*?`")


class _Slip(NamedTuple):
    """What edits have in common when they undo the same slip in different places."""

    remark: str
    old_outline: str
    new_outline: str


def also_repeated(edits: Iterator[Edit], *kinds: type[ast.AST]) -> Iterator[Edit]:
    """Each edit alone. Then, on these kinds of node, several like edits at once."""
    alone = list(edits)
    yield from alone

    alike: dict[_Slip, list[Edit]] = defaultdict(list)
    for edit in alone:
        [change] = edit.changes
        old = change.slot.get()
        if isinstance(old, kinds):
            remark = edit.remark.partition(" in `")[0].rstrip(".")  # without the expression that a number stands in
            if isinstance(old, ast.stmt):  # whichever variable each of them sets
                remark = QUOTED.sub("", remark)
            if isinstance(old, ast.Constant):  # any two zeros are not one slip
                remark += type(change.slot.parent).__name__
            alike[_Slip(remark, _outline(old), _outline(change.new))].append(edit)
    for group in alike.values():
        for size in {2, 3, len(group)} - {1}:
            for start in range(len(group) - size + 1):
                yield _combined(group[start : start + size])


def _combined(edits: list[Edit]) -> Edit:
    lines: list[int] = []
    changes: list[Change] = []
    for edit in edits:
        lines += edit.lines
        changes += edit.changes
    return Edit(tuple(dict.fromkeys(lines)), edits[0].remark, changes)


def _outline(node: ast.AST) -> str:
    """Its kind, operator, function and constants, without the variables that it works on."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.Name):
        return node.id
    pieces = [type(node).__name__]
    for field in ("op", "ops", "func", "right", "value", "slice"):
        child = getattr(node, field, None)
        if isinstance(child, list):
            pieces += [type(item).__name__ for item in child]
        elif isinstance(child, ast.Attribute):
            pieces.append(child.attr)
        elif isinstance(child, (ast.operator, ast.Constant)):
            pieces.append(ast.dump(child))
        else:
            pieces.append(type(child).__name__)
    pieces += map(ast.dump, getattr(node, "keywords", []))
    return " ".join(pieces)
