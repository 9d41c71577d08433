"""Finds the answers to written questions: whatever the student added under each one's heading."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ex8.english import clipped
from ex8.parts import WrittenQuestion
from ex8.pictures import ADDRESS, Album

MAX_ANSWER = 10_000  # characters, without its pictures
CUT = f"[This answer is longer than the limit of {MAX_ANSWER:,} characters, and its end is cut off.]\n\n"
STUB = "YOUR ANSWER HERE"


@lru_cache(maxsize=1000)
def gist(line: str) -> str:
    """What a line of the handout is recognised by: its letters, less spacing, points and pictures' addresses."""
    line = re.sub(rf"{ADDRESS.pattern}#", "", Album().take_from(line))
    return re.sub(r"\{points \w+}|practice|(?<![qQ\d])\d+|[\W_]", "", line).casefold()


def within_limit(answer: str) -> str:
    """The answer, cut if it is too long. A cut one says so first, where the marker cannot miss it."""
    if len(answer) > MAX_ANSWER:
        answer = (CUT + answer)[:MAX_ANSWER]
    return clipped(answer, MAX_ANSWER)


def answers_in(cells: Sequence[tuple[str, str]], questions: Iterable[WrittenQuestion]) -> dict[str, str]:
    """The answers by their questions' names. Each cell is an id and a source."""
    lines = []
    for _, source in cells:
        lines += source.split("\n")
        lines.append("")
    headings = {place: gist(line) for place, line in enumerate(lines) if line.startswith("#")}

    answers = {}
    for question in questions:
        # Editors lose cells' ids, so those are used only if the heading is gone.
        section = _under_heading(question, lines, headings) or _in_cell(question.name, cells)
        added = "\n".join(_added(section, question.given))
        answer = re.sub(r"\n{3,}", "\n\n", added).strip()
        if answer:
            answers[question.name] = within_limit(answer)
    return answers


def _under_heading(question: WrittenQuestion, lines: list[str], headings: dict[int, str]) -> list[str]:
    """The lines from the question's heading up to one of the handout's later headings."""
    starts = [place for place, heading in headings.items() if heading == question.heading]
    if not starts:
        return []
    start = starts[0]
    for place, heading in headings.items():
        if place > start and heading in question.later:
            return lines[start:place]
    return lines[start:]


def _in_cell(wanted_id: str, cells: Sequence[tuple[str, str]]) -> list[str]:
    lines = []
    for cell_id, source in cells:
        if cell_id == wanted_id:
            lines += source.split("\n")
    return lines


def _added(lines: list[str], given: Sequence[str]) -> list[str]:
    """The lines that are not the handout's."""
    added = []
    still_given = list(given)
    for line in lines:
        if not gist(line) or gist(line) not in still_given:
            added.append(line.replace(STUB, ""))
        elif ADDRESS.search(line):  # editors call every pasted picture image.png, so a second one is the student's
            still_given.remove(gist(line))
    return added
