"""What a function takes from the notebook around it."""

import dis
import inspect
import math
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np


def globals_read(function: object, data_only: bool = False) -> dict[str, Any]:
    """The notebook names that the function and its helpers read, with their values. Helpers come before their users."""
    found: dict[str, Any] = {}
    seen: set[object] = set()
    module = getattr(function, "__module__", None)

    def visit(item: object) -> None:
        for base in _bases_of(item, module):
            found[base.__name__] = base
        for helper in functions_in(item, module):
            if helper in seen:
                continue
            seen.add(helper)
            names = _variables_read(helper) if data_only else _names_mentioned(helper)
            for name in names:
                visit(helper.__globals__[name])
                found[name] = helper.__globals__[name]

    visit(function)
    return found


def borrowed_variables(function: object) -> dict[str, Any]:
    """The data among those names: not modules, functions or constants such as pi."""
    borrowed = {}
    for name, value in globals_read(function, data_only=True).items():
        if not callable(value) and not _is_library_constant(name, value):
            borrowed[name] = value
    return borrowed


def _is_library_constant(name: str, value: object) -> bool:
    return any(name in vars(library) and vars(library)[name] is value for library in (np, math))


def _bases_of(item: object, module: str | None) -> list[type]:
    """The classes of this module that a class inherits from, the furthest first."""
    if not inspect.isclass(item):
        return []
    return [base for base in item.__mro__[:0:-1] if base.__module__ == module]


def functions_in(item: object, module: str | None) -> Iterator[FunctionType]:
    """The function itself, or a class's methods, without decorators. Only those defined in this module count."""
    members: list[Any] = [item]
    if inspect.isclass(item) and item.__module__ == module:
        members = list(vars(item).values())
        for base in _bases_of(item, module):
            members += vars(base).values()
    for member in members:
        if isinstance(member, property):
            member = member.fget
        if isinstance(member, (classmethod, staticmethod, MethodType)):
            member = member.__func__
        if callable(member):
            member = inspect.unwrap(member)
        if isinstance(member, FunctionType) and member.__module__ == module:
            yield member


def _names_mentioned(function: FunctionType) -> list[str]:
    """The notebook names that occur in it. This is quick, but takes the attribute in `a.b` for a name too."""
    names: set[str] = set()
    for code in nested_codes(function.__code__):
        names.update(code.co_names)
    return sorted(name for name in names if name in function.__globals__)


def _variables_read(function: FunctionType) -> list[str]:
    """The notebook names that it really reads, less modules and what it sets itself."""
    candidates = {name for name in _names_mentioned(function) if not inspect.ismodule(function.__globals__[name])}
    if not candidates:  # disassembling is slow
        return []
    read = []
    for code in nested_codes(function.__code__):
        for step in dis.get_instructions(code):
            if step.opname == "LOAD_GLOBAL":
                read.append(step.argval)
            elif step.opname == "STORE_GLOBAL":
                candidates.discard(step.argval)
    return [name for name in read if name in candidates]


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of each function, lambda and comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)
