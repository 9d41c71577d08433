"""Edits that supply a statement which is left out. The line that is shown is the one beside the gap."""

import ast
from collections.abc import Iterator
from itertools import permutations

from ex8.lines.edits import Change, Edit, Slot, blocks, names_in, names_set

NOT_KEPT = "Something that is worked out here is never kept."
UNGUARDED = "Look at whether this should happen in every case."


def not_kept(function: ast.FunctionDef, attributes: list[str]) -> Iterator[Edit]:
    """`best = distance` below `if distance < best`, or `self.total = total` once that is worked out."""
    for block in blocks(function):
        body = block.get()
        if isinstance(block.parent, ast.If) and block.field == "body":
            for target, value in permutations(_variables_in(block.parent.test), 2):
                added = ast.parse(f"{target} = {value}").body
                yield Edit((body[0].lineno,), NOT_KEPT, [Change(block, added + body)])
        for index, statement in enumerate(body[:-1], 1):
            for name in sorted(names_set(statement)) if isinstance(statement, ast.Assign) else []:
                for attribute in attributes:
                    added = ast.parse(f"self.{attribute} = {name}").body
                    yield Edit((body[index].lineno,), NOT_KEPT, [Change(block, body[:index] + added + body[index:])])


def _variables_in(test: ast.expr) -> list[str]:
    attributes = [ast.unparse(node) for node in ast.walk(test) if isinstance(node, ast.Attribute)]
    return sorted(names_in(test) - {"self"}) + [name for name in attributes if name.startswith("self.")]


def not_restarted(function: ast.FunctionDef, definition: ast.AST) -> Iterator[Edit]:
    """An attribute that should get its starting value again, in some method or some branch."""
    starts = []
    for node in ast.walk(definition):
        if isinstance(node, ast.FunctionDef) and node.name == "__init__" and node is not function:
            starts = [line for line in node.body if isinstance(line, ast.Assign) and not names_in(line.value)]
    for start in starts:
        name = ast.unparse(start.targets[0])
        if name not in ast.unparse(function):
            continue
        for block in blocks(function):
            body = block.get()
            is_a_method = block.parent is function
            beside = next(line for line in body if name in ast.unparse(line)) if is_a_method else body[-1]
            yield Edit((beside.lineno,), f"`{name}` still holds what it did before.", [Change(block, [start, *body])])


def not_advanced(function: ast.FunctionDef, names: list[str]) -> Iterator[Edit]:
    """A variable that starts at a number, is read in a loop, and never moves on."""
    starting = set()
    for statement in function.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant):
            starting |= names_set(statement)
        if not isinstance(statement, (ast.For, ast.While)):
            continue
        for stuck in sorted(starting & names_in(statement) - names_set(statement)):
            reader = next((line for line in statement.body if stuck in names_in(line)), statement)
            for step in ("1", *names):
                body = statement.body + ast.parse(f"{stuck} += {step}").body
                remark = f"`{stuck}` is the same at every turn of the loop."
                yield Edit((reader.lineno,), remark, [Change(Slot(statement, "body"), body)])


def not_averaged(function: ast.FunctionDef, names: list[str]) -> Iterator[Edit]:
    """`total = total / m`, below the loop that adds it up."""
    body = function.body
    for index, loop in enumerate(body[:-1], 1):
        if not isinstance(loop, (ast.For, ast.While)):
            continue
        additions = [node for node in ast.walk(loop) if isinstance(node, ast.AugAssign)]
        for total in sorted({ast.unparse(node.target).partition("[")[0] for node in additions}):
            for name in names:
                added = ast.parse(f"{total} = {total} / {name}").body
                remark = f"Something is still to be done to `{total}` once the loop above has added it up."
                change = Change(Slot(function, "body"), body[:index] + added + body[index:])
                yield Edit((body[index].lineno,), remark, [change])


def unguarded(function: ast.FunctionDef, arguments: list[str]) -> Iterator[Edit]:
    """A turn of a loop that should be skipped, or an argument that should be refused."""
    for block in blocks(function):
        body = block.get()
        for index, statement in enumerate(body):
            for check in _checks(block.parent, statement, arguments, is_first=index == 0):
                added = ast.parse(check).body
                yield Edit((statement.lineno,), UNGUARDED, [Change(block, body[:index] + added + body[index:])])


def _checks(parent: ast.AST, statement: ast.stmt, arguments: list[str], is_first: bool) -> Iterator[str]:
    if isinstance(parent, (ast.For, ast.While)):
        for name in sorted(names_set(parent) & names_in(statement)):
            yield f"if len({name}) == 0: continue"
            yield f"if {name} is None: continue"
            for argument in arguments:
                yield f"if {name} in {argument}: continue"
    if isinstance(parent, ast.FunctionDef) and is_first:
        for argument in arguments:
            for condition in ("< 0", "<= 0"):
                yield f"if {argument} {condition}: raise ValueError"
