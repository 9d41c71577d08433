"""Cuts a cell into its top-level statements. Parsing a stranger's code is work for the confined child too."""

import __future__

import ast
import copy
import linecache
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from types import CodeType

from ex8.calling.answers import Failure
from ex8.calling.namespace import nested_codes
from ex8_staff.model.work import Cell
from ex8_staff.sandbox.doubts import blame_the_machine

ANY_NAME = "*"  # what a star import or a %run may set
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Annotations are left unevaluated, as the newest Pythons leave them.
FUTURE = __future__.annotations.compiler_flag
FLAGS = FUTURE | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# These magics only measure or silence the code that they wrap.
WRAPPER = re.compile(r"\A\s*\n?%%(?:time|capture|prun)\b.*|(?<![^\n])([ \t]*)%time +")
WRITES_A_FILE = ("%%writefile", "%%file")
STRETCH_START = re.compile(r"(?<=\n)(?![\s)\]}#]|(?:else|elif|except|finally)\b)")
# An f-string or t-string, a type alias or parameter, an `except`, or a star in a subscript.
MAY_BE_NEWER = re.compile(r"""(?i:\b(r?[ft]|[ft]r))["']|\btype +\w|\b(def|class) +\w+ *\[|\bexcept\b|[\[,] *\*""")
MAX_MAGIC_WORK = 300_000  # IPython reads a cell once for each magic in it


@dataclass(frozen=True, eq=False)
class Statement:
    filename: str
    lines: range
    text: str
    code: CodeType | Failure
    sets: frozenset[str]  # the names that it binds, or stores something in
    mentions: frozenset[str] = frozenset()
    is_import: bool = False
    is_definition: bool = False

    @property
    def package(self) -> str:
        """The top-level package that an import draws on."""
        return self.code.co_names[0].partition(".")[0] if isinstance(self.code, CodeType) else ""

    @property
    def place(self) -> str:
        return f"{self.filename.strip('<>')}, line {self.lines.start}"


@cache
def blocks(cell: Cell, generous: bool = False) -> list[list[Statement]]:
    """The runs of statements that an error cuts short: a notebook's cell is one, and a script has one for each."""
    filename = cell.place if cell.kind == "script" else f"<{cell.place}>"
    lines = cell.source.split("\n")
    linecache.cache[filename] = (0, None, [f"{line}\n" for line in lines], filename)
    whole = _statements(filename, cell.source, lines)
    if any(isinstance(s.code, Failure) for s in whole) and (generous or cell.kind == "script"):
        whole = [s for first, text in _stretches(cell.source) for s in _statements(filename, text, lines, first)]
    if generous and cell.source.lstrip().startswith(WRITES_A_FILE):  # perhaps one that nothing imports
        whole = whole + _statements(filename, cell.source.replace("%%", "# ", 1), lines)
    if cell.kind == "text":  # a line of prose may happen to parse
        whole = [statement for statement in whole if statement.sets and isinstance(statement.code, CodeType)]
    return [[statement] for statement in whole] if cell.kind == "script" else [whole]


def _stretches(source: str) -> Iterator[tuple[int, str]]:
    """Each unindented line with what belongs to it, and the number of lines above it."""
    above, held = 0, ""
    for piece in STRETCH_START.split(textwrap.dedent(source)):
        held += piece
        if not piece.startswith("@") and held.count('"""') % 2 == 0:
            yield above, held
            above, held = above + held.count("\n"), ""
    yield above, held


def for_this_python(source: str) -> str:
    """A module's source, rewritten if it needs a newer Python."""
    return _rewritten_if_newer(source) or source


def _rewritten_if_newer(source: str) -> str | None:
    if not MAY_BE_NEWER.search(source):
        return None
    try:
        ast.parse(source)
    except SyntaxError as error:
        if not error.msg.startswith("too many"):  # nested so deeply that no Python reads it
            from ex8_staff.sandbox.newer_syntax import rewritten  # slow to import, and seldom needed

            with suppress(*UNREADABLE):
                return rewritten(source)
    except UNREADABLE:
        pass
    return None


def _statements(filename: str, source: str, lines: list[str], above: int = 0) -> list[Statement]:
    rewritten = None
    try:
        try:
            tree = ast.parse(source)
        except SyntaxError:
            python = _without_ipython_syntax(source)
            rewritten = _rewritten_if_newer(python)
            tree = ast.parse(rewritten or python)
    except UNREADABLE as error:
        meant = re.findall(r"^[ \t]*(?:def|class) +(\w+)|^(\w+) *=|\b(?:import|as) +(\w+)", source, re.MULTILINE)
        failure = _syntax_failure(filename, error, lines, above)
        if rewritten:  # a newer Python would have read it
            failure = blame_the_machine(replace(failure, error="SyntaxError"))
        span = range(above + 1, above + source.count("\n") + 2)
        return [Statement(filename, span, source.strip("\n"), failure, frozenset(map("".join, meant)))]
    if above:
        ast.increment_lineno(tree, above)
    return [_statement(filename, single, lines) for node in tree.body for single in _one_import_each(node)]


def _without_ipython_syntax(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and often not needed

    source = WRAPPER.sub(lambda match: match[1] or "\n" * match[0].count("\n"), source)
    if len(re.findall(r"(?:^|=)[ \t]*[%!?/,;]|\?$", source, re.MULTILINE)) * len(source) > MAX_MAGIC_WORK:
        return source
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them
    try:
        return "\n" * blank_lines + str(TransformerManager().transform_cell(source))
    except Exception:  # its tokenizer gives up in many ways, and Python's own message is the better one
        return source


def _one_import_each(node: ast.stmt) -> Iterator[ast.stmt]:
    """So that a package which is missing here takes no other name with it."""
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        for alias in node.names:
            single = copy.copy(node)
            single.names = [alias]
            yield single
    else:
        yield node


def _statement(filename: str, node: ast.stmt, lines: list[str]) -> Statement:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    span = range(first, (node.end_lineno or first) + 1)
    text, sets = "\n".join(lines[first - 1 : span[-1]]), frozenset(_names_set(node))
    try:
        code = compile(ast.Module([node], []), filename, "exec", FLAGS)
    except UNREADABLE as error:  # such as a return outside any function
        return Statement(filename, span, text, _syntax_failure(filename, error, lines), sets)
    mentions = {name for own in nested_codes(code) for name in own.co_names}  # globals and attributes, but no locals
    if "get_ipython" in mentions:  # a magic has its code in a string
        mentions |= set(re.findall(r"\w+", ast.unparse(node)))
        sets |= {ANY_NAME} if re.search(r"magic\('run\b", ast.unparse(node)) else set()
    is_import = isinstance(node, (ast.Import, ast.ImportFrom))
    return Statement(filename, span, text, code, sets, frozenset(mentions), is_import, isinstance(node, DEFINITIONS))


def _syntax_failure(filename: str, error: BaseException, lines: list[str], above: int = 0) -> Failure:
    line = above + (getattr(error, "lineno", None) or 1)
    message = f"{filename.strip('<>')}, line {line}: {getattr(error, 'msg', 'it cannot be parsed')}"
    return Failure("syntax", message, trace="".join(lines[line - 1 : line]).strip())


def _names_set(node: ast.AST) -> Iterator[str]:
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).split(".")[0]
    elif isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
        while isinstance(node, (ast.Attribute, ast.Subscript)):
            node = node.value
        yield getattr(node, "id", "")
    elif not isinstance(node, (ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _names_set(child)
