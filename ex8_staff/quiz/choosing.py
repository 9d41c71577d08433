"""Chooses the three questions for one student's paper."""

import math
import random
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from ex8_staff.quiz.probes import Probe
from ex8_staff.quiz.questions import Section

KINDS = ("shape", "value", "removal")  # in the order in which they are asked
QUESTIONS_ON_A_PAPER = 3
FUNCTIONS_ON_A_PAPER = 2

# Room is counted in lines of code, as the `.paper` styles print them. Letter is the shorter sheet, and A4 the narrower.
LINES_ON_A_PAGE = 57  # below the heading
CODE_IN_A_LINE = 90  # characters
TEXT_IN_A_LINE = 95
LINE_OF_TEXT = 1.3
AROUND_A_LISTING = 2
AROUND_A_CALL = 3  # its sentence, and the arguments' names
ROOM_TO_ANSWER = 4


@dataclass(frozen=True)
class _Question:
    section: Section
    probe: Probe
    lines: float  # that it takes up itself
    listing_lines: float  # these two it shares with other questions on the function
    call_lines: float


class _Faults(NamedTuple):
    """How far a set of questions is from the ideal paper. Sets are compared by these, in this order."""

    lines_over_a_page: float
    repeated_kinds: int
    repeated_lines: int
    functions_too_many_or_few: int
    tie_break: float


def choose_questions(sections: list[Section], student: str) -> list[Section]:
    """Questions that fit on a page, one of each kind, on different lines of two functions, if the code allows."""
    questions = []
    for section in sections:
        questions += [_measured(section, probe) for probe in section.probes]
    if len(questions) < QUESTIONS_ON_A_PAPER:
        return []

    chance = random.Random(student)
    possible_papers = combinations(questions, QUESTIONS_ON_A_PAPER)
    best = min(possible_papers, key=lambda paper: _faults(paper, chance))
    in_order = sorted(best, key=lambda question: KINDS.index(question.probe.kind))

    chosen = []
    for section in sections:
        probes = [question.probe for question in in_order if question.section is section]
        if probes:
            chosen.append(replace(section, probes=probes))
    return chosen


def _measured(section: Section, probe: Probe) -> _Question:
    listing_lines = AROUND_A_LISTING + sum(math.ceil(len(line) / CODE_IN_A_LINE) for line in section.listing)
    if probe.kind == "shape":
        text = f"In a call of {section.name}, {section.shapes}. {probe.question}"
        call_lines = 0
    else:
        text = probe.question
        call_lines = _call_lines(section)
    lines = ROOM_TO_ANSWER + LINE_OF_TEXT * math.ceil(len(text) / TEXT_IN_A_LINE)
    return _Question(section, probe, lines, listing_lines, call_lines)


def _call_lines(section: Section) -> int:
    """Its arguments stand side by side, in as many bands as they need."""
    width = 0
    height = 0
    for grid in section.tiny:
        widest_row = max(sum(len(entry) + 2 for entry in row) for row in grid.rows)
        width += max(len(grid.name), widest_row) + 4
        height = max(height, len(grid.rows))
    return math.ceil(width / CODE_IN_A_LINE) * (AROUND_A_CALL + height)


def _faults(paper: tuple[_Question, ...], chance: random.Random) -> _Faults:
    kinds = set()
    lines_asked_about = set()
    listing_lines = {}  # by function
    call_lines = {}
    for question in paper:
        function = question.section.name
        kinds.add(question.probe.kind)
        lines_asked_about.add((function, question.probe.line))
        listing_lines[function] = question.listing_lines
        if question.call_lines:
            call_lines[function] = question.call_lines
    lines = sum(question.lines for question in paper) + sum(listing_lines.values()) + sum(call_lines.values())
    return _Faults(
        lines_over_a_page=max(lines - LINES_ON_A_PAGE, 0),
        repeated_kinds=len(paper) - len(kinds),
        repeated_lines=len(paper) - len(lines_asked_about),
        functions_too_many_or_few=abs(len(listing_lines) - FUNCTIONS_ON_A_PAPER),
        tie_break=chance.random(),
    )
