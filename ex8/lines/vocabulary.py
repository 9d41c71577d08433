"""The texts that edits may draw on: the names of columns, and keys, in the cases and in the student's code."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from ex8.judging.key import Key
from ex8.lines.source import Excerpt
from ex8.values.tables import Table
from ex8.values.whole import plain

MAX_TEXTS = 12
MAX_UNWRITTEN = 2
MAX_NUMBERS = 6
NUMBER = re.compile(r"(?<![\w.])[1-9]\d*(?:\.\d+)?")
MAX_ITEMS = 20  # of a container that are looked at


def texts_for(definition: ast.AST, key: Key) -> list[str]:
    """The likeliest come first."""
    case = key.ordinary[-1]
    values = [*map(plain, case.inputs.values()), *case.results]
    texts = [*never_written(definition, key), *filter(str.isidentifier, _written_in(definition)), *_texts_in(values)]
    return list(dict.fromkeys(texts))[:MAX_TEXTS]


def never_written(definition: ast.AST, key: Key) -> list[str]:
    """Those that a right result has, and the code does not."""
    written = _written_in(definition)
    in_results = dict.fromkeys(_texts_in(key.ordinary[-1].results))
    return [text for text in in_results if text not in written][:MAX_UNWRITTEN]


def headings_of(key: Key) -> list[list[Any]]:
    """Those of each result that is a table."""
    return [result.headings.all() for result in key.ordinary[-1].results if isinstance(result, Table)]


def numbers_for(excerpt: Excerpt) -> list[float]:
    """Those in the code and in its docstring, which states the task. The smallest are tried anyway."""
    numbers = [ast.literal_eval(text) for text in NUMBER.findall(excerpt.text)]
    return [number for number in dict.fromkeys(numbers) if number > 2][:MAX_NUMBERS]


def _written_in(tree: ast.AST) -> list[str]:
    constants = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    return [text for text in constants if isinstance(text, str)]


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, Table):
        yield from (heading for heading in value.headings.all() if isinstance(heading, str))
    elif isinstance(value, dict):
        yield from [key for key in value if isinstance(key, str)][:MAX_TEXTS]
        yield from _texts_in(list(value.values()))
    elif isinstance(value, (list, tuple)):
        for item in value[:MAX_ITEMS]:
            yield from _texts_in(item)
