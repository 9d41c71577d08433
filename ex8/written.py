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
    """Without what an editor, a change of points, or setting its pictures apart, may alter."""
    line = re.sub(rf"{ADDRESS.pattern}#", "", Album().take_from(line))
    return re.sub(r"\{points \w+}|practice|(?<![qQ\d])\d+|[\W_]", "", line).casefold()


def within_limit(answer: str) -> str:
    """If it must be cut, it says so first, where the marker cannot miss it."""
    if len(answer) > MAX_ANSWER:
        answer = (CUT + answer)[:MAX_ANSWER]
    return clipped(answer, MAX_ANSWER)


def answers_in(cells: Sequence[tuple[str, str]], questions: Iterable[WrittenQuestion]) -> dict[str, str]:
    """Each cell is an id and a source. An id is needed only if the heading is gone, since editors lose ids."""
    lines = [line for _, source in cells for line in (*source.split("\n"), "")]
    headings = {place: gist(line) for place, line in enumerate(lines) if line.startswith("#")}
    found = {}
    for question in questions:
        if starts := [place for place, heading in headings.items() if heading == question.heading]:
            ends = (place for place, heading in headings.items() if place > starts[0] and heading in question.later)
            added = _added(lines[starts[0] : next(ends, None)], question.given)
        else:
            in_its_cell = [line for label, source in cells if label == question.name for line in source.split("\n")]
            added = _added(in_its_cell, question.given)
        if text := re.sub(r"\n{3,}", "\n\n", "\n".join(added)).strip():
            found[question.name] = within_limit(text)
    return found


def _added(lines: list[str], given: Sequence[str]) -> list[str]:
    """The lines that are not the handout's."""
    added, still_given = [], list(given)
    for line in lines:
        if not gist(line) or gist(line) not in still_given:
            added.append(line.replace(STUB, ""))
        elif ADDRESS.search(line):  # editors call every pasted picture image.png, so a second one is the student's
            still_given.remove(gist(line))
    return added
