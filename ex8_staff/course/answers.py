"""The rule for a written question: a person's mark, less the late penalty of the answer that it is for."""

from collections.abc import Iterator

from ex8.english import percent_off
from ex8_staff.course.entries import Doubt, Entry, against_new_worth, share_of
from ex8_staff.course.records import Decision

UNMARKED, UNGRADED = "A person has still to mark this.", "A submission is still waiting to be graded."


def versions(entries: list[Entry], name: str) -> list[Entry]:
    """For each different answer that may count, the submission in which it counts most. The newest comes first."""
    best: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda e: (-e.timing.least, e.submission.label.handed_in, e.submission.id)):
        if entry.answer(name) and entry.timing.most:
            best.setdefault(entry.answer(name), entry)
    return sorted(best.values(), key=lambda e: (e.submission.label.handed_in, e.submission.id), reverse=True)


def is_rewritten_late(entries: list[Entry], name: str) -> bool:
    return len({entry.timing.least for entry in versions(entries, name)}) > 1


def marked(entries: list[Entry], mark: Decision, name: str, worth: float) -> tuple[float, str, list[Doubt]]:
    """The points, a note on them, and what could raise them."""
    texts = {entry.answer(name) for entry in entries if entry.submission.id in mark.seen}
    seen = [entry for entry in entries if entry.answer(name) and entry.answer(name) in texts]
    chosen = {entry.answer(name) for entry in seen if entry.submission.id == mark.value.get("answer")} or texts
    share = max((entry.timing.least for entry in seen if entry.answer(name) in chosen), default=1)
    given, points = mark.value["points"], share_of(mark.value["points"], share)
    late = f", less {percent_off(share)} for lateness" * (share < 1)
    note = f"Question {name} was given {given:g}{late}{f': {mark.reason}' if mark.reason else '.'}"

    def doubts() -> Iterator[Doubt]:
        yield from against_new_worth(mark, name, worth)
        if given and len(chosen) > 1 and is_rewritten_late(seen, name):
            text = (
                "It was rewritten late, and the mark counts as the earlier answer's. "
                "If that is right, accept the row. If not, mark it again with the penalty taken off."
            )
            yield Doubt(text, f"which:{mark.id}", name)
        for entry in (entry for entry in entries if share_of(worth, entry.timing.most) > points):
            if not entry.results:
                yield Doubt(UNGRADED, part=name)
            elif entry.answer(name) and entry not in seen:
                text = "The answer has changed since it was marked. Mark it again, or accept the row."
                yield Doubt(text, f"rewritten:{mark.id}:{entry.submission.id}", name)
            elif entry.answer(name) in chosen and entry in seen and given and entry.timing.most > share:
                yield entry.untimed(name)

    return points, note, list(doubts())
