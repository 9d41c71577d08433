"""Why a part of the code may deserve more points than it surely has. Each reason is a doubt for staff."""

from collections.abc import Iterator

from ex8_staff.marks.answers import UNGRADED
from ex8_staff.marks.hand_ins import Doubt, HandIn, points_given
from ex8_staff.model.records import Decision

LOWERED = "It passed before, but not when it was graded again. Should the lower mark stand?"
CREDIT_LAPSED = (
    "Its mistake had points, but was not recognised when it was graded again, as after a change of the cases. "
    "Give it points again under Mistakes, or accept the lower mark."
)
BLANK = "No part is attempted, so this may be the untouched handout. Ask for the right file, or accept the 0."
WORK_LEFT = "Work that was here when this was marked is no longer theirs. Mark it again, or accept the row."
BETTER_SINCE_OVERRIDDEN = (
    "Work that came after the override earns more. To count it, set the part's points to auto. Or accept the override."
)
BETTER_SINCE_ACCEPTED = "Work that came after the row was accepted earns more. To count it, accept the row again."
READABLE_WORK_IS_LATE = (
    "That file was on time, and the work that can be read is late. Should the late penalty stand? "
    "If so, accept the row. If not, give the student an extension first, or give the points."
)
OTHER_WORK_IS_READABLE = (
    "Their other work could be read, and was marked. Does that file deserve more? "
    "If so, give the points. If not, accept the row."
)


def could_be_more(hand_ins: list[HandIn], part: int, worth: float) -> list[Doubt]:
    """The doubts of those submissions that could beat the best one that has none."""
    certain = [
        hand_in.earns(part, worth) for hand_in in hand_ins if hand_in.results and not _grader_doubts(hand_in, part)
    ]
    best_certain = max(certain, default=-1)
    doubts: list[Doubt] = []
    for hand_in in hand_ins:
        is_too_late = hand_in.results and not hand_in.timing.most
        if hand_in.could_earn(worth) > best_certain and not is_too_late:
            doubts += _doubts_of(hand_in, hand_ins, part)
            doubts += _doubts_about_credit(hand_in, part, worth, best_certain)
    return doubts


def against_override(hand_ins: list[HandIn], override: Decision, part: int, worth: float) -> Iterator[Doubt]:
    """An override was given without sight of the work that came after it."""
    points = points_given(override, worth)
    for hand_in in hand_ins:
        if hand_in.submission.id in override.seen or hand_in.could_earn(worth) <= points:
            continue
        yield from _doubts_of(hand_in, hand_ins, part)
        yield from _doubts_about_credit(hand_in, part, worth, points)
        if hand_in.earns(part, worth) > points:
            yield Doubt(BETTER_SINCE_OVERRIDDEN, f"override:{override.id}:{hand_in.submission.id}", part)


def about_work_that_left(hand_ins: list[HandIn], override: Decision) -> Iterator[Doubt]:
    """A person's mark may have been for work that has since been moved, set aside or undone."""
    gone = set(override.seen) - {hand_in.submission.id for hand_in in hand_ins}
    if gone:
        yield Doubt(WORK_LEFT, f"left:{override.id}:{sorted(gone)}", override.part)


def against_acceptance(hand_ins: list[HandIn], acceptance: Decision, part: int, worth: float) -> Iterator[Doubt]:
    """Staff accepted a mark, and should see it before it rises."""
    seen = [hand_in for hand_in in hand_ins if hand_in.submission.id in acceptance.seen]
    accepted = max((hand_in.earns(part, worth) for hand_in in seen), default=0)
    if any(hand_in.earns(part, worth) > accepted for hand_in in hand_ins):
        yield Doubt(BETTER_SINCE_ACCEPTED, f"after:{acceptance.id}", part)


def about_blank_files(hand_ins: list[HandIn]) -> Iterator[Doubt]:
    """Someone whose only file is the untouched handout has probably picked the wrong one."""
    came_as_files = any(hand_in.submission.label.route != "endpoint" for hand_in in hand_ins)
    if came_as_files and all(hand_in.is_blank for hand_in in hand_ins):
        yield Doubt(BLANK, "blank")


def _doubts_of(hand_in: HandIn, all_theirs: list[HandIn], part: int) -> Iterator[Doubt]:
    """Each reason why the part may be worth more in this submission than it surely is."""
    if not hand_in.status(part) and not hand_in.is_unreadable:
        yield Doubt(UNGRADED, part=part)
        return
    place = f"{hand_in.submission.id}:{part}"
    texts = _grader_doubts(hand_in, part)
    if texts and hand_in.is_unreadable:
        texts[-1] += _question_on_unreadable(hand_in, all_theirs)
    for text in texts:
        yield Doubt(text, f"result:{place}", part)
    if hand_in.status(part) == "passed":
        if hand_in.timing.is_in_doubt:
            yield hand_in.doubt_about_time(part)
    elif any(result.statuses.get(part) == "passed" for result in hand_in.results):
        yield Doubt(LOWERED, f"lowered:{place}", part)


def _question_on_unreadable(unreadable: HandIn, all_theirs: list[HandIn]) -> str:
    """What staff must decide, to follow the reason why it cannot be read. Nothing, if no work of theirs can be."""
    readable = [hand_in for hand_in in all_theirs if hand_in.results and not hand_in.is_unreadable]
    if not readable:
        return ""
    if unreadable.timing.least == 1 and all(hand_in.timing.most < 1 for hand_in in readable):
        return f" {READABLE_WORK_IS_LATE}"
    return f" {OTHER_WORK_IS_READABLE}"


def _doubts_about_credit(hand_in: HandIn, part: int, worth: float, to_beat: float) -> Iterator[Doubt]:
    """Each reason why the points for a mistake may come to more than `to_beat`."""
    if hand_in.status(part) == "passed":
        return
    to_beat = max(to_beat, 0)
    credit = hand_in.credits.get(part)
    if credit and hand_in.timing.is_in_doubt and hand_in.could_earn(credit.points(worth)) > to_beat:
        yield hand_in.doubt_about_time(part)
    before = hand_in.credits_before.get(part)
    if before and hand_in.could_earn(before.points(worth)) > to_beat:
        yield Doubt(CREDIT_LAPSED, f"lapsed:{hand_in.submission.id}:{part}", part)


def _grader_doubts(hand_in: HandIn, part: int) -> list[str]:
    return [doubt.text for doubt in hand_in.results[-1].doubts if part in doubt.parts]
