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
from ex8_staff.running.doubts import blame_the_machine

ANY_NAME = "*"  # what a star import or a %run may set
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Annotations are left unevaluated, as the newest Pythons leave them.
FUTURE = __future__.annotations.compiler_flag
FLAGS = FUTURE | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# These magics only measure or silence the code that they wrap.
WRAPPER = re.compile(r"\A\s*\n?%%(?:time|capture|prun)\b.*|(?<![^\n])([ \t]*)%time +")
WRITES_A_FILE = ("%%writefile", "%%file")
# The start of an unindented line that does not carry on the statement above it.
STRETCH_START = re.compile(r"(?<=\n)(?![\s)\]}#]|(?:else|elif|except|finally)\b)")
# An f-string or t-string, a type alias or parameter, an `except`, or a star in a subscript.
MAY_BE_NEWER = re.compile(r"""(?i:\b(r?[ft]|[ft]r))["']|\btype +\w|\b(def|class) +\w+ *\[|\bexcept\b|[\[,] *\*""")
SEEMS_TO_SET = re.compile(r"^[ \t]*(?:def|class) +(\w+)|^(\w+) *=|\b(?:import|as) +(\w+)", re.MULTILINE)
SEEMS_A_MAGIC = re.compile(r"(?:^|=)[ \t]*[%!?/,;]|\?$", re.MULTILINE)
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
    statements = _statements(filename, cell.source, lines)
    has_syntax_error = any(isinstance(statement.code, Failure) for statement in statements)
    if has_syntax_error and (generous or cell.kind == "script"):  # save what can be read
        statements = []
        for above, text in _stretches(cell.source):
            statements += _statements(filename, text, lines, above)
    if generous and cell.source.lstrip().startswith(WRITES_A_FILE):  # perhaps one that nothing imports
        statements += _statements(filename, cell.source.replace("%%", "# ", 1), lines)
    if cell.kind == "text":  # a line of prose may happen to parse
        statements = [statement for statement in statements if statement.sets and isinstance(statement.code, CodeType)]
    if cell.kind == "script":
        return [[statement] for statement in statements]
    return [statements]


def _stretches(source: str) -> Iterator[tuple[int, str]]:
    """Each unindented line with what belongs to it, and the number of lines above it."""
    above = 0
    held = ""
    for piece in STRETCH_START.split(textwrap.dedent(source)):
        held += piece
        is_inside_string = held.count('"""') % 2 == 1
        if not piece.startswith("@") and not is_inside_string:
            yield above, held
            above += held.count("\n")
            held = ""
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
            from ex8_staff.running.newer_syntax import rewritten  # slow to import, and seldom needed

            with suppress(*UNREADABLE):
                return rewritten(source)
    except UNREADABLE:
        pass
    return None


def _statements(filename: str, source: str, lines: list[str], above: int = 0) -> list[Statement]:
    """`source` is part of the cell's `lines`, with `above` of them before it. If unreadable, it is one statement."""
    rewritten = None
    try:
        try:
            tree = ast.parse(source)
        except SyntaxError:
            python = _without_ipython_syntax(source)
            rewritten = _rewritten_if_newer(python)
            tree = ast.parse(rewritten or python)
    except UNREADABLE as error:
        meant_to_set = frozenset("".join(groups) for groups in SEEMS_TO_SET.findall(source))
        failure = _syntax_failure(filename, error, lines, above)
        if rewritten:  # a newer Python would have read it
            failure = blame_the_machine(replace(failure, error="SyntaxError"))
        span = range(above + 1, above + source.count("\n") + 2)
        return [Statement(filename, span, source.strip("\n"), failure, meant_to_set)]
    if above:
        ast.increment_lineno(tree, above)
    statements = []
    for node in tree.body:
        for single in _one_import_each(node):
            statements.append(_statement(filename, single, lines))
    return statements


def _without_ipython_syntax(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and often not needed

    source = WRAPPER.sub(_its_whitespace, source)
    if len(SEEMS_A_MAGIC.findall(source)) * len(source) > MAX_MAGIC_WORK:
        return source
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them
    try:
        return "\n" * blank_lines + str(TransformerManager().transform_cell(source))
    except Exception:  # its tokenizer gives up in many ways, and Python's own message is the better one
        return source


def _its_whitespace(wrapper: re.Match[str]) -> str:
    """The indent of a line magic, or the line breaks above a cell magic, so that the code keeps its place."""
    indent = wrapper[1]
    return indent or "\n" * wrapper[0].count("\n")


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
    text = "\n".join(lines[first - 1 : span[-1]])
    sets = frozenset(_names_set(node))
    try:
        code = compile(ast.Module([node], []), filename, "exec", FLAGS)
    except UNREADABLE as error:  # such as a return outside any function
        return Statement(filename, span, text, _syntax_failure(filename, error, lines), sets)
    mentions: set[str] = set()
    for nested in nested_codes(code):
        mentions.update(nested.co_names)  # globals and attributes, but no locals
    if "get_ipython" in mentions:  # a magic has its code in a string
        python = ast.unparse(node)
        mentions.update(re.findall(r"\w+", python))
        if re.search(r"magic\('run\b", python):
            sets |= {ANY_NAME}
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
