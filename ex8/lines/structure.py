"""Edits of where statements stand: their indentation, their order, and a missing reset."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from ex8.lines.edits import Change, Edit, Slot, blocks, names_in, names_set

INDENT = "Look at the indentation: it decides how often this runs."
MAX_MOVED = 3  # statements, into or out of a block
Compound = ast.For | ast.While | ast.If


class _Place(NamedTuple):
    """Where a statement stands: its block, and the statements round it there."""

    block: Slot
    before: list[ast.stmt]
    after: list[ast.stmt]


def moved(function: ast.FunctionDef) -> Iterator[Edit]:
    """Edits that put a statement somewhere else, or supply the `return`."""
    yield from _missing_return(function)
    for block in blocks(function):
        body = block.get()
        for index, statement in enumerate(body):
            place = _Place(block, before=body[:index], after=body[index + 1 :])
            match statement:
                case ast.If():
                    yield from _reindented(statement, place)
                    yield from _else_of_an_inner_if(statement)
                    yield from _branch_by_itself(statement, place)
                    yield from _chain_taken_apart(statement, place)
                    yield from _branch_of_the_if_above(statement, place)
                case ast.For() | ast.While():
                    yield from _reindented(statement, place)
                    yield from _before_the_loop(statement, place)
                    yield from _into_the_loop(statement, place)
                case ast.Return():
                    yield from _early_return(statement, place, function)
                case ast.Expr(value=ast.BinOp() | ast.UnaryOp()):
                    yield from _joined_to_the_line_above(statement, place)
                case ast.Assign():
                    yield from _computed_later(statement, place)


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
        for value in _returnable(function):
            body = [*function.body, *ast.parse(f"return {value}").body]
            yield Edit((last.end_lineno or last.lineno,), remark, [Change(Slot(function, "body"), body)])


def _returnable(function: ast.FunctionDef) -> list[str]:
    """Whatever it sets, and its first argument, which may be `self`."""
    values = [argument.arg for argument in function.args.args[:1]]
    for node in ast.walk(function):
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store):
            values.append(ast.unparse(node))
    return list(dict.fromkeys(values))


def _early_return(statement: ast.Return, place: _Place, function: ast.FunctionDef) -> Iterator[Edit]:
    lines = (statement.lineno,)
    if place.block.parent is not function:  # it is inside a loop or an `if`, so move it to the end
        taken_out = Change(place.block, [*place.before, ast.fix_missing_locations(ast.Pass())])
        put_last = Change(Slot(function, "body"), [*function.body, statement])
        yield Edit(lines, INDENT, [taken_out, put_last])
    elif place.after:
        taken_out = Change(place.block, place.before + place.after)
        yield Edit(lines, "Nothing below this line is ever run.", [taken_out])


def _joined_to_the_line_above(statement: ast.Expr, place: _Place) -> Iterator[Edit]:
    """A formula that goes on over a second line, such as `+ penalty`, with no brackets to hold it together."""
    if not place.before:
        return
    above = place.before[-1]
    if isinstance(above, (ast.Assign, ast.AugAssign)):
        joined = ast.fix_missing_locations(ast.BinOp(above.value, ast.Add(), statement.value))
        remark = "This is a statement by itself, so its value is lost."
        yield Edit((statement.lineno,), remark, [Change(Slot(above, "value"), joined)])


def _computed_later(statement: ast.Assign, place: _Place) -> Iterator[Edit]:
    """Move it down to just above its block's last statement, which is usually the `return`."""
    passed = place.after[:-1]
    if _is_early(statement, passed):
        body = [*place.before, *passed, statement, place.after[-1]]
        remark = "Look at what has not yet been computed when this runs."
        yield Edit((statement.lineno,), remark, [Change(place.block, body)])


def _is_early(statement: ast.Assign, following: list[ast.stmt]) -> bool:
    """Whether the following statements work on something that it reads, and have no use for what it sets."""
    used_later: set[str] = set()
    for later in following:
        used_later |= names_in(later)
    sets = names_set(statement)
    if not sets or sets & used_later:
        return False
    return bool(names_in(statement.value) & used_later)


def _into_the_loop(loop: ast.For | ast.While, place: _Place) -> Iterator[Edit]:
    """A starting value that is set once, and should be set again at each turn."""
    for start in place.before[-MAX_MOVED:]:
        names = names_set(start)
        if isinstance(start, ast.Assign) and len(names) == 1 and not isinstance(start.value, ast.Constant):
            remark = f"`{names.pop()}` keeps its value from one turn of the loop to the next."
            yield Edit((start.lineno,), remark, [Change(Slot(loop, "body"), [start, *loop.body])])


def _last_block(compound: Compound) -> Slot:
    return Slot(compound, "orelse" if compound.orelse else "body")


def _reindented(compound: Compound, place: _Place) -> Iterator[Edit]:
    """The last statements of a loop or an `if` go out of it, or the next ones after it come in."""
    block = _last_block(compound)
    inside = block.get()
    most_out = min(len(inside) - 1, MAX_MOVED)  # one must stay
    for count in range(1, most_out + 1):
        leaving = inside[-count:]
        shorter = Change(block, inside[:-count])
        outer = Change(place.block, [*place.before, compound, *leaving, *place.after])
        yield Edit((leaving[0].lineno,), INDENT, [shorter, outer])

    most_in = min(len(place.after), MAX_MOVED)
    for count in range(1, most_in + 1):
        entering = place.after[:count]
        longer = Change(block, inside + entering)
        outer = Change(place.block, [*place.before, compound, *place.after[count:]])
        yield Edit((entering[0].lineno,), INDENT, [longer, outer])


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


def _branch_by_itself(statement: ast.If, place: _Place) -> Iterator[Edit]:
    """An `elif` or an `else` that should run whether or not the branch above it did."""
    if statement.orelse:
        body = [*place.before, statement, *statement.orelse, *place.after]
        changes = [Change(Slot(statement, "orelse"), []), Change(place.block, body)]
        yield Edit((statement.orelse[0].lineno,), "This never runs after the branch above it has.", changes)


def _chain_taken_apart(statement: ast.If, place: _Place) -> Iterator[Edit]:
    """Several `elif`s, each of which should be an `if`."""
    chain = [statement]
    while len(chain[-1].orelse) == 1 and isinstance(chain[-1].orelse[0], ast.If):
        chain.append(chain[-1].orelse[0])
    if len(chain) > 2:
        changes = [Change(Slot(branch, "orelse"), []) for branch in chain[:-1]]
        changes.append(Change(place.block, [*place.before, *chain, *place.after]))
        yield Edit((chain[1].lineno,), "This and the branches below it never run once one above has.", changes)


def _branch_of_the_if_above(statement: ast.If, place: _Place) -> Iterator[Edit]:
    """An `if` that should be an `elif`."""
    match place.before:
        case [*_, ast.If(orelse=[]) as above]:
            changes = [Change(Slot(above, "orelse"), [statement]), Change(place.block, place.before + place.after)]
            yield Edit((statement.lineno,), "This is tried even after the branch above it has run.", changes)


def _before_the_loop(loop: ast.For | ast.While, place: _Place) -> Iterator[Edit]:
    """The first statement of a loop goes in front of it."""
    block = _last_block(loop)
    first, *others = block.get()
    if others:
        shorter = Change(block, others)
        outer = Change(place.block, [*place.before, first, loop, *place.after])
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

    The lines to look at are where the first total was last set, and where the first two are added to.
    """
    lines = _lines_setting(totals[0], function, above=loop.lineno)[-1:]
    for name in totals[:2]:
        if first_added_at[name] not in lines:
            lines.append(first_added_at[name])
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
