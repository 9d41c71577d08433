"""What a function takes from the notebook around it."""

import dis
import inspect
import math
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np


def globals_read(function: object, data_only: bool = False) -> dict[str, Any]:
    """The notebook names that the function and its helpers read, with their values. Helpers come before their users."""
    found: dict[str, Any] = {}
    seen: set[object] = set()
    module = getattr(function, "__module__", None)

    def visit(item: object) -> None:
        for member in vars(item).values() if inspect.isclass(item) and item.__module__ == module else [item]:
            member = inspect.unwrap(getattr(member, "__func__", member)) if callable(member) else member
            if not isinstance(member, FunctionType) or member.__module__ != module or member in seen:
                continue
            seen.add(member)
            for name in _names_read(member, data_only):
                visit(member.__globals__[name])
                found[name] = member.__globals__[name]

    visit(function)
    return found


def borrowed_variables(function: object) -> dict[str, Any]:
    """The data among those names: not modules, functions or constants such as pi."""
    return {
        name: value
        for name, value in globals_read(function, data_only=True).items()
        if not callable(value) and not any(vars(library).get(name, ...) is value for library in (np, math))
    }


def _names_read(function: FunctionType, data_only: bool) -> list[str]:
    codes, known = list(nested_codes(function.__code__)), function.__globals__
    wanted = {
        n for code in codes for n in code.co_names if n in known and not (data_only and inspect.ismodule(known[n]))
    }
    if not wanted or not data_only:  # disassembling is slow, and only tells a name from an attribute of that name
        return sorted(wanted)
    steps = [step for code in codes for step in dis.get_instructions(code)]
    wanted -= {step.argval for step in steps if step.opname == "STORE_GLOBAL"}  # what it sets itself is its own
    return [step.argval for step in steps if step.opname == "LOAD_GLOBAL" and step.argval in wanted]


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_codes(constant)
