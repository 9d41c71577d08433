"""The edits to try, in rounds from the likeliest slips to the least likely. They know no exercise.

To look for a new kind of slip, write a function that yields the variants of one node, and give it a place in `rounds`.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from ex8.judging.key import Key
from ex8.lines.budget import is_counting
from ex8.lines.edits import Change, Edit, Slot, Variant, add_positions, names_set, shown, slots
from ex8.lines.omissions import incomplete, lacks_a_factor, lacks_a_term, lacks_an_argument, lacks_an_index
from ex8.lines.slips import AROUND, mistaken_for, mistyped, renamed
from ex8.lines.source import Excerpt
from ex8.lines.structure import moved, resets
from ex8.lines.surplus import surplus

MAX_QUOTED = 30  # characters of the expression round a number


def rounds(function: ast.FunctionDef, excerpt: Excerpt, key: Key) -> list[Iterator[Edit]]:
    """The edits of one function, round by round. A round's edits are made only if the search gets that far."""
    places = _editable_slots(function, excerpt, key)
    arguments = [argument.arg for argument in function.args.args]
    names = sorted(names_set(function).union(arguments))
    counters = _loop_counters(function)
    entries = _entries_read(places)
    last_argument_first = arguments[::-1]  # a term's weight tends to be the last

    return [
        chain(moved(function), resets(function), _also_repeated(_edits(places, mistyped), ast.AST)),
        chain(_edits(places, renamed, names), _edits(places, mistaken_for, entries)),
        _also_repeated(_edits(places, surplus), ast.Call, ast.Tuple),
        _also_repeated(_edits(places, incomplete), ast.Call, ast.BinOp),
        _edits(places, lacks_a_factor, names),
        chain(_edits(places, lacks_an_index, counters, names), _edits(places, lacks_an_argument, names)),
        _edits(places, lacks_a_term, last_argument_first, names),
    ]


def _editable_slots(function: ast.FunctionDef, excerpt: Excerpt, key: Key) -> list[Slot]:
    """All that the student wrote. What the stub's lines compute is left alone."""
    editable = []
    for slot in slots(function):
        node = slot.get()
        if not key.is_given(excerpt.line(node.lineno)) and not is_counting(node):
            editable.append(slot)
    return editable


def _loop_counters(function: ast.FunctionDef) -> list[str]:
    counters = set()
    for node in ast.walk(function):
        if isinstance(node, (ast.For, ast.comprehension)) and isinstance(node.target, ast.Name):
            counters.add(node.target.id)
    return sorted(counters)


def _entries_read(places: list[Slot]) -> dict[str, ast.Subscript]:
    """Such as `X[i, j]`, by their text."""
    entries = {}
    for slot in places:
        node = slot.get()
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            entries[ast.unparse(node)] = node
    return entries


def _edits(places: list[Slot], variants_of: Callable[..., Iterator[Variant]], *arguments: Any) -> Iterator[Edit]:
    """An edit for each of `variants_of(node, *arguments)`, at each place."""
    for slot in places:
        node = slot.get()
        for variant in variants_of(node, *arguments):
            remark = variant.remark
            if isinstance(node, ast.Constant) and AROUND in remark:
                remark = remark.replace(AROUND, _around(slot))
            add_positions(variant.node)
            yield Edit((node.lineno,), remark, [Change(slot, variant.node)])


def _around(slot: Slot) -> str:
    """A bare number says little, so it is named with the expression that it stands in, if that is short."""
    if not isinstance(slot.parent, (ast.expr, ast.keyword)):
        return ""
    text = shown(slot.parent)
    if len(text) > MAX_QUOTED or "_each" in text:  # `_each` counts a loop's turns, and the student did not write it
        return ""
    return f" in {text}"


class _Slip(NamedTuple):
    """What edits have in common when they undo the same slip in different places."""

    remark: str
    old_outline: str
    new_outline: str


def _also_repeated(edits: Iterator[Edit], *kinds: type[ast.AST]) -> Iterator[Edit]:
    """Each edit alone. Then, on these kinds of node, two or three like edits at once: a slip is often made again."""
    alone = list(edits)
    yield from alone

    alike: dict[_Slip, list[Edit]] = defaultdict(list)
    for edit in alone:
        [change] = edit.changes
        old = change.slot.get()
        if isinstance(old, kinds):
            remark = edit.remark.partition(" in `")[0].rstrip(".")  # without what _around added
            alike[_Slip(remark, _outline(old), _outline(change.new))].append(edit)
    for group in alike.values():
        for size in (2, 3):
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
    pieces = [type(node).__name__]
    for field in ("op", "func", "right", "value", "slice"):
        child = getattr(node, field, None)
        if isinstance(child, (ast.operator, ast.Constant, ast.Attribute)):
            pieces.append(ast.dump(child))
        else:
            pieces.append(type(child).__name__)
    return " ".join(pieces)
