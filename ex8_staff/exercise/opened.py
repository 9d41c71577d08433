"""Sees which files an exercise opens, so that its author need not list them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

_opened: ContextVar[set[Path] | None] = ContextVar("opened", default=None)


@contextmanager
def noting_opened_files() -> Iterator[set[Path]]:
    """Yields a set, to which each file that this thread opens in the block is added."""
    _listen()
    opened: set[Path] = set()
    token = _opened.set(opened)
    try:
        yield opened
    finally:
        _opened.reset(token)


@cache  # an audit hook cannot be removed, so there must be only one
def _listen() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open":
            return
        opened = _opened.get()
        file = arguments[0]
        if opened is not None and not isinstance(file, int):
            opened.add(Path(os.path.abspath(os.fsdecode(file))))

    sys.addaudithook(note)
