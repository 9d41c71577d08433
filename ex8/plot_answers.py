"""Finds the answer to a question that asks for a plot: the pictures that its code cells show, and their code."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ex8.parts import WrittenQuestion

CODE_STUB = "# YOUR CODE HERE"
MAX_PLOTS = 30  # shown from one group of cells

# What a marker is told, each as a paragraph of the answer.
NO_PICTURE = "[No picture was saved with the code below. It was not run, or drew nothing, or its output was cleared.]"
FROM_A_GIVEN_CELL = "[A cell of the handout drew what follows. It comes after the student's code, and may not use it.]"
DRAWN_ELSEWHERE = "[No picture is under the heading of this question. What follows was drawn elsewhere.]"
TOO_MANY = f"[Only the first {MAX_PLOTS} pictures are shown.]"
NOTICES = (NO_PICTURE, FROM_A_GIVEN_CELL, DRAWN_ELSEWHERE, TOO_MANY)


@dataclass(frozen=True)
class SavedCell:
    """A cell as the notebook's file has it."""

    id: str
    source: str
    is_code: bool = False
    plots: tuple[str, ...] = ()  # the ids of the pictures among its outputs


def code_gist(source: str) -> str:
    """What a code cell of the handout is recognised by. Spacing apart, any change makes it the student's."""
    code = "".join(source.replace(CODE_STUB, "").split())
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()[:12]


def is_students(cell: SavedCell, question: WrittenQuestion) -> bool:
    """Whether they added or changed this code cell."""
    return bool(cell.source.strip()) and code_gist(cell.source) not in question.given_code


def answering(cells: Sequence[SavedCell], question: WrittenQuestion) -> list[SavedCell]:
    """The student's code cells, and the handout's that draw after one of those, since they may call what it defines."""
    found: list[SavedCell] = []
    for cell in cells:
        if is_students(cell, question) or (found and cell.plots):
            found.append(cell)
    return found


def pictures_of(cells: Sequence[SavedCell], question: WrittenQuestion) -> list[str]:
    """Paragraphs of Markdown. The student's own pictures come first."""
    theirs: list[str] = []
    given: list[str] = []
    for cell in cells:
        if is_students(cell, question):
            theirs += cell.plots
        else:
            given += cell.plots
    paragraphs = _shown(theirs)
    if cells and not theirs and not given:
        paragraphs.append(NO_PICTURE)
    if given:
        paragraphs += [FROM_A_GIVEN_CELL, *_shown(given)]
    return paragraphs


def code_of(cells: Sequence[SavedCell]) -> list[str]:
    """A block of Markdown for each cell."""
    blocks = []
    for cell in cells:
        longest_run = max(map(len, re.findall("`+", cell.source)), default=0)
        fence = "`" * max(3, longest_run + 1)  # so that nothing in the code can end the block
        blocks.append(f"{fence}\n{cell.source.rstrip()}\n{fence}")
    return blocks


def _shown(plots: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(plots))
    paragraphs = [f"![A plot](picture:{name})" for name in distinct[:MAX_PLOTS]]
    if len(distinct) > MAX_PLOTS:
        paragraphs.append(TOO_MANY)
    return paragraphs
