"""Slips that lie in a signature or in a class's body, where no edit is tried."""

import ast
from collections.abc import Iterator
from typing import Any

from ex8.judging.verdict import Line
from ex8.lines.editable import EditableCopy
from ex8.lines.edits import functions_of, names_in

EMPTY = ("[]", "{}", "set()", "list()", "dict()")
SHARED = "`{}` is made only once, so {} shares it, with whatever was put into it before."


def plain_faults(code: EditableCopy) -> list[Line]:
    return [*_shared_containers(code), *_missing_self(code), *_hidden_methods(code)]


def _shared_containers(code: EditableCopy) -> Iterator[Line]:
    """Each empty container that is made once, for all calls or all objects, and that the calls so far have filled."""
    for function, home in code.functions.items():
        owner: Any = code.names[home.definition.name]
        live = owner if function is home.definition else getattr(owner, function.name)
        defaults = zip(reversed(function.args.args), reversed(function.args.defaults), strict=False)
        for place, (argument, default) in enumerate(defaults, 1):
            if _has_changed(default, live.__defaults__[-place]):
                yield home.excerpt.quoted(default.lineno, SHARED.format(argument.arg, "every call"))

    for home in dict.fromkeys(code.functions.values()):
        for statement in home.definition.body if isinstance(home.definition, ast.ClassDef) else []:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    if _has_changed(value, getattr(code.names[home.definition.name], name)):
                        yield home.excerpt.quoted(statement.lineno, SHARED.format(name, "every object"))


def _missing_self(code: EditableCopy) -> Iterator[Line]:
    """Each method that is called on `self`, and has no place for it."""
    for function, home in code.functions.items():
        is_a_plain_method = function is not home.definition and not function.decorator_list
        first = [argument.arg for argument in function.args.args[:1]]
        is_called_on_self = f"self.{function.name}(" in home.excerpt.text or "self" in names_in(function)
        if is_a_plain_method and first != ["self"] and is_called_on_self:
            yield home.excerpt.quoted(function.lineno, "A method gets the object itself as its first argument.")


def _hidden_methods(code: EditableCopy) -> Iterator[Line]:
    """Each line that sets an attribute with the name of a method, which can then no longer be called."""
    for function, home in code.functions.items():
        methods = [one.name for one in functions_of(home.definition) if not one.decorator_list]
        for node in ast.walk(function):
            match node:
                case ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self"), attr=name)]) if name in methods:
                    yield home.excerpt.quoted(node.lineno, f"`self.{name}` hides the method of that name.")


def _has_changed(written: ast.expr, value: Any) -> bool:
    return ast.unparse(written) in EMPTY and len(value) > 0
