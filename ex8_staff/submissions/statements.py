"""Splits a cell into top-level statements, and notes the names that each sets and uses. Nothing is run."""

import ast
import re
import symtable
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ex8.parts import TASKS

ANY_NAME = "*"  # what a star import, a %run or a written module may bring
WRAPPING_MAGICS = {"time", "capture", "prun"}  # these run their body in the notebook's own namespace
MODULE_FILE = re.compile(r"(?P<append>(?:-a|--append) +)?['\"]?(?:\./)?(?P<file>\w+\.py)['\"]?")
RUNS_AT_ONCE = {"listcomp", "setcomp", "dictcomp", "genexpr"}
MAX_MAGIC_WORK = 300_000  # IPython reads a cell once for each magic in it
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Statement:
    line: int
    code: str
    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # when it runs
    reads_later: set[str] = field(default_factory=set)  # when a function in it is called
    changes_later: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)  # table in `table[0] = 1`
    receivers: set[str] = field(default_factory=set)  # table in `table.append(1)`
    is_import: bool = False
    is_definition: bool = False
    alters_arguments: bool = False
    cannot_fail: bool = False
    syntax_error: tuple[int, str] | None = None  # then the statement stands for its whole cell


@lru_cache(maxsize=512)  # most cells are the same in every student's notebook
def statements(source: str) -> list[Statement]:
    try:
        try:
            tree = ast.parse(source)
        except SyntaxError:
            tree = ast.parse(source := _without_ipython_syntax(source))
        lines = source.split("\n")
        return [statement for node in tree.body for statement in _split(node, lines)]
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        meant = re.findall(r"^[ \t]*(?:def|class) +(\w+)|^(\w+) *=|\b(?:import|as) +(\w+)", source, re.MULTILINE)
        problem = (getattr(error, "lineno", None) or 1, getattr(error, "msg", "it cannot be parsed"))
        return [Statement(1, source, {"".join(groups) for groups in meant}, syntax_error=problem)]


def _without_ipython_syntax(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and often not needed

    if len(re.findall(r"(?:^|=)[ \t]*[%!?/,;]|\?$", source, re.MULTILINE)) * len(source) > MAX_MAGIC_WORK:
        return source
    blank_lines = source[: len(source) - len(source.lstrip())].count(
        "\n"
    )  # IPython drops them; line numbers must not shift
    try:
        return "\n" * blank_lines + str(TransformerManager().transform_cell(source))
    except Exception:  # its tokenizer gives up in many ways, and Python's own message is the better one
        return source


def _split(node: ast.stmt, lines: list[str]) -> list[Statement]:
    match node:
        case ast.Import() | ast.ImportFrom():  # one by one, so that a missing package takes no other name with it
            start = f"from {'.' * node.level}{node.module or ''} " if isinstance(node, ast.ImportFrom) else ""
            return [
                Statement(node.lineno, f"{start}import {ast.unparse(alias)}", {name}, is_import=True)
                for alias in node.names
                for name in (alias.asname or alias.name).split(".")[:1]
            ]
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Call(ast.Name("get_ipython"))),
                [ast.Constant(magic), *options, ast.Constant(str(body))],
            )
        ):
            found = _magic(magic, str(getattr(options[0], "value", "")) if options else "", body)
            return [_moved(inner, node.lineno - 1 + bool(options)) for inner in found]
    first = min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", []))])
    shares_a_line = node.col_offset or b";" in lines[(node.end_lineno or first) - 1].encode()[node.end_col_offset :]
    return [
        _analysed(node, first, ast.unparse(node) if shares_a_line else "\n".join(lines[first - 1 : node.end_lineno]))
    ]


def _magic(name: object, options: str, body: str) -> list[Statement]:
    """Only a cell magic has options apart from its body."""
    if name in WRAPPING_MAGICS:
        return statements(body)
    if name == "pylab":
        return statements("import numpy; import numpy as np; import matplotlib.pyplot as plt; from numpy import *")
    if name in ("writefile", "file") and (module := MODULE_FILE.fullmatch(options.strip())):
        write = f"open({module['file']!r}, {'a' if module['append'] else 'w'!r}, encoding='utf-8').write({body!r})"
        return [Statement(0, f"{write}; __import__('importlib').invalidate_caches()", {ANY_NAME})]
    if name == "run":
        return [Statement(1, "raise ImportError('%run reads another file, which is not available')", {ANY_NAME})]
    return []


def _moved(statement: Statement, lines: int) -> Statement:
    error = statement.syntax_error
    return replace(statement, line=statement.line + lines, syntax_error=error and (error[0] + lines, error[1]))


def _analysed(node: ast.stmt, line: int, code: str) -> Statement:
    found = Statement(line, code, is_definition=isinstance(node, DEFINITIONS))
    try:  # Annotations are not evaluated when the code is run, so they need nothing.
        _add_names(found, symtable.symtable(f"from __future__ import annotations\n{code}", "cell", "exec"), later=False)
    except SyntaxError as error:
        found.binds, found.syntax_error = {getattr(node, "name", "")}, (line + (error.lineno or 2) - 2, error.msg)
        return found
    found.binds.discard("annotations")
    found.alters, found.receivers = _altered(_outside_functions(node))
    for inner in _outside_functions(node):
        if isinstance(inner, ast.AugAssign):
            found.reads |= _root(inner.target)
        elif isinstance(inner, ast.alias) and inner.name == "*":
            found.binds.add(ANY_NAME)
    if found.changes_later:  # symtable does not count `calls += 1` as reading calls
        updated = (inner.target for inner in ast.walk(node) if isinstance(inner, ast.AugAssign))
        found.reads_later |= found.changes_later & {name for target in updated for name in _root(target)}
    if isinstance(node, ast.FunctionDef) and node.name not in TASKS:
        altered = set().union(*_altered(ast.walk(node)))
        found.changes_later |= altered & found.reads_later
        found.alters_arguments = any(argument.arg in altered for argument in node.args.args)
    found.cannot_fail = isinstance(node, (ast.FunctionDef, ast.Assign)) and not found.reads
    return found


def _altered(nodes: Iterable[ast.AST]) -> tuple[set[str], set[str]]:
    """The names that have something stored in them, and those that have a method called for its effect."""
    stored, called = set(), set()
    for node in nodes:
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            stored |= _root(node)
        elif (
            isinstance(node, ast.Expr)
            and isinstance(node.value, ast.Call)
            and isinstance(node.value.func, ast.Attribute)
        ):
            called |= _root(node.value.func)
    return stored, called


def _add_names(found: Statement, table: symtable.SymbolTable, later: bool, top: bool = True) -> None:
    for symbol in table.get_symbols():
        if top or symbol.is_global():
            if symbol.is_referenced():
                (found.reads_later if later else found.reads).add(symbol.get_name())
            if symbol.is_assigned() or symbol.is_imported():
                (found.changes_later if later else found.binds).add(symbol.get_name())
    for child in table.get_children():
        deferred = isinstance(child, symtable.Function) and child.get_name() not in RUNS_AT_ONCE
        _add_names(found, child, later or deferred, top=False)


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
