"""Tells what a student wrote from what the handout gave. It goes by the text, so it needs no Python that reads it."""

import re
from collections.abc import Iterable

DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)
PLACEHOLDERS = {"", "pass", "..."}


def bare(line: str) -> str:
    """A line of code without its comment or spaces."""
    code = line.partition("#")[0]
    return "".join(code.split())


def is_begun(statements: Iterable[str], stub: frozenset[str]) -> bool:
    """Whether a function or a class among them has a line that the stub lacks."""
    for statement in statements:
        has_a_body = re.search(r"\b(def|class|lambda)\b", statement)
        if has_a_body and not _is_as_given(statement, stub):
            return True
    return False


def is_untouched(statements: Iterable[str], name: str, stub: frozenset[str]) -> bool:
    """Whether the last of these to define the function or class `name` has no line that its stub lacks."""
    for statement in reversed(list(statements)):
        if re.match(rf"(@.*\n)*(def|class) +{name}\b", statement):
            return _is_as_given(statement, stub)
    return False


def _is_as_given(statement: str, stub: frozenset[str]) -> bool:
    lines = {bare(line) for line in DOCSTRING.sub("", statement).split("\n")}
    return lines <= stub | PLACEHOLDERS
