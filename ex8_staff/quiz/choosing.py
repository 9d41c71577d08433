"""Chooses the three questions for one student's paper."""

import random
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from ex8_staff.quiz.probes import Probe
from ex8_staff.quiz.questions import Section

KINDS = ("shape", "value", "removal")  # in the order in which they are asked
QUESTIONS_ON_A_PAPER = 3
FUNCTIONS_ON_A_PAPER = 2
LINES_ON_A_PAGE = 32


@dataclass(frozen=True)
class _Question:
    section: Section
    probe: Probe


class _Faults(NamedTuple):
    """How far a set of questions is from the ideal paper. Sets are compared by these, in this order."""

    repeated_kinds: int
    lines_over_a_page: int
    repeated_lines: int
    functions_too_many_or_few: int
    tie_break: float


def choose_questions(sections: list[Section], student: str) -> list[Section]:
    """One question of each kind, on different lines of two functions, that fit on a page: as far as the code allows."""
    questions = []
    for section in sections:
        questions += [_Question(section, probe) for probe in section.probes]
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


def _faults(paper: tuple[_Question, ...], chance: random.Random) -> _Faults:
    kinds = set()
    lines_asked_about = set()
    length_by_function = {}
    for question in paper:
        function = question.section.name
        kinds.add(question.probe.kind)
        lines_asked_about.add((function, question.probe.line))
        length_by_function[function] = len(question.section.listing)
    return _Faults(
        repeated_kinds=len(paper) - len(kinds),
        lines_over_a_page=max(sum(length_by_function.values()) - LINES_ON_A_PAGE, 0),
        repeated_lines=len(paper) - len(lines_asked_about),
        functions_too_many_or_few=abs(len(length_by_function) - FUNCTIONS_ON_A_PAPER),
        tie_break=chance.random(),
    )
