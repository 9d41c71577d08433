"""Edits of calls that read as if they were right, and do something else."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import Change, Edit, Slot, Variant, call_to, copy_with, filled, shown, slots
from ex8.lines.kinds import Kinds

ALONG_THE_ROWS = {"shift", "diff", "cumsum", "pct_change", "ffill", "bfill", "cummax"}


def misapplied(node: ast.AST, kinds: Kinds, texts: list[str]) -> Iterator[Variant]:
    match node:
        case ast.Call(func=ast.Attribute(attr="sort", value=owner)) if kinds.is_of(owner, {"list", "vector"}):
            in_order = ast.Call(ast.Name("sorted", ast.Load()), [owner], node.keywords)
            yield Variant("Look at what `sort` returns.", in_order)
        case ast.Call(func=ast.Attribute(attr=name, value=ast.Subscript() as column) as method) if (
            name in ALONG_THE_ROWS
        ):
            for text in texts:
                grouped = copy_with(column, value=filled(f"_.groupby({text!r})", column.value))
                remark = f"`{name}` runs down the whole table, whatever each row belongs to."
                yield Variant(remark, copy_with(node, func=copy_with(method, value=grouped)))
        case ast.Attribute(attr="seconds", value=duration, ctx=ast.Load()):
            yield Variant("`seconds` leaves out the whole days.", filled("_.total_seconds()", duration))
        case ast.Subscript(slice=ast.Slice(lower=ast.UnaryOp(op=ast.USub(), operand=count), upper=None)):
            start = filled(f"max(len({ast.unparse(node.value)}) - _, 0)", count)
            remark = f"Look at what this slice takes when {shown(count)} is 0."
            yield Variant(remark, copy_with(node, slice=ast.Slice(start)))
        case ast.Assign(targets=[ast.Subscript(value=ast.Subscript(value=table, slice=first), slice=second)]) if (
            kinds.is_of(table, {"table"})
        ):
            for rows, column in ((first, second), (second, first)):
                cells = ast.Subscript(filled("_.loc", table), ast.Tuple([rows, column], ast.Load()), ast.Store())
                remark = "With two pairs of brackets, this writes into a copy, and leaves the table as it was."
                yield Variant(remark, copy_with(node, targets=[cells]))
        case ast.Assign(targets=[ast.Subscript(value=table)], value=value) if kinds.is_of(value, {"series"}):
            for_every_row = filled(f"_.reindex({ast.unparse(table)}.index, fill_value=0)", value)
            yield Variant("Look at the rows for which this has no value.", copy_with(node, value=for_every_row))
    match node:
        case ast.Assign(value=value) | ast.Return(value=ast.expr() as value):
            for table in kinds.variables(node.lineno, {"table"}) if kinds.is_of(value, {"series", "vector"}) else []:
                labelled = filled(f"{table}.assign(made=list(_)).made", value)
                yield Variant("Look at the row labels of what this line makes.", copy_with(node, value=labelled))


def found_by_value(function: ast.FunctionDef) -> Iterator[Edit]:
    """`items.index(item)`, for the place that a loop has come to."""
    for loop in ast.walk(function):
        if not isinstance(loop, ast.For):
            continue
        for slot in slots(loop):
            match slot.get():
                case ast.Call(func=ast.Attribute(attr="index"), args=[_]) as call:
                    counted = ast.Tuple([ast.Name("_place", ast.Store()), loop.target], ast.Store())
                    changes = [
                        Change(Slot(loop, "target"), counted),
                        Change(Slot(loop, "iter"), call_to("enumerate", loop.iter)),
                        Change(slot, ast.Name("_place", ast.Load())),
                    ]
                    yield Edit(
                        (call.lineno,), "`index` finds the first equal item, which may be an earlier one.", changes
                    )
