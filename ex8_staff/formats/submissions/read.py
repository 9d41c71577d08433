"""Reads a student's files into the code that is stored. Of saved outputs, only claims and plots go further."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from pydantic_core import from_json

from ex8.claims import Claim
from ex8.parts import WrittenQuestion
from ex8.pictures import Album
from ex8.submitting.credentials import without_tokens
from ex8.written import answers_in
from ex8_staff.decoding import decode
from ex8_staff.formats.submissions.files import File, Unreadable
from ex8_staff.formats.submissions.outputs import claims_in
from ex8_staff.model.work import Cell, Work

MAX_CODE = 500_000  # characters; a whole solved notebook has about 12,000
MAX_CELLS = 2000
MAX_LINES = 20_000  # a semicolon counts as a line break
MAX_TEXT = 20_000  # characters of one text cell, without its pictures
MAX_FILES = 40
NOT_CODE = {
    b"%PDF": "is a PDF",
    b"PK\x03\x04": "is a zip or an Office file",
    b"<": "is a web page (HTML)",
    b"{\\rtf": "is rich text",
}


@dataclass
class Notebook:
    cells: list[Cell]
    claims: list[Claim]


def read_work(files: dict[str, File], usual_name: str, questions: Sequence[WrittenQuestion] = ()) -> Work:
    """The notebooks and scripts among one student's files, and a sentence on each file that cannot be read.

    Plots are kept only where they answer one of `questions`.
    """
    work = Work()
    album = Album()
    with_plots = any(question.plot_cells for question in questions)
    names = sorted(files, key=lambda name: _unlikeliness(name, files[name], usual_name))
    for name in names[:MAX_FILES]:
        file = files[name]
        try:
            assert file.load
            content = _read(name, file.load(), album, with_plots)
        except Unreadable as problem:
            if not file.is_aside:
                _note_unreadable(work, name, problem)
            continue
        if isinstance(content, str):
            work.scripts[name] = content
        else:
            work.notebooks[name] = content.cells
            work.claims += content.claims
            if with_plots:
                album.keep_plots(answers_in([cell.as_saved() for cell in content.cells], questions))
    work.pictures = album.pictures
    if any(_is_code(name) for name in names[MAX_FILES:]):
        work.problems.append(f"There are more than the limit of {MAX_FILES} notebooks and scripts")
    return work


def _note_unreadable(work: Work, name: str, problem: Unreadable) -> None:
    """Code is read first, so a PDF that comes after some is only an extra."""
    if not _is_code(name) and (work.notebooks or work.scripts):
        work.extras.append(f"{name} {problem}")
    else:
        work.problems.append(f"{name} {problem}")


def _read(name: str, data: bytes, album: Album, with_plots: bool) -> Notebook | str:
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data or data.isspace():
        if name.endswith("__init__.py"):
            return ""
        raise Unreadable("is empty")
    for signature, what in NOT_CODE.items():
        if start.startswith(signature):
            raise Unreadable(f"{what}, not a notebook")
    if start.lstrip(b"\xff\xfe\x00").startswith(b"{"):
        return _notebook(data, album, with_plots)
    if len(data) > MAX_CODE:
        raise Unreadable(f"is not a notebook, and too long for a script: the limit is {MAX_CODE:,} characters")
    text = decode(data).text
    defines_functions = re.search(r"^def \w+\(", text, re.MULTILINE) and "```" not in text
    if not (text and (name.lower().endswith(".py") or defines_functions)):
        raise Unreadable("is not a notebook or a Python script")
    text = tidied(text)
    check_limits([text])
    return text


def check_limits(sources: list[str]) -> None:
    """Raises Unreadable if these cells or scripts are too many or too long."""
    if len(sources) > MAX_CELLS or sum(map(len, sources)) > MAX_CODE:
        raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells or {MAX_CODE:,} characters of code")
    if sum(source.count("\n") + source.count(";") for source in sources) > MAX_LINES:
        raise Unreadable(f"has more than the limit of {MAX_LINES:,} lines of code")


def tidied(text: str) -> str:
    """As it is stored: with plain line ends, no token, and nothing that UTF-8 cannot hold."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return without_tokens(text).encode(errors="replace").decode().rstrip()


def _parsed(data: bytes) -> Any:
    with suppress(ValueError):  # several times quicker on saved pictures, but it reads plain UTF-8 only
        return from_json(data)
    return json.loads(data)


def _notebook(data: bytes, album: Album, with_plots: bool) -> Notebook:
    try:
        notebook = _parsed(data)
    except json.JSONDecodeError as error:
        raise Unreadable(f"is truncated or damaged: its JSON breaks at line {error.lineno}") from None
    except (ValueError, RecursionError):
        raise Unreadable("is truncated or damaged: it is not valid JSON") from None
    try:
        cells = _cells_of(notebook, album, with_plots)
    except (LookupError, TypeError, AttributeError):
        raise Unreadable("is JSON, but not a notebook") from None
    check_limits([cell.source for cell in cells if cell.kind == "code"])
    check_limits([cell.source for cell in cells if cell.kind == "text"])
    return Notebook(cells, claims_in(notebook))


def _cells_of(notebook: Any, album: Album, with_plots: bool) -> list[Cell]:
    """Those that are not empty. Format 3 has them in "worksheets", and calls a code cell's source its "input"."""
    raw_cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    cells = []
    for number, raw in enumerate(raw_cells, 1):
        source = "".join(raw.get("source") or raw.get("input") or "")
        is_code = raw.get("cell_type") == "code"
        if not is_code:
            source = album.take_from(source, raw.get("attachments"))
        cell_id = str(raw.get("id", ""))[:64]
        make_cell = _cached_cell if len(source) <= MAX_TEXT else _cell
        cell = make_cell(number, source, is_code, cell_id)
        if is_code and with_plots:
            cell = replace(cell, plots=album.plots_in(raw.get("outputs")))
        if cell.source:
            cells.append(cell)
    return cells


def _cell(number: int, source: str, is_code: bool, cell_id: str) -> Cell:
    place = f"cell {number}"
    if is_code:
        return Cell(place, tidied(source), "code", tidied(cell_id))
    return Cell(place, tidied(source)[:MAX_TEXT], "text", tidied(cell_id))


_cached_cell = lru_cache(maxsize=500)(_cell)  # most cells are the handout's, and so the same for everyone


def _is_code(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".py", ".zip"))


def _unlikeliness(name: str, file: File, usual_name: str) -> tuple[int | str, ...]:
    """Lowest for the file that is most likely to be the work."""
    is_script = name.endswith(".py")
    is_renamed = usual_name not in file.parts[-1]
    return not _is_code(name), file.is_aside, is_script, is_renamed, len(name), name
