"""The edits to try, in rounds from the likeliest slips to the least likely. They know no exercise."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, product
from typing import Any

from ex8.lines.edits import Edit, Slot, Variants, located, names_set, shown, slots
from ex8.lines.omissions import incomplete, lacks_a_factor, lacks_a_term, lacks_an_argument, lacks_an_index
from ex8.lines.slips import AROUND, mistaken_for, mistyped, renamed, surplus
from ex8.lines.structure import moved, resets


def rounds(function: ast.FunctionDef, is_given: Callable[[int], bool]) -> list[Iterator[Edit]]:
    """What the stub's own lines compute is left alone."""
    arguments = [argument.arg for argument in function.args.args]
    names = sorted({*names_set(function), *arguments})
    loops = [node.target for node in ast.walk(function) if isinstance(node, (ast.For, ast.comprehension))]
    counters = sorted({target.id for target in loops if isinstance(target, ast.Name)})
    own = [slot for slot in slots(function) if not is_given(slot.get().lineno) and not _is_ours(slot.get())]
    picks = (slot.get() for slot in own if isinstance(slot.get(), ast.Subscript))
    entries = {ast.unparse(pick): pick for pick in picks if isinstance(pick.ctx, ast.Load)}

    def each(vary: Callable[..., Variants], *more: Any) -> Iterator[Edit]:
        for slot in own:
            around = _around(slot) if isinstance(slot.get(), ast.Constant) else ""
            for remark, new in vary(node := slot.get(), *more):
                yield Edit((node.lineno,), remark.replace(AROUND, around), ((slot, located(new)),))

    def alone_and_repeated(edits: Iterator[Edit], kinds: tuple[type, ...]) -> Iterator[Edit]:
        yield from (alone := list(edits))
        yield from _repeated([edit for edit in alone if isinstance(edit.changes[0][0].get(), kinds)])

    return [
        chain(moved(function), resets(function), alone_and_repeated(each(mistyped), (ast.AST,))),
        chain(each(renamed, names), each(mistaken_for, entries)),
        alone_and_repeated(each(surplus), (ast.Call, ast.Tuple)),
        alone_and_repeated(each(incomplete), (ast.Call, ast.BinOp)),
        each(lacks_a_factor, names),
        chain(each(lacks_an_index, counters, names), each(lacks_an_argument, names)),
        each(lacks_a_term, arguments[::-1], names),
    ]


def _around(slot: Slot) -> str:
    """A bare number says little, so it is named with what it stands in."""
    is_short = isinstance(slot.parent, (ast.expr, ast.keyword)) and len(text := shown(slot.parent)) <= 30
    return f" in {text}" if is_short and "_each" not in text else ""


def _is_ours(node: ast.AST) -> bool:
    """The bench's counting."""
    name = node.values[0] if isinstance(node, ast.BoolOp) else node
    return getattr(getattr(name, "func", name), "id", "") in ("_each", "_turn", "_grid")


def _repeated(edits: list[Edit]) -> Iterator[Edit]:
    """One slip, made alike two or three times in a row."""
    alike: dict[object, list[Edit]] = defaultdict(list)
    for edit in edits:
        [(slot, new)] = edit.changes
        alike[edit.remark.partition(" in `")[0].rstrip("."), _outline(slot.get()), _outline(new)].append(edit)
    for group, size in product(alike.values(), (2, 3)):
        for some in (group[start : start + size] for start in range(len(group) - size + 1)):
            lines = tuple(dict.fromkeys(edit.lines[0] for edit in some))
            yield Edit(lines, some[0].remark, tuple(edit.changes[0] for edit in some))


def _outline(node: ast.AST) -> str:
    """Its kind, operator, function and constants, without the variables that it works on."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    fields = (getattr(node, name, None) for name in ("op", "func", "right", "value", "slice"))
    fixed = (ast.operator, ast.Constant, ast.Attribute)
    return f"{type(node)} {[ast.dump(field) if isinstance(field, fixed) else type(field) for field in fields]}"
