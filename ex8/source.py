"""A function's source, with the imports, constants and helpers that it needs, for the instructor to read or re-run."""

import ast
import inspect
import linecache
import textwrap
from contextlib import suppress
from typing import Any

import numpy as np

from ex8.namespace import globals_read

MAX_SOURCE = 50_000
MAX_CONSTANT = 1000  # characters; anything longer is data, and stays in the notebook


def source_of(function: Any, name: str) -> str:
    """Whatever cannot be written down is left out: the mark does not depend on this."""
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    pieces: dict[str, str] = {}
    seen = set()

    def add(known_as: str, value: Any) -> None:
        if known_as in seen:
            return
        seen.add(known_as)
        with suppress(Exception):
            if callable(value) and getattr(value, "__module__", None) == namespace.get("__name__"):
                text = _definition(value)
                for other, needed in (
                    {n: namespace[n] for n in _header_names(text) if n in namespace} | globals_read(value)
                ).items():
                    add(other, needed)
                renamed = value.__name__ not in (known_as, "<lambda>")
                pieces[known_as] = f"{text}{known_as} = {value.__name__}\n" if renamed else text
            else:
                pieces[known_as] = _binding(known_as, value)

    add(name, function)
    return "\n".join(pieces.values())[:MAX_SOURCE]


def _definition(value: Any) -> str:
    if not inspect.isclass(value):
        return textwrap.dedent(inspect.getsource(value))
    # inspect cannot find a class in a notebook, but its methods know their cell.
    method = next(member for member in vars(value).values() if inspect.isfunction(member))
    lines = linecache.getlines(method.__code__.co_filename)
    classes = (node for node in ast.walk(ast.parse("".join(lines))) if isinstance(node, ast.ClassDef))
    return ast.unparse(next(node for node in classes if node.name == value.__name__)) + "\n"


def _header_names(definition: str) -> list[str]:
    """Those in decorators, defaults and base classes, which are evaluated once, as it is defined."""
    node: Any = ast.parse(definition).body[0]
    if isinstance(node, ast.Assign):  # a lambda
        return []
    node.body = []
    return [name.id for name in ast.walk(node) if isinstance(name, ast.Name)]


def _binding(name: str, value: Any) -> str:
    if inspect.ismodule(value):
        return f"import {value.__name__} as {name}"
    if callable(value):
        own_name = getattr(value, "__name__", name)
        module = "numpy" if getattr(np, own_name, None) is value else value.__module__
        return f"from {module} import {own_name} as {name}"
    is_numpy = isinstance(value, (np.ndarray, np.generic)) and value.size <= MAX_CONSTANT
    text = repr(value.tolist() if is_numpy else value)
    ast.literal_eval(text[:MAX_CONSTANT])  # raises unless it is a short, plain value
    return f"import numpy\n{name} = numpy.array({text})" if is_numpy and value.ndim else f"{name} = {text}"
