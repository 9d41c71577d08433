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
        if has_a_body and not _lines_of(statement) <= stub | PLACEHOLDERS:
            return True
    return False


def _lines_of(statement: str) -> set[str]:
    return {bare(line) for line in DOCSTRING.sub("", statement).split("\n")}


def is_untouched(statements: Iterable[str], name: str, stub: frozenset[str]) -> bool:
    """Whether one of these defines the function or class `name`, and has no line that its stub lacks."""
    for statement in reversed(list(statements)):
        if re.match(rf"(@.*\n)*(def|class) +{name}\b", statement):
            return _lines_of(statement) <= stub | PLACEHOLDERS
    return False
