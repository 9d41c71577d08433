"""The one rule for marks. It is a pure function, and the order of the submissions means nothing to it.

A part gets its override, or else the best that any submission earns after its late penalty. Whatever could raise that
mark is a question, and a row is settled when a person has answered them all.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ex8.english import counted, named_parts, percent_off
from ex8.parts import PartId, for_code
from ex8_staff.course import answers
from ex8_staff.course.entries import Doubt, Entry, against_new_worth, share_of
from ex8_staff.course.records import Decision


@dataclass
class Mark:
    points: dict[PartId, float | None]
    status: Literal["graded", "review", "unreadable", "missing"] = "graded"
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # those still open
    shown: dict[int, Entry] = field(default_factory=dict)  # whose code and feedback go with each part
    overridden: list[int] = field(default_factory=list)

    @property
    def total(self) -> float | None:
        """Until a written question is marked, it adds nothing."""
        is_lacking = any(points is None and isinstance(part, int) for part, points in self.points.items())
        return None if is_lacking else round(sum(points or 0 for points in self.points.values()), 4)

    @property
    def questions(self) -> list[str]:
        parts: dict[str, set[PartId]] = {}
        for doubt in self.doubts:
            parts.setdefault(doubt.text, set()).update([] if doubt.part is None else [doubt.part])
        return [
            f"{named_parts(own)}: {text}" if 0 < len(own) < len(self.points) else text for text, own in parts.items()
        ]


def mark(entries: list[Entry], decisions: list[Decision], worth: dict[PartId, float], doubts: list[Doubt]) -> Mark:
    """Decisions go from old to new. `doubts` are those about whose work it is."""
    entries = sorted(entries, key=lambda entry: (entry.submission.label.handed_in, entry.submission.digest))
    overrides = {d.part: d for d in decisions if d.kind == "override"}
    acceptances: list[Decision] = []
    for decision in (decision for decision in decisions if decision.kind == "accept"):
        acceptances = [] if decision.value is None else [*acceptances, decision]
    result = Mark(dict.fromkeys(worth), doubts=list(doubts))
    is_accepted_as_empty = acceptances and all(
        entry.submission.id in acceptances[-1].seen and not entry.results[-1].statuses for entry in entries
    )
    for part, full in for_code(worth).items():
        if judged := [entry for entry in entries if entry.status(part)]:
            result.shown[part] = max(judged, key=lambda entry: _merit(entry, part, full))  # noqa: B023
        if (override := overrides.get(part)) and override.value is not None:
            result.points[part] = override.value["points"]
            result.overridden.append(part)
            result.notes.append(f"Part {part} set to {override.value['points']:g} by the instructor: {override.reason}")
            result.doubts += _against_override(entries, override, part, full)
            continue
        if any(entry.status(part) != "grader fault" for entry in judged):
            result.points[part] = max(entry.earns(part, full) for entry in judged)
        elif is_accepted_as_empty:
            result.points[part] = 0
        result.doubts += _could_be_more(entries, part, full)
        result.doubts += _against_acceptance(entries, acceptances[-1], part, full) if acceptances else []
    for name, full in ((name, full) for name, full in worth.items() if isinstance(name, str)):
        if (override := overrides.get(name)) and override.value is not None:
            result.points[name], note, more = answers.marked(entries, override, name, full)
            result.notes, result.doubts = [*result.notes, note], result.doubts + more
        elif is_accepted_as_empty:
            result.points[name] = 0
        elif result.shown or result.overridden:
            result.doubts.append(Doubt(answers.UNMARKED, part=name))

    answered = {key for acceptance in acceptances for key in acceptance.value}
    result.doubts = [doubt for doubt in result.doubts if not doubt.key or doubt.key not in answered]
    result.notes[:0] = _notes(entries, result, for_code(worth))
    result.notes += [f"Reviewed: {acceptance.reason}" for acceptance in acceptances[-1:]]
    if set(result.points.values()) == {None} and all(e.results and not e.results[-1].statuses for e in entries):
        result.status = "unreadable" if entries else "missing"
    elif result.doubts or result.total is None:
        result.status = "review"
    return result


def _merit(entry: Entry, part: int, worth: float) -> tuple[float, ...]:
    """What earned the mark, or else the last real attempt that counts."""
    status, passed = entry.status(part), list(entry.results[-1].statuses.values()).count("passed")
    attempted = status not in ("not attempted", "grader fault")
    return (
        entry.earns(part, worth),
        entry.timing.most,
        status == "passed",
        attempted,
        passed,
        entry.submission.stored_at,
    )


def _hopes(entry: Entry, part: int) -> Iterator[Doubt]:
    """Each reason why the part may be worth more in this submission than it surely is."""
    own = f"{entry.submission.id}:{part}"
    if not entry.results or (entry.results[-1].statuses and not entry.status(part)):
        yield Doubt(answers.UNGRADED, part=part)
        return
    passed = entry.status(part) == "passed"
    for question in entry.results[-1].questions:
        if part in question.parts:
            yield Doubt(question.text, f"result:{own}", part)
    if not passed and any(result.statuses.get(part) == "passed" for result in entry.results):
        yield Doubt(
            "It passed before, but not when it was graded again. Should the lower mark stand?", f"lowered:{own}", part
        )
    if passed and entry.timing.least < entry.timing.most:
        yield entry.untimed(part)


def _could_be_more(entries: list[Entry], part: int, worth: float) -> list[Doubt]:
    def is_sure(entry: Entry) -> bool:
        return bool(entry.results) and not any(part in question.parts for question in entry.results[-1].questions)

    sure = max((entry.earns(part, worth) for entry in entries if is_sure(entry)), default=-1)
    hopeful = (entry for entry in entries if sure < 0 or share_of(worth, entry.timing.most) > sure)
    return [doubt for entry in hopeful for doubt in _hopes(entry, part) if entry.timing.most or not entry.results]


def _against_override(entries: list[Entry], override: Decision, part: int, worth: float) -> Iterator[Doubt]:
    points = override.value["points"]
    yield from against_new_worth(override, part, worth)
    for entry in entries:
        if entry.submission.id not in override.seen and share_of(worth, entry.timing.most) > points:
            yield from _hopes(entry, part)
            if entry.earns(part, worth) > points:
                text = (
                    f"Work that came after the override earns more. Take it with {part}=auto, or accept the override."
                )
                yield Doubt(text, f"override:{override.id}:{entry.submission.id}", part)


def _against_acceptance(entries: list[Entry], acceptance: Decision, part: int, worth: float) -> Iterator[Doubt]:
    accepted = max((entry.earns(part, worth) for entry in entries if entry.submission.id in acceptance.seen), default=0)
    if any(entry.earns(part, worth) > accepted for entry in entries):
        yield Doubt(
            "Work that came after the row was accepted earns more. To count it, accept the row again.",
            f"after:{acceptance.id}",
            part,
        )


def _notes(entries: list[Entry], result: Mark, worth: dict[int, float]) -> list[str]:
    counting = [entry for entry in entries if any(entry is shown for shown in result.shown.values())]
    notes = [note for entry in counting or entries if entry.results for note in entry.results[-1].notes]
    for entry in (entry for entry in counting if entry.timing.least == entry.timing.most and entry.timing.note):
        parts = [
            p for p in worth if result.shown.get(p) is entry and entry.earns(p, worth[p]) and p not in result.overridden
        ]
        if entry.timing.least == 1:
            notes.append(entry.timing.note)
        elif parts:
            notes.append(f"{named_parts(parts)}: {percent_off(entry.timing.least)} is taken off. {entry.timing.note}")
    if late := [entry for entry in entries if not entry.timing.most]:
        gains = [p for p in worth if p not in result.overridden and any(entry.status(p) == "passed" for entry in late)]
        total = sum(worth[part] if part in gains else points or 0 for part, points in result.points.items())
        notes.append(
            f"{counted(len(late), 'late submission')} not counted; with late work the total would be {total:g}."
        )
    return list(dict.fromkeys(notes if entries else ["Nothing submitted."]))
