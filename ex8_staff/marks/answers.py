"""The rule for a written question: a person's mark, less the late penalty of the answer that it is for."""

from collections.abc import Iterator
from dataclasses import dataclass

from ex8.english import percent_off
from ex8.parts import PartId
from ex8_staff.marks.hand_ins import Doubt, HandIn, points_given, share_of
from ex8_staff.model.records import Decision

UNMARKED = "A person has still to mark this."
UNGRADED = "A submission is still waiting to be graded."
CHANGED = "The answer has changed since it was marked. Mark it again, or accept the row."
COUNTS_NOW = "An answer that was too late when this was marked may count now. Mark it again, or accept the row."
WHICH_ANSWER = (
    "It was rewritten late, and the mark counts as the earlier answer's. "
    "If that is right, accept the row. If not, mark it again with the penalty taken off."
)


@dataclass
class MarkedAnswer:
    points: float
    note: str
    doubts: list[Doubt]  # what could raise the points


@dataclass(frozen=True)
class RubricLine:
    text: str
    is_earned: bool


@dataclass(frozen=True)
class TickedRubric:
    """The rubric in the words that the marker had before them, whatever it says now."""

    lines: list[RubricLine]
    is_for_the_newest_answer: bool


def standing_mark(decisions: list[Decision], part: PartId) -> Decision | None:
    """The mark that a person gave last, unless it was withdrawn."""
    for decision in reversed(decisions):
        if decision.kind == "override" and decision.part == part:
            return decision if decision.value else None
    return None


def ticked_rubric(hand_ins: list[HandIn], decisions: list[Decision], question: str) -> TickedRubric | None:
    """None unless the mark that stands came from ticks."""
    mark = standing_mark(decisions, question)
    if not mark or "rubric" not in mark.value:
        return None
    lines = []
    for place, text in enumerate(mark.value["rubric"]):
        lines.append(RubricLine(text, place in mark.value["ticks"]))
    chosen = _hand_ins_chosen(_hand_ins_read(hand_ins, mark, question), mark, question)
    newest_first = versions(hand_ins, question)
    return TickedRubric(lines, not newest_first or newest_first[0] in chosen)


def versions(hand_ins: list[HandIn], question: str) -> list[HandIn]:
    """For each different answer that may count, the submission in which it counts most. The newest comes first."""
    best: dict[str, HandIn] = {}
    for hand_in in sorted(hand_ins, key=lambda hand_in: (-hand_in.timing.least, *_age(hand_in))):
        if hand_in.answer(question) and hand_in.timing.most:
            best.setdefault(hand_in.answer(question), hand_in)
    return sorted(best.values(), key=_age, reverse=True)


def is_rewritten_late(hand_ins: list[HandIn], question: str) -> bool:
    """Whether the answers differ in what they lose for lateness, so that a marker must say which a mark is for."""
    shares = {hand_in.timing.least for hand_in in versions(hand_ins, question)}
    return len(shares) > 1


def marked(hand_ins: list[HandIn], mark: Decision, question: str, worth: float) -> MarkedAnswer:
    """What a person's mark comes to, given all that the student has handed in before and since."""
    read = _hand_ins_read(hand_ins, mark, question)
    chosen = _hand_ins_chosen(read, mark, question)
    share = max((hand_in.timing.least for hand_in in chosen), default=1)
    given = points_given(mark, worth)
    points = share_of(given, share)

    doubts = []
    chosen_texts = {hand_in.answer(question) for hand_in in chosen}
    if given and len(chosen_texts) > 1 and is_rewritten_late(read, question):
        doubts.append(Doubt(WHICH_ANSWER, f"which:{mark.id}", question))
    for hand_in in hand_ins:
        if hand_in.could_earn(worth) <= points:
            continue
        doubts += _doubts_about_unread(hand_in, read, mark, question)
        if given and hand_in in chosen and hand_in.timing.most > share:
            doubts.append(hand_in.doubt_about_time(question))
    return MarkedAnswer(points, _note(mark, question, given, share), doubts)


def _age(hand_in: HandIn) -> tuple[str, int]:
    return hand_in.submission.label.handed_in, hand_in.submission.id


def _hand_ins_read(hand_ins: list[HandIn], mark: Decision, question: str) -> list[HandIn]:
    """Those with an answer that the marker had before them. Handing the same words in again changes nothing."""
    texts = {hand_in.answer(question) for hand_in in hand_ins if hand_in.submission.id in mark.seen}
    return [hand_in for hand_in in hand_ins if hand_in.answer(question) and hand_in.answer(question) in texts]


def _hand_ins_chosen(read: list[HandIn], mark: Decision, question: str) -> list[HandIn]:
    """Those with the answer that the marker said the mark is for, or else all."""
    for hand_in in read:
        if hand_in.submission.id == mark.value.get("answer"):
            return [other for other in read if other.answer(question) == hand_in.answer(question)]
    return read


def _doubts_about_unread(hand_in: HandIn, read: list[HandIn], mark: Decision, question: str) -> Iterator[Doubt]:
    number = hand_in.submission.id
    if not hand_in.results:
        yield Doubt(UNGRADED, part=question)
    elif hand_in.answer(question) and hand_in not in read:
        yield Doubt(CHANGED, f"rewritten:{mark.id}:{number}", question)
    elif hand_in.answer(question) and number in mark.value.get("too_late", ()):
        yield Doubt(COUNTS_NOW, f"counts:{mark.id}:{number}", question)


def _note(mark: Decision, question: str, given: float, share: float) -> str:
    note = f"Question {question} was given {given:g}"
    if share < 1:
        note += f", less {percent_off(share)} for lateness"
    if mark.reason:
        return f"{note}: {mark.reason}"
    return f"{note}."
