"""Edits that supply a statement which is left out. The line that is shown is the one beside the gap."""

import ast
import re
from collections.abc import Iterator
from itertools import permutations

from ex8.lines.edits import (
    Change,
    Edit,
    Slot,
    at_the_end,
    attributes_in,
    blocks,
    copy_with,
    filled,
    has_an_effect,
    names_in,
    names_set,
)
from ex8.lines.kinds import NUMERIC, Kinds
from ex8.lines.omissions import operands

ON_SELF = re.compile(r"self\.\w+")
NOT_KEPT = "Something that is worked out here is never kept."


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


def not_written_back(function: ast.FunctionDef, kinds: Kinds) -> Iterator[Edit]:
    """`v = v_next`, or `self.stock[name] = left`, at the end of the block that works out the new value."""
    for block in blocks(function):
        body = block.get()
        holders = {}  # what the block reads and could write back to, by its text
        new_values = set()
        for statement in body:
            for node in ast.walk(statement):
                if _is_a_holder(node, kinds):
                    holders[ast.unparse(node)] = kinds.of(node)
            if isinstance(statement, (ast.Assign, ast.If)):
                new_values |= names_set(statement)
        for holder, its_kinds in holders.items():
            for name in kinds.variables(body[-1].lineno, its_kinds):
                if name in new_values and holder not in new_values:
                    yield at_the_end(block, ast.parse(f"{holder} = {name}").body[0], NOT_KEPT)


def _is_a_holder(node: ast.AST, kinds: Kinds) -> bool:
    match node:
        case ast.Name(id=name, ctx=ast.Load()):
            return name in kinds.names
        case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Load()):
            return True
        case ast.Subscript(value=whole, ctx=ast.Load()):
            return kinds.is_of(whole, {"dict", "list"})
    return False


def not_repeated(function: ast.FunctionDef) -> Iterator[Edit]:
    """A step that one branch has and another lacks, or a fresh start that is made only once."""
    steps = _steps_in(function)
    for block in blocks(function):
        if block.parent is function:
            continue
        for step in steps:
            if step not in block.get():
                yield at_the_end(block, step, "Something that is done elsewhere is not done here.")


def not_kept_in_step(method: ast.FunctionDef, definition: ast.AST) -> Iterator[Edit]:
    """What another method does to an attribute, or the reverse of it, which this one should do too."""
    if method.name == "__init__" or not isinstance(definition, ast.ClassDef):
        return
    its_text = ast.unparse(method)
    for step in _steps_in(definition):
        attribute = ON_SELF.match(ast.unparse(step))
        if attribute and attribute[0] not in its_text:
            remark = f"`{method.name}` leaves `{attribute[0]}` as it was."
            for added in _like(step, method):
                yield at_the_end(Slot(method, "body"), added, remark)


def _steps_in(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and has_an_effect(node)]


def _like(step: ast.stmt, method: ast.FunctionDef) -> Iterator[ast.stmt]:
    """The step itself; `-=` for its `+=`; or its call, on one of the attributes that this method uses."""
    yield step
    match step:
        case ast.AugAssign(op=ast.Add()):
            yield copy_with(step, op=ast.Sub())
        case ast.Expr(value=ast.Call(args=[_]) as call):
            for name in attributes_in(method):
                yield ast.Expr(copy_with(call, args=[filled(f"self.{name}", call)]))


def not_handed_back(function: ast.FunctionDef, kinds: Kinds, keys: list[str]) -> Iterator[Edit]:
    """A value that should also be in a dict or a table, under one of these keys."""
    line = function.body[-1].lineno
    for key in keys:
        for owner in kinds.variables(line, {"dict", "table"}):
            for name in kinds.variables(line):
                store = ast.parse(f"{owner}[{key!r}] = {name}").body[0]
                yield at_the_end(Slot(function, "body"), store, f"Nothing is put under {key!r}.")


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


def not_averaged(function: ast.FunctionDef, kinds: Kinds) -> Iterator[Edit]:
    """`total = total / m`, below the loop that adds it up."""
    body = function.body
    for index, loop in enumerate(body[:-1], 1):
        if not isinstance(loop, (ast.For, ast.While)):
            continue
        line = body[index].lineno
        additions = [node for node in ast.walk(loop) if isinstance(node, ast.AugAssign)]
        totals = {ast.unparse(node.target).partition("[")[0] for node in additions}
        totals |= names_set(loop).intersection(kinds.variables(loop.lineno, NUMERIC))
        for total in sorted(totals):
            for name in operands(line, kinds):
                added = ast.parse(f"{total} = {total} / {name}").body
                remark = f"Something is still to be done to `{total}` once the loop above has added it up."
                change = Change(Slot(function, "body"), body[:index] + added + body[index:])
                yield Edit((line,), remark, [change])


def not_flushed(function: ast.FunctionDef) -> Iterator[Edit]:
    """A loop that stores each group when the next one starts, and so never stores the last."""
    body = function.body
    for index, loop in enumerate(body[:-1], 1):
        if not isinstance(loop, (ast.For, ast.While)):
            continue
        for store in _stores_under_a_condition(loop):
            change = Change(Slot(function, "body"), [*body[:index], store, *body[index:]])
            yield Edit((body[index].lineno,), "Look at what is still in hand when the loop ends.", [change])


def _stores_under_a_condition(loop: ast.stmt) -> Iterator[ast.stmt]:
    """Each `append` in an `if`: alone, under that condition, and only if there is something to append."""
    for branch in ast.walk(loop):
        for statement in branch.body + branch.orelse if isinstance(branch, ast.If) else []:
            match statement:
                case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append"), args=[item])):
                    yield statement
                    yield copy_with(branch, body=[statement], orelse=[])
                    yield ast.If(item, [statement], [])


def not_stored(function: ast.FunctionDef, kinds: Kinds) -> Iterator[Edit]:
    """A value that a loop should also put into a list or a dict."""
    for loop in ast.walk(function):
        if not isinstance(loop, (ast.For, ast.While)):
            continue
        line = loop.body[-1].lineno
        keys = sorted(names_set(loop.target)) if isinstance(loop, ast.For) else []
        for name in sorted(names_set(loop)):
            stores = [f"{owner}.append({name})" for owner in kinds.variables(line, {"list"})]
            stores += [f"{owner}[{key}] = {name}" for owner in kinds.variables(line, {"dict"}) for key in keys]
            for store in stores:
                yield Edit((line,), NOT_KEPT, [Change(Slot(loop, "body"), loop.body + ast.parse(store).body)])
