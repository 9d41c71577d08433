"""Gradescope's results.json, by the course's own rule for marks."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from ex8.english import number
from ex8.judging.verdict import Verdict
from ex8.report import Report
from ex8_staff.gradescope.earlier import Attempt, flag_for_staff, read_history
from ex8_staff.marks import rule
from ex8_staff.marks.hand_ins import Credit, HandIn
from ex8_staff.model.lateness import Deadline, Timing, read_time, timing
from ex8_staff.model.records import GraderDoubt, Label, Result, ResultSummary, Submission

NO_REVIEW = (
    "A person should look at what follows. Gradescope cannot hold a mark for review, so the score has only the "
    "points that are certain. Staff see a flag if they open this submission, but they are not notified. "
    "If you believe that you have earned more, tell your instructor."
)
UNITEMISED = (
    "Your earlier score of {} counts. Gradescope no longer says which parts earned it, so these cannot be added to it. "
    "Submit all your parts in one notebook, or tell your instructor."
)


def results(
    result: Result, worth: dict[int, float], metadata: dict[str, Any], course: Deadline | None
) -> dict[str, Any]:
    """This submission's feedback, and what it earns together with the earlier ones under today's points and dates."""
    full_marks = sum(worth.values())
    history = read_history(metadata, full_marks)
    history.attempts.append(_as_attempt(result, metadata.get("created_at", "")))
    deadline = _deadline(metadata, course)
    hand_ins = [_as_hand_in(place, attempt, deadline) for place, attempt in enumerate(history.attempts)]
    together = rule.mark(hand_ins, [], dict(worth.items()), [])
    alone = rule.mark(hand_ins[-1:], [], dict(worth.items()), [])

    notes = list(result.notes)
    if not result.verdicts:
        notes += [question.text for question in result.doubts]
        notes.append("Nothing was marked. Submit your notebook.")
    notes += together.notes

    score = _certain_total(together)
    unitemised = round(history.unitemised_share * full_marks, 4)
    if unitemised > score:
        score = unitemised
        notes.append(UNITEMISED.format(number(score)))
    elif score > _certain_total(alone):
        notes.append(
            f"This submission scores {number(_certain_total(alone))}. "
            f"The best of each part counts, which makes {number(score)}."
        )
    tests = [_as_test(verdict, alone, together) for verdict in result.verdicts]
    if together.status == "review":
        notes += [NO_REVIEW, *together.doubt_sentences]
        tests.append(flag_for_staff(together.doubt_sentences))

    history.latest_share = score / full_marks
    return {
        "score": score,
        "output": "\n".join(notes),
        "output_format": "text",
        "tests": tests,
        "extra_data": history.as_extra_data(),
    }


def _certain_total(mark: rule.Mark) -> float:
    """A course leaves a part with no mark empty, which Gradescope cannot."""
    return round(sum(points or 0 for points in mark.points.values()), 4)


def _as_attempt(result: Result, time: str) -> Attempt:
    statuses = {str(verdict.part): verdict.status for verdict in result.verdicts}
    questions = [{"parts": question.parts, "text": question.text} for question in result.doubts]
    credits = {str(part): wrong.share for part, wrong in result.wrong_parts.items() if wrong.share}
    return Attempt(time, statuses, questions, credits=credits)


def _as_hand_in(place: int, attempt: Attempt, deadline: Deadline | None) -> HandIn:
    handed_in = read_time(attempt.time) if attempt.time else ""
    lateness = timing([handed_in], deadline) if attempt.share is None else Timing(attempt.share, attempt.share)
    statuses = {int(part): status for part, status in attempt.statuses.items()}
    questions = [GraderDoubt(question["parts"], question["text"]) for question in attempt.questions]
    # It has no digest, since its code is not kept: a part that is added later counts as not attempted in it.
    submission = Submission(place, Label("student", handed_in=handed_in))
    credits = {int(part): Credit(share=share) for part, share in attempt.credits.items()}
    return HandIn(submission, [ResultSummary(place, statuses, questions)], lateness, credits)


def _as_test(verdict: Verdict, alone: rule.Mark, together: rule.Mark) -> dict[str, Any]:
    return {
        "number": str(verdict.part),
        "name": verdict.title,
        "score": together.points[verdict.part] or 0,
        "max_score": verdict.worth,
        "status": "passed" if verdict.status == "passed" else "failed",
        "output": Report([replace(verdict, counted=alone.points[verdict.part])], deeper=True).text(),
        "output_format": "text",
        "visibility": "visible",
    }


def _deadline(metadata: dict[str, Any], course: Deadline | None) -> Deadline | None:
    """The due date is the student's own, or else the assignment's, or else the course's."""
    users = metadata.get("users") or []
    for holder in [*users[:1], metadata]:
        with suppress(LookupError, TypeError, ValueError):
            due = datetime.fromisoformat(read_time(holder["assignment"]["due_date"]))
            return replace(course or Deadline(0), at=due.timestamp())
    return course
