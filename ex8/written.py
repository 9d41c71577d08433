"""Finds the answers to written questions: whatever the student added under each one's heading."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ex8 import plot_answers
from ex8.english import clipped
from ex8.parts import WrittenQuestion
from ex8.pictures import ADDRESS, Album
from ex8.plot_answers import SavedCell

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


def answers_in(cells: Sequence[SavedCell], questions: Sequence[WrittenQuestion]) -> dict[str, str]:
    """The answers by their questions' names, in Markdown."""
    plotting = {question: _plotting_cells(question, cells) for question in questions if question.plot_cells}
    placed: set[SavedCell] = set().union(*plotting.values())
    unplaced = [cell for cell in cells if cell.plots and cell not in placed]
    text_cells = [cell for cell in cells if not cell.is_code]

    answers = {}
    for question in questions:
        if question.plot_cells:
            answer = _plot_answer(question, plotting[question], _words(question, text_cells), unplaced)
        else:
            answer = _words(question, cells)
        if answer:
            answers[question.name] = within_limit(answer)
    return answers


def _words(question: WrittenQuestion, cells: Sequence[SavedCell]) -> str:
    lines = []
    for cell in cells:
        lines += cell.source.split("\n")
        lines.append("")
    headings = {place: gist(line) for place, line in enumerate(lines) if line.startswith("#")}
    # Editors lose cells' ids, so those are used only if the heading is gone.
    section = _under_heading(question, lines, headings) or _in_cell(question.name, cells)
    added = "\n".join(_added(section, question.given))
    return re.sub(r"\n{3,}", "\n\n", added).strip()


def _plotting_cells(question: WrittenQuestion, cells: Sequence[SavedCell]) -> list[SavedCell]:
    """Those that answer it, of the code cells under its heading and of its own, wherever they have been moved."""
    its_cells = []
    is_under_heading = False
    for cell in cells:
        if not cell.is_code:
            for heading in re.findall("^#.*", cell.source, re.MULTILINE):
                if gist(heading) == question.heading:
                    is_under_heading = True
                elif gist(heading) in question.later:
                    is_under_heading = False
        elif is_under_heading or (cell.id and cell.id in question.plot_cells):
            its_cells.append(cell)
    return plot_answers.answering(its_cells, question)


def _plot_answer(question: WrittenQuestion, cells: list[SavedCell], words: str, unplaced: list[SavedCell]) -> str:
    """Pictures come before code, so that the limit on length cuts none. With none, those drawn elsewhere are added."""
    paragraphs = plot_answers.pictures_of(cells, question)
    if words:
        paragraphs.append(words)
    has_a_picture = ADDRESS.search(" ".join(paragraphs))
    paragraphs += plot_answers.code_of(cells)
    elsewhere = [cell for cell in unplaced if plot_answers.is_students(cell, question)]
    if elsewhere and not has_a_picture:
        paragraphs += [
            plot_answers.DRAWN_ELSEWHERE,
            *plot_answers.pictures_of(elsewhere, question),
            *plot_answers.code_of(elsewhere),
        ]
    return "\n\n".join(paragraphs)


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


def _in_cell(wanted_id: str, cells: Sequence[SavedCell]) -> list[str]:
    lines = []
    for cell in cells:
        if cell.id == wanted_id:
            lines += cell.source.split("\n")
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
