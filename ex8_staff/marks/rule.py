"""The one rule for marks. It is a pure function, and the order of the submissions means nothing to it.

A part gets its override, or else the best that any submission earns after its late penalty. Whatever could raise that
mark is a doubt, and a row is settled when a person has answered them all.
"""

from dataclasses import dataclass, field
from typing import Literal

from ex8.english import counted, named_parts, percent_off
from ex8.parts import PartId, for_code
from ex8_staff.marks import answers
from ex8_staff.marks.doubts import (
    about_blank_files,
    about_work_that_left,
    against_acceptance,
    against_override,
    could_be_more,
)
from ex8_staff.marks.hand_ins import Doubt, HandIn, points_given
from ex8_staff.marks.mistakes import notes_on_credit
from ex8_staff.model.records import Decision

RowStatus = Literal["graded", "review", "unreadable", "missing"]


@dataclass
class Mark:
    """What one student has earned."""

    points: dict[PartId, float | None]  # None is no mark, which is not a 0
    status: RowStatus = "graded"
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # those still open
    shown: dict[int, HandIn] = field(default_factory=dict)  # whose code and feedback go with each part
    overridden: list[int] = field(default_factory=list)

    @property
    def unmarked_code(self) -> list[int]:
        """The parts of the code that have no mark."""
        return [part for part, points in self.points.items() if isinstance(part, int) and points is None]

    @property
    def total(self) -> float | None:
        """None while a part of the code has no mark. Until a written question is marked, it adds nothing."""
        earned = []
        for part, points in self.points.items():
            if points is not None:
                earned.append(points)
            elif isinstance(part, int):
                return None
        return round(sum(earned), 4)

    @property
    def doubt_sentences(self) -> list[str]:
        """The doubts as sentences, each once and with the parts that it is about."""
        parts_by_text: dict[str, set[PartId]] = {}
        for doubt in self.doubts:
            parts = parts_by_text.setdefault(doubt.text, set())
            if doubt.part is not None:
                parts.add(doubt.part)
        sentences = []
        for text, parts in parts_by_text.items():
            is_about_some = 0 < len(parts) < len(self.points)
            sentences.append(f"{named_parts(parts)}: {text}" if is_about_some else text)
        return sentences


@dataclass
class _Standing:
    """The decisions about a student that have not been withdrawn."""

    overrides: dict[PartId | None, Decision] = field(default_factory=dict)
    acceptances: list[Decision] = field(default_factory=list)  # oldest first


def mark(hand_ins: list[HandIn], decisions: list[Decision], worth: dict[PartId, float], doubts: list[Doubt]) -> Mark:
    """One student's mark. Their decisions go from old to new. `doubts` are those found already, as on whose it is."""
    hand_ins = sorted(hand_ins, key=lambda hand_in: (hand_in.submission.label.handed_in, hand_in.submission.digest))
    standing = _standing(decisions)
    result = Mark(dict.fromkeys(worth), doubts=list(doubts))
    if _is_accepted_as_empty(hand_ins, standing):
        result.points = dict.fromkeys(worth, 0)

    for part, part_worth in for_code(worth).items():
        _mark_code(result, hand_ins, standing, part, part_worth)
    for question, question_worth in worth.items():
        if isinstance(question, str):
            _mark_answer(result, hand_ins, standing, question, question_worth)

    for override in standing.overrides.values():
        if override.part in worth:
            result.doubts += about_work_that_left(hand_ins, override)
    if not result.doubts and not standing.overrides:
        result.doubts += about_blank_files(hand_ins)
    result.doubts = _still_open(result.doubts, standing)
    result.notes = _notes_on_the_work(hand_ins, result, worth, standing) + result.notes
    if standing.acceptances:
        result.notes.append(f"Reviewed: {standing.acceptances[-1].reason}")
    result.status = _status(result, hand_ins)
    if result.status == "review" and not result.doubts:
        result.doubts = _doubts_about_unmarked_code(result, hand_ins)
    return result


def _standing(decisions: list[Decision]) -> _Standing:
    standing = _Standing()
    for decision in decisions:
        is_withdrawal = decision.value is None
        if decision.kind == "override" and is_withdrawal:
            standing.overrides.pop(decision.part, None)
        elif decision.kind == "override":
            standing.overrides[decision.part] = decision
        elif decision.kind == "accept" and is_withdrawal:
            standing.acceptances.clear()
        elif decision.kind == "accept":
            standing.acceptances.append(decision)
    return standing


def _is_accepted_as_empty(hand_ins: list[HandIn], standing: _Standing) -> bool:
    """Accepting a row that has no work, or none that can be read, gives 0."""
    if not standing.acceptances:
        return False
    is_as_accepted = set(standing.acceptances[-1].seen) == {hand_in.submission.id for hand_in in hand_ins}
    return is_as_accepted and all(hand_in.is_unreadable for hand_in in hand_ins)


def _mark_code(result: Mark, hand_ins: list[HandIn], standing: _Standing, part: int, worth: float) -> None:
    judged = [hand_in for hand_in in hand_ins if hand_in.status(part)]
    if len(judged) == 1:
        result.shown[part] = judged[0]
    elif judged:
        result.shown[part] = max(judged, key=lambda hand_in: _merit(hand_in, part, worth))

    override = standing.overrides.get(part)
    if override:
        points = points_given(override, worth)
        result.points[part] = points
        result.overridden.append(part)
        result.notes.append(f"Part {part} set to {points:g} by staff: {override.reason}")
        result.doubts += against_override(hand_ins, override, part, worth)
        return

    if any(hand_in.status(part) != "grader fault" for hand_in in judged):
        result.points[part] = max(hand_in.earns(part, worth) for hand_in in judged)
    result.doubts += could_be_more(hand_ins, part, worth)
    if standing.acceptances:
        result.doubts += against_acceptance(hand_ins, standing.acceptances[-1], part, worth)


def _mark_answer(result: Mark, hand_ins: list[HandIn], standing: _Standing, question: str, worth: float) -> None:
    given = standing.overrides.get(question)
    if given:
        marked = answers.marked(hand_ins, given, question, worth)
        result.points[question] = marked.points
        result.notes.append(marked.note)
        result.doubts += marked.doubts
    elif result.points[question] is None and (result.shown or result.overridden):
        result.doubts.append(Doubt(answers.UNMARKED, part=question))


def _merit(hand_in: HandIn, part: int, worth: float) -> tuple[float, ...]:
    """Highest for the submission that earned the mark, or else for the last real attempt that counts."""
    status = hand_in.status(part)
    parts_passed = list(hand_in.results[-1].statuses.values()).count("passed")
    return (
        hand_in.earns(part, worth),
        hand_in.timing.most,
        status == "passed",
        status not in ("not attempted", "grader fault"),
        parts_passed,
        hand_in.submission.stored_at,
    )


def _still_open(doubts: list[Doubt], standing: _Standing) -> list[Doubt]:
    answered = set()
    for acceptance in standing.acceptances:
        answered.update(acceptance.value)
    return [doubt for doubt in doubts if not doubt.key or doubt.key not in answered]


def _status(result: Mark, hand_ins: list[HandIn]) -> RowStatus:
    has_no_points = all(points is None for points in result.points.values())
    if has_no_points and hand_ins and all(hand_in.is_unreadable for hand_in in hand_ins):
        return "unreadable"
    if has_no_points and not hand_ins and not result.doubts:
        return "missing"
    if result.doubts or result.total is None:
        return "review"
    return "graded"


def _doubts_about_unmarked_code(result: Mark, hand_ins: list[HandIn]) -> list[Doubt]:
    """So that no row is in review without a question and a way out."""
    if all(hand_in.is_unreadable for hand_in in hand_ins):
        text = "There is no work for this. Give it points, or accept the row to give 0."
    else:
        text = "The grader gave this no mark. Grade it again, or give it points."
    return [Doubt(text, part=part) for part in result.unmarked_code]


def _notes_on_the_work(
    hand_ins: list[HandIn], result: Mark, worth: dict[PartId, float], standing: _Standing
) -> list[str]:
    if not hand_ins:
        return ["Nothing submitted."]
    shown = {id(hand_in) for hand_in in result.shown.values()}
    counting = [hand_in for hand_in in hand_ins if id(hand_in) in shown]
    notes = []
    for hand_in in counting or hand_ins:
        if hand_in.results:
            notes += hand_in.results[-1].notes
    for hand_in in counting:
        notes += notes_on_credit(hand_in, _counted_from(hand_in, result, for_code(worth)))
        if hand_in.timing.note and not hand_in.timing.is_in_doubt:
            notes += _notes_on_lateness(hand_in, result, for_code(worth))
    too_late = [hand_in for hand_in in hand_ins if not hand_in.timing.most]
    if too_late:
        notes.append(_note_on_uncounted(too_late, result, worth, standing))
    return list(dict.fromkeys(notes))


def _counted_from(hand_in: HandIn, result: Mark, worth: dict[int, float]) -> dict[int, float]:
    """What each of the parts is worth whose mark comes from this submission."""
    parts = [part for part in worth if result.shown.get(part) is hand_in and part not in result.overridden]
    return {part: worth[part] for part in parts}


def _notes_on_lateness(hand_in: HandIn, result: Mark, worth: dict[int, float]) -> list[str]:
    if hand_in.timing.least == 1:
        return [hand_in.timing.note]
    penalised = [part for part in _counted_from(hand_in, result, worth) if hand_in.earns(part, worth[part])]
    if not penalised:
        return []
    return [f"{named_parts(penalised)}: {percent_off(hand_in.timing.least)} is taken off. {hand_in.timing.note}"]


def _note_on_uncounted(too_late: list[HandIn], result: Mark, worth: dict[PartId, float], standing: _Standing) -> str:
    points = dict(result.points)
    for part, part_worth in worth.items():
        if isinstance(part, str):
            if part in standing.overrides:
                points[part] = points_given(standing.overrides[part], part_worth)
        elif part not in result.overridden:
            if_on_time = [hand_in.before_penalty(part, part_worth) for hand_in in too_late]
            points[part] = max(points[part] or 0, *if_on_time)
    total = sum(each or 0 for each in points.values())
    return f"{counted(len(too_late), 'late submission')} not counted; with late work the total would be {total:g}."
