"""Which of a student's statements do nothing but compute, and so may be edited and run hundreds of times.

This keeps the search from writing files or disturbing the notebook by accident. It is no defence against an attack.
"""

import ast
import re
from collections.abc import Iterator

from ex8.lines.edits import has_a_call
from ex8.lines.source import LIBRARIES, Excerpt, parsed

# The parts of those libraries that reach files or the screen, or keep a state that the notebook would notice.
NOT_ARITHMETIC = re.compile(
    r"__(?!init__|name__).*|(dump|seterr|setbuf|set_(?!index|axis)|ctypes|read_).*"
    r"|(save|load|open)(s|z|mat|fig)?(_.*)?|(to|from|_)?file|.*(_file|File|txt|memmap|regex|Source|Writer|Store)"
    r"|io|lib|os|sys|f2py|testing|datasets|rvs|plot|hist|options"
    r"|to_(csv|excel|json|html|xml|latex|markdown|string|pickle|parquet|feather|orc|hdf|sql|stata|clipboard)"
)
SHARED_RANDOMNESS = re.compile(r"(np|numpy|scipy)\.random")  # a generator that a case passes in is copied
# Edited code runs hundreds of times, so it gets no builtin that reaches outside its copy.
WITHHELD = {"open", "input", "exec", "eval", "compile", "globals", "getattr", "setattr", "breakpoint", "help", "exit"}
NOT_PLAIN = (ast.Global, ast.AsyncFunctionDef)
HARMLESS_DECORATORS = re.compile(r"property|staticmethod|classmethod|\w+\.setter|(dataclasses\.)?dataclass(\(.*\))?")
Definition = ast.FunctionDef | ast.ClassDef


def pure_statements(excerpt: Excerpt) -> Iterator[ast.stmt]:
    """The excerpt's imports, constants and definitions that do nothing but compute."""
    for statement in parsed(excerpt):
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            statement.names = [alias for alias in statement.names if _is_arithmetic(statement, alias)]
            if statement.names:
                yield statement
        elif _is_constant_or_definition(statement) and only_computes(statement):
            yield statement


def only_computes(tree: ast.AST) -> bool:
    return all(map(_only_computes, ast.walk(tree)))


def _is_constant_or_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        is_a_lambda = isinstance(statement.value, ast.Lambda)
        return is_a_lambda or not has_a_call(statement)
    return isinstance(statement, Definition)


def _only_computes(node: ast.AST) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom():
            return all(_is_arithmetic(node, alias) for alias in node.names)
        case ast.FunctionDef() | ast.ClassDef():
            return all(HARMLESS_DECORATORS.fullmatch(ast.unparse(one)) for one in node.decorator_list)
        case ast.Attribute(value=ast.Name(id="self")):
            return True
        case ast.Attribute(attr="random"):
            return not SHARED_RANDOMNESS.fullmatch(ast.unparse(node))
        case ast.Attribute(attr=name):
            return not NOT_ARITHMETIC.fullmatch(name)
    return not isinstance(node, NOT_PLAIN)


def _is_arithmetic(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> bool:
    """Whether one imported name is a harmless part of a library."""
    dotted_name = alias.name
    if isinstance(statement, ast.ImportFrom):
        dotted_name = f"{statement.module}.{alias.name}"
    path = dotted_name.split(".")
    if path[0] not in LIBRARIES or "random" in path:
        return False
    return not any(map(NOT_ARITHMETIC.fullmatch, path))


def pure_functions(source: str) -> list[str]:
    """Those of a handout's module that do nothing but compute, and use nothing of the module's that does more."""
    module = Excerpt("", 1, source)
    harmless = list(pure_statements(module))
    unsafe = WITHHELD | (_names_bound(parsed(module)) - _names_bound(harmless))
    functions = {one.name: one for one in harmless if isinstance(one, Definition)}
    while True:
        spoilt = {name for name, function in functions.items() if _mentions(function) & unsafe}
        if not spoilt:
            return list(functions)
        unsafe |= spoilt
        functions = {name: function for name, function in functions.items() if name not in spoilt}


def _mentions(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _names_bound(statements: list[ast.stmt]) -> set[str]:
    names = set()
    for statement in statements:
        if isinstance(statement, Definition):
            names.add(statement.name)
        elif isinstance(statement, (ast.Import, ast.ImportFrom)):
            names.update((alias.asname or alias.name).partition(".")[0] for alias in statement.names)
        elif isinstance(statement, ast.Assign):
            names |= _mentions(statement.targets[0])
    return names
