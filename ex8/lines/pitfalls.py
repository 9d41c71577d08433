"""Edits of code that reads as if it were right, and does something else."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import Change, Edit, Slot, Variant, call_to, copy_with, filled, shown, slots
from ex8.lines.kinds import ARRAYS, Kinds

ALONG_THE_ROWS = {"shift", "diff", "cumsum", "pct_change", "ffill", "bfill", "cummax"}


def misapplied(node: ast.AST, kinds: Kinds, texts: list[str]) -> Iterator[Variant]:
    yield from _in_plain_python(node, kinds)
    yield from _on_arrays(node, kinds)
    yield from _on_dates(node)
    yield from _across_groups(node, texts)
    yield from _stored_in_a_table(node, kinds)
    yield from _without_labels(node, kinds)


def _in_plain_python(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    match node:
        case ast.Call(func=ast.Attribute(attr="sort", value=owner)) if kinds.is_of(owner, {"list", "vector"}):
            in_order = ast.Call(ast.Name("sorted", ast.Load()), [owner], node.keywords)
            yield Variant("Look at what `sort` returns.", in_order)
        case ast.Call(func=ast.Attribute(attr="remove", value=owner), args=[_]) if kinds.is_of(owner, {"list"}):
            yield Variant("`remove` takes out the first equal item, wherever that is.", filled("_.pop()", owner))
        case ast.Subscript(slice=ast.Slice(lower=ast.UnaryOp(op=ast.USub(), operand=count), upper=None)):
            start = filled(f"max(len({ast.unparse(node.value)}) - _, 0)", count)
            remark = f"Look at what this slice takes when {shown(count)} is 0."
            yield Variant(remark, copy_with(node, slice=ast.Slice(start)))


def _on_arrays(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    match node:
        case ast.Call(func=ast.Attribute(attr="sin" | "cos" | "tan"), args=[angle]):
            yield Variant("This takes an angle in radians.", copy_with(node, args=[filled("np.radians(_)", angle)]))
        case ast.BinOp(op=ast.Mult(), left=ast.BinOp(op=ast.Mult()) as left) if kinds.is_of(left, {"matrix"}):
            both = copy_with(node, op=ast.MatMult(), left=copy_with(left, op=ast.MatMult()))
            yield Variant("`*` multiplies entry by entry.", both)
        case ast.Assign(targets=[ast.Subscript(value=ast.Subscript() as part, slice=inner)]):
            if kinds.is_of(part.value, ARRAYS):
                places = filled(f"np.arange(len({ast.unparse(part.value)}))[_][{ast.unparse(inner)}]", part.slice)
                remark = "Indexing with an array makes a copy, and this writes into that."
                yield Variant(remark, copy_with(node, targets=[ast.Subscript(part.value, places, ast.Store())]))


def _on_dates(node: ast.AST) -> Iterator[Variant]:
    match node:
        case ast.Attribute(attr="seconds", value=duration, ctx=ast.Load()):
            yield Variant("`seconds` leaves out the whole days.", filled("_.total_seconds()", duration))
        case ast.Attribute(attr="day", value=date, ctx=ast.Load()):
            for template in ("_.normalize()", "_.dayofyear"):
                yield Variant("`day` starts again with each month.", filled(template, date))


def _across_groups(node: ast.AST, texts: list[str]) -> Iterator[Variant]:
    """`table["time"].diff()` for `table.groupby("user")["time"].diff()`."""
    match node:
        case ast.Call(func=ast.Attribute(attr=name, value=ast.Subscript() as column)) if name in ALONG_THE_ROWS:
            remark = f"`{name}` runs down the whole table, whatever each row belongs to."
            for text in texts:
                grouped = copy_with(column, value=filled(f"_.groupby({text!r})", column.value))
                yield Variant(remark, copy_with(node, func=copy_with(node.func, value=grouped)))


def _stored_in_a_table(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    match node:
        case ast.Assign(targets=[ast.Subscript(value=ast.Subscript() as part, slice=inner)]):
            if kinds.is_of(part.value, {"table"}):
                remark = "With two pairs of brackets, this writes into a copy, and leaves the table as it was."
                for rows, column in ((part.slice, inner), (inner, part.slice)):
                    place = ast.Tuple([rows, column], ast.Load())
                    cells = ast.Subscript(filled("_.loc", part.value), place, ast.Store())
                    yield Variant(remark, copy_with(node, targets=[cells]))
        case ast.Assign(targets=[ast.Subscript(value=table)], value=value) if kinds.is_of(value, {"series"}):
            for_every_row = filled(f"_.reindex({ast.unparse(table)}.index, fill_value=0)", value)
            yield Variant("Look at the rows for which this has no value.", copy_with(node, value=for_every_row))


def _without_labels(node: ast.AST, kinds: Kinds) -> Iterator[Variant]:
    """A value for each row of a table, which lacks the rows' labels."""
    if isinstance(node, (ast.Assign, ast.Return)) and node.value and kinds.is_of(node.value, {"series", "vector"}):
        for table in kinds.variables(node.lineno, {"table"}):
            labelled = filled(f"{table}.assign(made=list(_)).made", node.value)
            yield Variant("Look at the row labels of what this line makes.", copy_with(node, value=labelled))


def found_by_value(function: ast.FunctionDef) -> Iterator[Edit]:
    """`items.index(item)`, for the place that a loop has come to."""
    for loop in ast.walk(function):
        if not isinstance(loop, ast.For):
            continue
        counted = ast.Tuple([ast.Name("_place", ast.Store()), loop.target], ast.Store())
        counting = [Change(Slot(loop, "target"), counted), Change(Slot(loop, "iter"), call_to("enumerate", loop.iter))]
        for slot in slots(loop):
            match slot.get():
                case ast.Call(func=ast.Attribute(attr="index"), args=[_]) as call:
                    remark = "`index` finds the first equal item, which may be an earlier one."
                    yield Edit((call.lineno,), remark, [*counting, Change(slot, ast.Name("_place", ast.Load()))])
