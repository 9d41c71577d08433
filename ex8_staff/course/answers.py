"""The rule for a written question: a person's mark, less the late penalty of the answer that it is for."""

from collections.abc import Iterator
from dataclasses import dataclass

from ex8.english import percent_off
from ex8_staff.course.entries import Doubt, Entry, points_given, share_of
from ex8_staff.course.records import Decision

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


def versions(entries: list[Entry], question: str) -> list[Entry]:
    """For each different answer that may count, the submission in which it counts most. The newest comes first."""
    best: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: (-entry.timing.least, *_age(entry))):
        if entry.answer(question) and entry.timing.most:
            best.setdefault(entry.answer(question), entry)
    return sorted(best.values(), key=_age, reverse=True)


def is_rewritten_late(entries: list[Entry], question: str) -> bool:
    """Whether the answers differ in what they lose for lateness, so that a marker must say which a mark is for."""
    shares = {entry.timing.least for entry in versions(entries, question)}
    return len(shares) > 1


def marked(entries: list[Entry], mark: Decision, question: str, worth: float) -> MarkedAnswer:
    """What a person's mark comes to, given all that the student has handed in before and since."""
    read = _entries_read(entries, mark, question)
    chosen = _entries_chosen(read, mark, question)
    share = max((entry.timing.least for entry in chosen), default=1)
    given = points_given(mark, worth)
    points = share_of(given, share)

    doubts = []
    chosen_texts = {entry.answer(question) for entry in chosen}
    if given and len(chosen_texts) > 1 and is_rewritten_late(read, question):
        doubts.append(Doubt(WHICH_ANSWER, f"which:{mark.id}", question))
    for entry in entries:
        if entry.could_earn(worth) <= points:
            continue
        doubts += _doubts_about_unread(entry, read, mark, question)
        if given and entry in chosen and entry.timing.most > share:
            doubts.append(entry.doubt_about_time(question))
    return MarkedAnswer(points, _note(mark, question, given, share), doubts)


def _age(entry: Entry) -> tuple[str, int]:
    return entry.submission.label.handed_in, entry.submission.id


def _entries_read(entries: list[Entry], mark: Decision, question: str) -> list[Entry]:
    """Those with an answer that the marker had before them. Handing the same words in again changes nothing."""
    texts = {entry.answer(question) for entry in entries if entry.submission.id in mark.seen}
    return [entry for entry in entries if entry.answer(question) and entry.answer(question) in texts]


def _entries_chosen(read: list[Entry], mark: Decision, question: str) -> list[Entry]:
    """Those with the answer that the marker said the mark is for, or else all."""
    for entry in read:
        if entry.submission.id == mark.value.get("answer"):
            return [other for other in read if other.answer(question) == entry.answer(question)]
    return read


def _doubts_about_unread(entry: Entry, read: list[Entry], mark: Decision, question: str) -> Iterator[Doubt]:
    number = entry.submission.id
    if not entry.results:
        yield Doubt(UNGRADED, part=question)
    elif entry.answer(question) and entry not in read:
        yield Doubt(CHANGED, f"rewritten:{mark.id}:{number}", question)
    elif entry.answer(question) and number in mark.value.get("too_late", ()):
        yield Doubt(COUNTS_NOW, f"counts:{mark.id}:{number}", question)


def _note(mark: Decision, question: str, given: float, share: float) -> str:
    note = f"Question {question} was given {given:g}"
    if share < 1:
        note += f", less {percent_off(share)} for lateness"
    if mark.reason:
        return f"{note}: {mark.reason}"
    return f"{note}."
