"""The one rule for marks. It is a pure function, and the order of the submissions means nothing to it.

A part gets its override, or else the best that any submission earns after its late penalty. Whatever could raise that
mark is a doubt, and a row is settled when a person has answered them all.
"""

from dataclasses import dataclass, field
from typing import Literal

from ex8.english import counted, named_parts, percent_off
from ex8.parts import PartId, for_code
from ex8_staff.course import answers
from ex8_staff.course.doubts import about_blank_files, against_acceptance, against_override, could_be_more
from ex8_staff.course.entries import Doubt, Entry, points_given
from ex8_staff.course.records import Decision

RowStatus = Literal["graded", "review", "unreadable", "missing"]


@dataclass
class Mark:
    """What one student has earned."""

    points: dict[PartId, float | None]  # None is no mark, which is not a 0
    status: RowStatus = "graded"
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # those still open
    shown: dict[int, Entry] = field(default_factory=dict)  # whose code and feedback go with each part
    overridden: list[int] = field(default_factory=list)

    @property
    def unmarked_code(self) -> list[int]:
        """The parts of the code that have no mark."""
        return [part for part, points in self.points.items() if isinstance(part, int) and points is None]

    @property
    def total(self) -> float | None:
        """None while a part of the code has no mark. Until a written question is marked, it adds nothing."""
        if self.unmarked_code:
            return None
        return round(sum(points or 0 for points in self.points.values()), 4)

    @property
    def questions(self) -> list[str]:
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


def mark(entries: list[Entry], decisions: list[Decision], worth: dict[PartId, float], doubts: list[Doubt]) -> Mark:
    """One student's mark. Their decisions go from old to new. `doubts` are those found already, as on whose it is."""
    entries = sorted(entries, key=lambda entry: (entry.submission.label.handed_in, entry.submission.digest))
    standing = _standing(decisions)
    result = Mark(dict.fromkeys(worth), doubts=list(doubts))
    if _is_accepted_as_empty(entries, standing):
        result.points = dict.fromkeys(worth, 0)

    for part, part_worth in for_code(worth).items():
        _mark_code(result, entries, standing, part, part_worth)
    for question, question_worth in worth.items():
        if isinstance(question, str):
            _mark_answer(result, entries, standing, question, question_worth)

    if not result.doubts and not standing.overrides:
        result.doubts += about_blank_files(entries)
    result.doubts = _still_open(result.doubts, standing)
    result.notes = _notes_on_the_work(entries, result, for_code(worth)) + result.notes
    if standing.acceptances:
        result.notes.append(f"Reviewed: {standing.acceptances[-1].reason}")
    result.status = _status(result, entries)
    if result.status == "review" and not result.doubts:
        result.doubts = _doubts_about_unmarked_code(result, entries)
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


def _is_accepted_as_empty(entries: list[Entry], standing: _Standing) -> bool:
    """Accepting a row that has no work, or none that can be read, gives 0."""
    if not standing.acceptances:
        return False
    seen = standing.acceptances[-1].seen
    return all(entry.submission.id in seen and entry.is_unreadable for entry in entries)


def _mark_code(result: Mark, entries: list[Entry], standing: _Standing, part: int, worth: float) -> None:
    judged = [entry for entry in entries if entry.status(part)]
    if judged:
        result.shown[part] = max(judged, key=lambda entry: _merit(entry, part, worth))

    override = standing.overrides.get(part)
    if override:
        points = points_given(override, worth)
        result.points[part] = points
        result.overridden.append(part)
        result.notes.append(f"Part {part} set to {points:g} by the instructor: {override.reason}")
        result.doubts += against_override(entries, override, part, worth)
        return

    if any(entry.status(part) != "grader fault" for entry in judged):
        result.points[part] = max(entry.earns(part, worth) for entry in judged)
    result.doubts += could_be_more(entries, part, worth)
    if standing.acceptances:
        result.doubts += against_acceptance(entries, standing.acceptances[-1], part, worth)


def _mark_answer(result: Mark, entries: list[Entry], standing: _Standing, question: str, worth: float) -> None:
    given = standing.overrides.get(question)
    if given:
        marked = answers.marked(entries, given, question, worth)
        result.points[question] = marked.points
        result.notes.append(marked.note)
        result.doubts += marked.doubts
    elif result.points[question] is None and (result.shown or result.overridden):
        result.doubts.append(Doubt(answers.UNMARKED, part=question))


def _merit(entry: Entry, part: int, worth: float) -> tuple[float, ...]:
    """Highest for the submission that earned the mark, or else for the last real attempt that counts."""
    status = entry.status(part)
    parts_passed = list(entry.results[-1].statuses.values()).count("passed")
    return (
        entry.earns(part, worth),
        entry.timing.most,
        status == "passed",
        status not in ("not attempted", "grader fault"),
        parts_passed,
        entry.submission.stored_at,
    )


def _still_open(doubts: list[Doubt], standing: _Standing) -> list[Doubt]:
    answered = set()
    for acceptance in standing.acceptances:
        answered.update(acceptance.value)
    return [doubt for doubt in doubts if not doubt.key or doubt.key not in answered]


def _status(result: Mark, entries: list[Entry]) -> RowStatus:
    has_no_points = all(points is None for points in result.points.values())
    if has_no_points and all(entry.is_unreadable for entry in entries):
        return "unreadable" if entries else "missing"
    if result.doubts or result.total is None:
        return "review"
    return "graded"


def _doubts_about_unmarked_code(result: Mark, entries: list[Entry]) -> list[Doubt]:
    """So that no row is in review without a question and a way out."""
    if all(entry.is_unreadable for entry in entries):
        text = "There is no work for this. Give it points, or accept the row to give 0."
    else:
        text = "The grader gave this no mark. Grade it again, or give it points."
    return [Doubt(text, part=part) for part in result.unmarked_code]


def _notes_on_the_work(entries: list[Entry], result: Mark, worth: dict[int, float]) -> list[str]:
    if not entries:
        return ["Nothing submitted."]
    shown = {id(entry) for entry in result.shown.values()}
    counting = [entry for entry in entries if id(entry) in shown]
    notes = []
    for entry in counting or entries:
        if entry.results:
            notes += entry.results[-1].notes
    for entry in counting:
        if entry.timing.note and not entry.timing.is_in_doubt:
            notes += _notes_on_lateness(entry, result, worth)
    too_late = [entry for entry in entries if not entry.timing.most]
    if too_late:
        notes.append(_note_on_uncounted(too_late, result, worth))
    return list(dict.fromkeys(notes))


def _notes_on_lateness(entry: Entry, result: Mark, worth: dict[int, float]) -> list[str]:
    if entry.timing.least == 1:
        return [entry.timing.note]
    penalised = []
    for part, part_worth in worth.items():
        if result.shown.get(part) is entry and entry.earns(part, part_worth) and part not in result.overridden:
            penalised.append(part)
    if not penalised:
        return []
    return [f"{named_parts(penalised)}: {percent_off(entry.timing.least)} is taken off. {entry.timing.note}"]


def _note_on_uncounted(too_late: list[Entry], result: Mark, worth: dict[int, float]) -> str:
    points = dict(result.points)
    for part, part_worth in worth.items():
        if part not in result.overridden and any(entry.status(part) == "passed" for entry in too_late):
            points[part] = part_worth
    total = sum(each or 0 for each in points.values())
    return f"{counted(len(too_late), 'late submission')} not counted; with late work the total would be {total:g}."
