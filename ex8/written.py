"""Finds the answers to written questions: whatever the student added under each one's heading."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ex8.english import clipped
from ex8.parts import Written

MAX_ANSWER = 10_000  # characters
STUB = "YOUR ANSWER HERE"


@lru_cache(maxsize=1000)
def gist(line: str) -> str:
    """Without what an editor, or a change of points, may alter."""
    return re.sub(r"\{points \w+}|practice|(?<![qQ\d])\d+|[\W_]", "", line).casefold()


def answers_in(cells: Sequence[tuple[str, str]], questions: Iterable[Written]) -> dict[str, str]:
    """Each cell is an id and a source. An id is needed only if the heading is gone, since editors lose ids."""
    lines = [line for _, source in cells for line in (*source.split("\n"), "")]
    headings = {place: gist(line) for place, line in enumerate(lines) if line.startswith("#")}
    found = {}
    for question in questions:
        if starts := [place for place, heading in headings.items() if heading == question.heading]:
            ends = (place for place, heading in headings.items() if place > starts[0] and heading in question.later)
            own = lines[starts[0] : next(ends, None)]
        else:
            own = [line for label, source in cells if label == question.name for line in source.split("\n")]
        added = (line.replace(STUB, "") for line in own if not gist(line) or gist(line) not in question.given)
        if text := re.sub(r"\n{3,}", "\n\n", "\n".join(added)).strip():
            found[question.name] = clipped(text, MAX_ANSWER)
    return found
