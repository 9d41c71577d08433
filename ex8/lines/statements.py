"""Edits of what a statement does with its value, and of conditions. Each yields the variants of one node."""

import ast
from collections.abc import Iterator

from ex8.lines.edits import Variant, call_to, copy_with, filled, shown

ERRORS = ("ValueError", "KeyError", "TypeError", "IndexError")
LOST = "Nothing keeps the value that this line works out."


def misused(node: ast.AST, names: list[str]) -> Iterator[Variant]:
    """A value that is dropped, kept, returned or raised, where it should have been another of these."""
    match node:
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=[*_, last])):
            remark = "Printing shows a value, and hands nothing back to the caller."
            yield Variant(remark, ast.Return(last))
            yield from _raising(remark)
        case ast.Expr(value=ast.Call() as call) | ast.Return(value=ast.Call() as call) if _is_an_error(call):
            yield Variant("This makes an error, and does not raise it.", ast.Raise(call, None))
        case ast.Expr(value=ast.Yield(value=value)):
            yield Variant("Look at what `yield` does here.", ast.Return(value))
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="clear", value=ast.Name() as owner))):
            remark = "This empties the object itself, wherever else it is kept."
            yield Variant(remark, _assignment(owner, filled("type(_)()", owner)))
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append", value=owner), args=[item])):
            is_new = ast.Compare(item, [ast.NotIn()], [owner])
            yield Variant("Look at whether this should happen in every case.", ast.If(is_new, [node], []))
        case ast.Expr(value=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
            if isinstance(left, (ast.Name, ast.Attribute, ast.Subscript)) and _variable_of(left) in (*names, "self"):
                yield Variant("`==` compares, and changes nothing.", _assignment(left, right))
        case ast.Expr(value=ast.Constant()):
            pass
        case ast.Expr(value=value):
            yield Variant(LOST, ast.Return(value))
            for owner in _owners(value):
                if _variable_of(owner) in (*names, "self"):  # never a module, which the notebook shares
                    yield Variant(LOST, _assignment(owner, value))
        case ast.Assign(targets=[target], value=ast.Call(func=ast.Attribute(attr=method, value=owner)) as call):
            if ast.unparse(target) == ast.unparse(owner):
                yield Variant(f"Look at what `{method}` returns.", ast.Expr(call))
        case ast.BinOp(left=ast.List(elts=[ast.List() | ast.Dict() | ast.BinOp() as item]), op=ast.Mult(), right=count):
            separate = filled(f"[{ast.unparse(item)} for each in range(_)]", count)
            yield Variant("This repeats one and the same object.", separate)
        case ast.AugAssign(target=ast.Subscript(value=array, slice=index), op=ast.Add(), value=value):
            for_each = ast.Call(filled("np.add.at", node), [array, index, value], [])
            yield Variant("With an array of indexes, `+=` adds only once where an index repeats.", ast.Expr(for_each))
        case ast.Call(func=ast.Attribute(attr="fromkeys"), args=[keys, start]):
            separate = filled(f"{{key: {ast.unparse(start)} for key in _}}", keys)
            yield Variant("This gives every key one and the same object.", separate)
        case ast.Raise():
            yield from _raising("Look at which error this raises.")
        case ast.Return(value=value):
            yield from _raising("Look at what should happen here.")
            if value:
                yield Variant("Look at what `return` does here.", ast.Expr(ast.Yield(value)))
                yield Variant("Look at what `return` does here.", ast.Expr(value))


def _is_an_error(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Name) and call.func.id.endswith(("Error", "Exception"))


def _raising(remark: str) -> Iterator[Variant]:
    for error in ERRORS:
        yield Variant(remark, ast.Raise(ast.Name(error, ast.Load()), None))


def _owners(value: ast.expr) -> Iterator[ast.expr]:
    """What a chain such as `table["x"].str.strip()` starts from, which its result may be meant for."""
    match value:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="np" | "pd")) | ast.Name(), args=[first, *_]):
            yield from _owners(first)
        case ast.Call(func=ast.Attribute(value=inner)) | ast.BinOp(left=inner) | ast.Compare(left=inner):
            yield from _owners(inner)
        case ast.Attribute(value=inner) | ast.Subscript(value=inner):
            yield value
            yield from _owners(inner)
        case ast.Name():
            yield value


def _variable_of(target: ast.expr) -> str:
    """As `table` in `table["x"].values`."""
    while isinstance(target, (ast.Attribute, ast.Subscript)):
        target = target.value
    return getattr(target, "id", "")


def _assignment(target: ast.expr, value: ast.expr) -> ast.Assign:
    return ast.Assign([copy_with(target, ctx=ast.Store())], value)


def misjudged(node: ast.AST) -> Iterator[Variant]:
    """A condition that is turned round or asks the wrong thing, or a start that nothing can beat."""
    match node:
        case ast.If(test=test) | ast.IfExp(test=test):
            remark = "Look at this condition."
            yield Variant(remark, copy_with(node, test=filled("not _", test)))
            if isinstance(node, ast.If) and not node.orelse and _changes_its_own_test(node):
                again = ast.While(ast.BoolOp(ast.And(), [call_to("_turn"), test]), node.body, [])
                yield Variant("Look at how often this can happen.", again)
            if isinstance(test, (ast.Name, ast.Attribute, ast.Subscript)):
                yield Variant(remark, copy_with(node, test=filled("_ is not None", test)))
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as sign], comparators=[ast.Attribute(attr="nan")]):
            missing = filled("np.isnan(_)" if isinstance(sign, ast.Eq) else "~np.isnan(_)", left)
            yield Variant("NaN equals nothing, not even NaN.", missing)
        case ast.Compare(left=left, ops=[ast.Is()], comparators=[ast.Constant(value=None)]):
            yield Variant("Look at what a missing value is here.", filled("pd.isna(_)", left))
            yield Variant("Look at what a missing value is here.", filled("not _", left))
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[ast.Subscript() | ast.Attribute() as column]):
            among_values = copy_with(node, comparators=[filled("_.values", column)])
            yield Variant("On a Series, `in` looks at the row labels.", among_values)
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            yield Variant("`not` takes 0 and whatever is empty as it takes None.", filled("_ is None", inner))
        case ast.BoolOp(values=[ast.Compare(ops=[_]) as comparison, ast.Constant() as other]):
            both = [comparison, copy_with(comparison, comparators=[other])]
            yield Variant(f"{shown(other)} is a condition by itself here.", copy_with(node, values=both))
        case ast.BoolOp(op=word, values=[left, right]):
            entrywise = ast.BitAnd() if isinstance(word, ast.And) else ast.BitOr()
            yield Variant("`and` and `or` give one of their two sides, whole.", ast.BinOp(left, entrywise, right))
        case ast.Assign(value=ast.Constant(value=0)):
            for extreme in ("float('inf')", "-float('inf')"):
                yield Variant("Look at the value that this starts from.", copy_with(node, value=filled(extreme, node)))
        case ast.Tuple(elts=[*others, ast.Constant(value=0)], ctx=ast.Load()):
            for extreme in ("float('inf')", "-float('inf')"):
                items = [*others, filled(extreme, node)]
                yield Variant("Look at the value that this starts from.", copy_with(node, elts=items))
        case ast.Constant(value=bool(truth)):
            yield Variant(f"Look at the `{truth}`.", ast.Constant(not truth))


def _changes_its_own_test(branch: ast.If) -> bool:
    tested = {ast.unparse(node) for node in ast.walk(branch.test)}
    changed = [node for node in ast.walk(branch) if isinstance(getattr(node, "ctx", None), ast.Store)]
    return not tested.isdisjoint(map(ast.unparse, changed))


def misnamed(node: ast.AST, attributes: list[str], texts: list[str]) -> Iterator[Variant]:
    """One of an object's `attributes` for another or for a variable, or one of these `texts` for another."""
    match node:
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            remark = f"Is {shown(node)} what you mean here?"
            yield Variant(remark, ast.Name(name, node.ctx))
            for other in attributes:
                if other != name:
                    yield Variant(remark, copy_with(node, attr=other))
        case ast.Attribute(value=ast.Name(id=owner), ctx=ast.Store()) if owner[0].isupper():
            on_self = copy_with(node, value=ast.Name("self", ast.Load()))
            yield Variant(f"{shown(node)} belongs to the class, so every object shares it.", on_self)
        case ast.Name(id=name):
            for attribute in attributes:
                if attribute.strip("_") == name.strip("_"):
                    meant = ast.Attribute(ast.Name("self", ast.Load()), attribute, node.ctx)
                    yield Variant(f"`{name}` is a variable of this call alone, and not the object's.", meant)
        case ast.Constant(value=str(text)):
            for other in texts:
                if other != text:
                    yield Variant(f"Is {shown(node)} what you mean here?", ast.Constant(other))
