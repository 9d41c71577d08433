"""A student's code as the paper prints it. This runs in the confined child."""

import ast
import io
import tokenize

from ex8.lines.source import Excerpt, parsed

USUAL_IMPORT = "import numpy as np"  # goes without saying. Any other is printed, so that every name is explained.


def listing_of(code: str) -> list[str]:
    """Its lines, less blanks, docstrings and comments, which could hold an answer."""
    statements = parsed(Excerpt("", 1, code))
    if not statements:
        return []
    lines = _without_comments(code)
    printed: set[int] = set()
    for statement in statements:
        if ast.unparse(statement) != USUAL_IMPORT:
            printed.update(line_numbers(statement))
        for node in ast.walk(statement):
            if _is_a_docstring(node, lines):
                printed.difference_update(line_numbers(node))
    return [lines[number - 1] for number in sorted(printed) if lines[number - 1]]


def line_numbers(node: ast.AST) -> range:
    """Of a statement."""
    assert isinstance(node, ast.stmt)
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _is_a_docstring(node: ast.AST, lines: list[str]) -> bool:
    """Or any other text that stands on lines by itself."""
    if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return False
    return not lines[node.lineno - 1][: node.col_offset].strip()


def _without_comments(code: str) -> list[str]:
    lines = code.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.COMMENT:
            number, column = token.start
            lines[number - 1] = lines[number - 1][:column]
    return [line.rstrip() for line in lines]
