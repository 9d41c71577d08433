"""The hand-in time that goes with a mark, so that lateness is charged exactly once.

Canvas applies its own late policy to any score, by the time that came with it. It takes a time only with a new attempt.
"""

from dataclasses import dataclass

from ex8_staff.gradebook.policy import Policy
from ex8_staff.marks.answers import versions
from ex8_staff.marks.rows import Row


@dataclass(frozen=True)
class TimeToSend:
    at: float = 0  # 0 leaves the LMS the time that it has, and is no new attempt
    is_needed: bool = False  # with the time that it has, the LMS would charge wrongly


def time_to_send(row: Row, policy: Policy, sent_before: float) -> TimeToSend:
    """Where ex8 charges for lateness, the LMS is told no time after its own due date."""
    due = row.student.lms_due or policy.lms_due
    moment = handed_in_at(row, policy) or sent_before
    if policy.deadline and policy.deadline.charges:
        due = due or policy.deadline.at
        moment = min(moment, due - due % 60)  # a date of 23:59 may end at the start of that minute
    if moment == sent_before:
        return TimeToSend()
    if not (sent_before and due):
        return TimeToSend(moment)
    if max(moment, sent_before) <= due:
        return TimeToSend()
    return TimeToSend(moment, is_needed=True)


def handed_in_at(row: Row, policy: Policy) -> float:
    """When all that earns the mark had first come in, or 0 if that is not known. Sending it again is not later."""
    moments = []
    for part, points in row.mark.points.items():
        if not points or part in row.mark.overridden:
            continue
        if isinstance(part, str):
            earners = versions(row.hand_ins, part)[:1]
        else:
            earners = [hand_in for hand_in in row.hand_ins if hand_in.earns(part, policy.points[part]) == points]
        if earners:
            moments.append(min(hand_in.timing.at or 0 for hand_in in earners))
    if moments:
        return max(moments)
    return min((hand_in.timing.at or 0 for hand_in in row.hand_ins), default=0)
