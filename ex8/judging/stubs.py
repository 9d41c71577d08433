"""Tells what a student wrote from what the handout gave. It goes by the text, so it needs no Python that reads it."""

import re
from collections.abc import Iterable

DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)
PLACEHOLDERS = {"", "pass", "..."}


def bare(line: str) -> str:
    """A line of code without its comment or spaces."""
    code = line.partition("#")[0]
    return "".join(code.split())


def is_untouched(statements: Iterable[str], name: str, stub: frozenset[str]) -> bool:
    """Whether one of these defines the function or class `name`, and has no line that its stub lacks."""
    for statement in reversed(list(statements)):
        if re.match(rf"(@.*\n)*(def|class) +{name}\b", statement):
            lines = {bare(line) for line in DOCSTRING.sub("", statement).split("\n")}
            return lines <= stub | PLACEHOLDERS
    return False
