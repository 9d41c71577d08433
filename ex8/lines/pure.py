"""Which of a student's statements do nothing but compute, and so may be edited and run hundreds of times.

This keeps the search from writing files or disturbing the notebook by accident. It is no defence against an attack.
"""

import ast
import re
from collections.abc import Iterator

from ex8.lines.source import LIBRARIES, Excerpt, parsed

# The parts of those libraries that reach files, or keep a state that the notebook would notice.
NOT_ARITHMETIC = re.compile(
    r"__.*|(save|load|dump|seterr|setbuf|set_|ctypes|open).*|.*(file|txt|memmap|regex|Source)"
    r"|io|lib|os|sys|f2py|testing|datasets|random|rvs"
)
NOT_PLAIN = (ast.Global, ast.ClassDef, ast.AsyncFunctionDef, ast.Yield, ast.YieldFrom)


def pure_statements(excerpt: Excerpt) -> Iterator[ast.stmt]:
    """The excerpt's imports, constants and definitions that do nothing but compute."""
    for statement in parsed(excerpt):
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            statement.names = [alias for alias in statement.names if _is_arithmetic(statement, alias)]
            if statement.names:
                yield statement
        elif _is_constant_or_definition(statement) and all(map(_only_computes, ast.walk(statement))):
            yield statement


def _is_constant_or_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, ast.FunctionDef) and not statement.decorator_list


def _only_computes(node: ast.AST) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom():
            return all(_is_arithmetic(node, alias) for alias in node.names)
        case ast.Attribute(attr=name) | ast.Call(func=ast.Name(id=name)):
            return not NOT_ARITHMETIC.fullmatch(name)
    return not isinstance(node, NOT_PLAIN)


def _is_arithmetic(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> bool:
    """Whether one imported name is a harmless part of a numerical library."""
    dotted_name = alias.name
    if isinstance(statement, ast.ImportFrom):
        dotted_name = f"{statement.module}.{alias.name}"
    path = dotted_name.split(".")
    if path[0] not in LIBRARIES:
        return False
    return not any(map(NOT_ARITHMETIC.fullmatch, path))
