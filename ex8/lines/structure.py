"""Edits of where statements stand: their indentation, their order, and a missing reset."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import Edit, Slot, blocks, names_set

INDENT = "Look at the indentation: it decides how often this runs."


def moved(function: ast.FunctionDef) -> Iterator[Edit]:
    if isinstance(end := function.body[-1], ast.Assign):
        returned = ast.fix_missing_locations(ast.Return(end.value))
        remark = f"`{function.name}` ends here, and returns nothing."
        yield Edit((end.lineno,), remark, ((Slot(function, "body", -1), returned),))
    for block in blocks(function):
        body = block.get()
        for at, statement in enumerate(body):
            line, before, after = (statement.lineno,), body[:at], body[at + 1 :]
            if isinstance(statement, (ast.For, ast.While, ast.If)):
                yield from _across_its_edge(statement, block, before, after)
            elif isinstance(statement, ast.Return) and block.parent is not function:
                without = [*before, ast.fix_missing_locations(ast.Pass())]
                yield Edit(line, INDENT, ((block, without), (Slot(function, "body"), [*function.body, statement])))
            elif isinstance(statement, ast.Return) and after:
                yield Edit(line, "Nothing below this line is ever run.", ((block, before + after),))
            elif isinstance(statement, ast.Expr) and isinstance(statement.value, (ast.BinOp, ast.UnaryOp)) and before:
                if isinstance(last := before[-1], (ast.Assign, ast.AugAssign)):
                    joined = ast.fix_missing_locations(ast.BinOp(last.value, ast.Add(), statement.value))
                    yield Edit(
                        line, "This is a statement by itself, so its value is lost.", ((Slot(last, "value"), joined),)
                    )
            elif isinstance(statement, ast.Assign) and _is_early(statement, after[:-1]):
                later = [*before, *after[:-1], statement, after[-1]]
                yield Edit(line, "Look at what has not yet been computed when this runs.", ((block, later),))


def _is_early(statement: ast.Assign, following: list[ast.stmt]) -> bool:
    """Whether they work on something that it reads, and have no use for what it sets."""
    names = [node for later in following for node in ast.walk(later) if isinstance(node, ast.Name)]
    reads = {node.id for node in ast.walk(statement.value) if isinstance(node, ast.Name)}
    sets = names_set(statement)
    return bool(sets) and sets.isdisjoint(node.id for node in names) and not reads.isdisjoint(node.id for node in names)


def _across_its_edge(
    compound: ast.For | ast.While | ast.If, outer: Slot, before: list[ast.stmt], after: list[ast.stmt]
) -> Iterator[Edit]:
    """Up to three statements go out of its end, or into it."""
    inner = Slot(compound, "orelse" if compound.orelse else "body")
    held = inner.get()
    for count in range(1, min(len(held), 4)):
        changes = (inner, held[:-count]), (outer, [*before, compound, *held[-count:], *after])
        yield Edit((held[-count].lineno,), INDENT, changes)
    for count in range(1, min(len(after), 3) + 1):
        yield Edit(
            (after[0].lineno,), INDENT, ((inner, held + after[:count]), (outer, [*before, compound, *after[count:]]))
        )
    last = compound.body[-1:]
    while isinstance(compound, ast.If) and len(last) == 1 and isinstance(inside := last[0], ast.If):
        changes = (Slot(inside, "orelse"), compound.orelse), (Slot(compound, "orelse"), last := inside.orelse)
        for branch in (last + compound.orelse)[:1]:
            yield Edit((branch.lineno,), "Look at which `if` this branch belongs to.", changes)
    if len(held) > 1 and not isinstance(compound, ast.If):
        changes = (inner, held[1:]), (outer, [*before, held[0], compound, *after])
        yield Edit((held[0].lineno,), "This runs again at every turn of the loop.", changes)


def resets(function: ast.FunctionDef) -> Iterator[Edit]:
    """Running totals begin afresh at each turn of a loop. It points at where one is last set, and first added to."""
    sets = [(name, s.lineno) for s in ast.walk(function) if isinstance(s, ast.Assign) for name in names_set(s)]
    for loop in (node for node in ast.walk(function) if isinstance(node, (ast.For, ast.While))):
        totals = dict(sorted(_totals(loop), key=lambda total: -total[1]))
        for group in dict.fromkeys([*((name,) for name in totals), tuple(totals)] if totals else []):
            group = tuple(sorted(group, key=totals.__getitem__))
            added_at = [totals[name] for name in group[:2]]
            start = max((line for own, line in sets if own == group[0] and line < loop.lineno), default=added_at[0])
            lines = tuple(dict.fromkeys([start, *added_at]))
            remark = f"`{group[0]}` keeps its value from one turn of a loop to the next."
            reset = ast.parse(f"{' = '.join(group)} = 0").body
            for at in (at for at, inner in enumerate(loop.body) if not at or isinstance(inner, (ast.For, ast.While))):
                yield Edit(lines, remark, ((Slot(loop, "body"), loop.body[:at] + reset + loop.body[at:]),))


def _totals(loop: ast.AST) -> Iterator[tuple[str, int]]:
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target=ast.Name(id=name)):
                yield name, node.lineno
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp(left=ast.Name(id=same))) if name == same:
                yield name, node.lineno
