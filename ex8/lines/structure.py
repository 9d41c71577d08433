"""Edits of where statements stand: their indentation, their order, and a missing reset."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from ex8.lines.branches import rebranched
from ex8.lines.edits import MAX_MOVED, Change, Edit, Position, Slot, blocks, names_in, names_set

INDENT = "Look at the indentation: it decides how often this runs."
Compound = ast.For | ast.While | ast.If


def moved(function: ast.FunctionDef) -> Iterator[Edit]:
    """Edits that put a statement somewhere else, or supply the `return`."""
    yield from _missing_return(function)
    for block in blocks(function):
        body = block.get()
        for index, statement in enumerate(body):
            position = Position(block, before=body[:index], after=body[index + 1 :])
            match statement:
                case ast.If():
                    yield from _reindented(statement, position)
                    yield from rebranched(statement, position)
                case ast.For() | ast.While():
                    yield from _reindented(statement, position)
                    yield from _before_the_loop(statement, position)
                    yield from _into_the_loop(statement, position)
                case ast.Return():
                    yield from _early_return(statement, position, function)
                case ast.Expr(value=ast.BinOp() | ast.UnaryOp()):
                    yield from _joined_to_the_line_above(statement, position)
                case ast.Assign():
                    yield from _computed_later(statement, position)


def resets(function: ast.FunctionDef) -> Iterator[Edit]:
    """Edits that set running totals to 0 at each turn of a loop: each total by itself, then all together."""
    for loop in ast.walk(function):
        if not isinstance(loop, (ast.For, ast.While)):
            continue
        first_added_at = _running_totals(loop)
        for name in first_added_at:
            yield from _reset(function, loop, [name], first_added_at)
        if len(first_added_at) > 1:
            names = sorted(first_added_at, key=lambda name: first_added_at[name])
            yield from _reset(function, loop, names, first_added_at)


def swapped(function: ast.FunctionDef) -> Iterator[Edit]:
    """Edits that exchange two steps which work on one variable."""
    for block in blocks(function):
        body = block.get()
        for index, (first, second) in enumerate(pairwise(body)):
            if not isinstance(second, ast.Return) and names_in(first) & names_in(second):
                exchanged = [*body[:index], second, first, *body[index + 2 :]]
                lines = (first.lineno, second.lineno)
                yield Edit(lines, "Look at the order of these two steps.", [Change(block, exchanged)])


def crossed(function: ast.FunctionDef) -> Iterator[Edit]:
    """Edits that exchange the variables which two lines of one form set, as in `fp += 1` and `fn += 1`."""
    by_form = defaultdict(list)
    for node in ast.walk(function):
        match node:
            case ast.Assign(targets=[ast.Name()]):
                by_form[_form_of(node.value)].append((node.lineno, Slot(node, "targets", 0)))
            case ast.AugAssign(target=ast.Name()):
                by_form[_form_of(node.value)].append((node.lineno, Slot(node, "target")))
    for alike in by_form.values():
        for (first_line, first), (second_line, second) in combinations(alike, 2):
            if first.get().id != second.get().id:
                changes = [Change(first, second.get()), Change(second, first.get())]
                yield Edit((first_line, second_line), "Look at which of these lines is which.", changes)


def _form_of(value: ast.expr) -> tuple[type, ...]:
    return tuple(type(node) for node in ast.walk(value))


def _missing_return(function: ast.FunctionDef) -> Iterator[Edit]:
    last = function.body[-1]
    if isinstance(last, ast.Assign):
        returned = ast.fix_missing_locations(ast.Return(last.value))
        remark = f"`{function.name}` ends here, and returns nothing."
        yield Edit((last.lineno,), remark, [Change(Slot(function, "body", -1), returned)])
    if not isinstance(last, ast.Return):
        remark = f"`{function.name}` ends here, and returns nothing."
        for value in [*_returnable(function), "0", "False", "True"]:
            body = [*function.body, *ast.parse(f"return {value}").body]
            yield Edit((last.end_lineno or last.lineno,), remark, [Change(Slot(function, "body"), body)])


def _returnable(function: ast.FunctionDef) -> list[str]:
    """Whatever it sets, and its first argument, which may be `self`."""
    values = [argument.arg for argument in function.args.args[:1]]
    for node in ast.walk(function):
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            values.append(ast.unparse(node))
    return list(dict.fromkeys(values))


def _early_return(statement: ast.Return, position: Position, function: ast.FunctionDef) -> Iterator[Edit]:
    lines = (statement.lineno,)
    if position.block.parent is not function:  # it is inside a loop or an `if`, so move it to the end
        taken_out = Change(position.block, [*position.before, ast.fix_missing_locations(ast.Pass())])
        put_last = Change(Slot(function, "body"), [*function.body, statement])
        yield Edit(lines, INDENT, [taken_out, put_last])
    elif position.after:
        taken_out = Change(position.block, position.before + position.after)
        yield Edit(lines, "Nothing below this line is ever run.", [taken_out])


def _joined_to_the_line_above(statement: ast.Expr, position: Position) -> Iterator[Edit]:
    """A formula that goes on over a second line, such as `+ penalty`, with no brackets to hold it together."""
    if not position.before:
        return
    above = position.before[-1]
    if isinstance(above, (ast.Assign, ast.AugAssign)):
        joined = ast.fix_missing_locations(ast.BinOp(above.value, ast.Add(), statement.value))
        remark = "This is a statement by itself, so its value is lost."
        yield Edit((statement.lineno,), remark, [Change(Slot(above, "value"), joined)])


def _computed_later(statement: ast.Assign, position: Position) -> Iterator[Edit]:
    """Move it down to just above its block's last statement, which is usually the `return`."""
    passed = position.after[:-1]
    if _is_early(statement, passed):
        body = [*position.before, *passed, statement, position.after[-1]]
        remark = "Look at what has not yet been computed when this runs."
        yield Edit((statement.lineno,), remark, [Change(position.block, body)])


def _is_early(statement: ast.Assign, following: list[ast.stmt]) -> bool:
    """Whether the following statements work on something that it reads, and have no use for what it sets."""
    used_later: set[str] = set()
    for later in following:
        used_later |= names_in(later)
    sets = names_set(statement)
    if not sets or sets & used_later:
        return False
    return bool(names_in(statement.value) & used_later)


def _into_the_loop(loop: ast.For | ast.While, position: Position) -> Iterator[Edit]:
    """A starting value that is set once, and should be set again at each turn."""
    for start in position.before[-MAX_MOVED:]:
        names = names_set(start)
        if not isinstance(start, ast.Assign) or not names:
            continue
        is_left_to_resets = isinstance(start.value, ast.Constant) and names <= _running_totals(loop).keys()
        if not is_left_to_resets:
            remark = f"`{min(names)}` keeps its value from one turn of the loop to the next."
            yield Edit((start.lineno,), remark, [Change(Slot(loop, "body"), [start, *loop.body])])


def _last_block(compound: Compound) -> Slot:
    return Slot(compound, "orelse" if compound.orelse else "body")


def _reindented(compound: Compound, position: Position) -> Iterator[Edit]:
    """The last statements of a loop or an `if` go out of it, or the next ones after it come in."""
    block = _last_block(compound)
    inside = block.get()
    most_out = min(len(inside) - 1, MAX_MOVED)  # one must stay
    for count in range(1, most_out + 1):
        leaving = inside[-count:]
        shorter = Change(block, inside[:-count])
        outer = Change(position.block, [*position.before, compound, *leaving, *position.after])
        yield Edit((leaving[0].lineno,), INDENT, [shorter, outer])

    most_in = min(len(position.after), MAX_MOVED)
    for count in range(1, most_in + 1):
        entering = position.after[:count]
        longer = Change(block, inside + entering)
        outer = Change(position.block, [*position.before, compound, *position.after[count:]])
        yield Edit((entering[0].lineno,), INDENT, [longer, outer])


def _before_the_loop(loop: ast.For | ast.While, position: Position) -> Iterator[Edit]:
    """The first statement of a loop goes in front of it."""
    block = _last_block(loop)
    first, *others = block.get()
    if others:
        shorter = Change(block, others)
        outer = Change(position.block, [*position.before, first, loop, *position.after])
        yield Edit((first.lineno,), "This runs again at every turn of the loop.", [shorter, outer])


class _Addition(NamedTuple):
    total: str
    line: int


def _running_totals(loop: ast.AST) -> dict[str, int]:
    """Each variable that the loop adds to, with the first line that does. The one last added to comes first."""
    additions = []
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target=ast.Name(id=name)):
                additions.append(_Addition(name, node.lineno))
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp(left=ast.Name(id=read))) if name == read:
                additions.append(_Addition(name, node.lineno))
    additions.sort(key=lambda addition: addition.line, reverse=True)
    return {addition.total: addition.line for addition in additions}


def _reset(
    function: ast.FunctionDef, loop: ast.For | ast.While, totals: list[str], first_added_at: dict[str, int]
) -> Iterator[Edit]:
    """Set the totals to 0 at the top of the loop, or just before a loop inside it.

    The line to look at is where the first total was last set, or else where it is added to.
    """
    lines = _lines_setting(totals[0], function, above=loop.lineno)[-1:] or [first_added_at[totals[0]]]
    remark = f"`{totals[0]}` keeps its value from one turn of a loop to the next."
    reset = ast.parse(" = ".join(totals) + " = 0").body
    for index, statement in enumerate(loop.body):
        if index == 0 or isinstance(statement, (ast.For, ast.While)):
            body = loop.body[:index] + reset + loop.body[index:]
            yield Edit(tuple(lines), remark, [Change(Slot(loop, "body"), body)])


def _lines_setting(name: str, function: ast.FunctionDef, above: int) -> list[int]:
    lines = []
    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and node.lineno < above and name in names_set(node):
            lines.append(node.lineno)
    return sorted(lines)
