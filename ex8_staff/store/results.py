"""Stores the results of grading, and says which submissions still lack one."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import msgspec
import sqlalchemy as sql

from ex8.judging.verdict import Status, Verdict
from ex8_staff.model.records import GraderDoubt, Result, ResultSummary, Submission, WrongPart
from ex8_staff.store.assignments import Assignment
from ex8_staff.store.course import Course
from ex8_staff.store.submissions import IN_ASSIGNMENT, NOT_UNDONE, submission_from
from ex8_staff.store.tables import results, submissions

IDS_AT_ONCE = 500
MAX_SHARED = 5000  # most results are alike in most columns, so each text is parsed once and its value is shared

_IDS: Any = sql.bindparam("ids", expanding=True)
_OF_ASSIGNMENT = results.c.assignment == sql.bindparam("assignment")
_AS_TEXT = [sql.cast(results.c[name], sql.Text) for name in ("statuses", "doubts", "notes", "answers", "wrong_parts")]
_SUMMARIES = sql.select(results.c.id, results.c.submission, *_AS_TEXT).order_by(results.c.id)
_SUMMARIES_AFTER = _SUMMARIES.where(_OF_ASSIGNMENT, results.c.id > sql.bindparam("after"))
_SUMMARIES_OF = _SUMMARIES.where(results.c.submission.in_(_IDS))
_VERDICTS = sql.select(results.c.id, sql.cast(results.c.verdicts, sql.Text)).where(results.c.id.in_(_IDS))
_GRADED_AMONG = sql.select(results.c.submission).where(results.c.submission.in_(_IDS))
_COUNT = sql.select(sql.func.count()).where(_OF_ASSIGNMENT)
_ITS_RESULTS = results.c.submission == submissions.c.id
_CAN_BE_GRADED = submissions.select().where(submissions.c.digest != "", NOT_UNDONE).order_by(submissions.c.id)
_UNGRADED = _CAN_BE_GRADED.where(submissions.c.id > sql.bindparam("after"), ~sql.exists().where(_ITS_RESULTS))
_NEWEST_GRADER = sql.select(results.c.grader).where(_ITS_RESULTS).order_by(results.c.id.desc()).limit(1)
_BY_ANOTHER_GRADER = _CAN_BE_GRADED.where(
    IN_ASSIGNMENT, sql.func.coalesce(_NEWEST_GRADER.scalar_subquery(), "") != sql.bindparam("grader")
)
_BY_THIS_GRADER = _CAN_BE_GRADED.where(IN_ASSIGNMENT, _NEWEST_GRADER.scalar_subquery() == sql.bindparam("grader"))
_ADD = results.insert()


@dataclass(frozen=True)
class Graded:
    """A submission and what grading it gave."""

    submission: Submission
    result: Result


def add_results(course: Course, graded: list[Graded], grader: str) -> None:
    """`grader` is the fingerprint of all that the results depend on, beside the work."""
    if not graded:
        return
    rows = [_columns(each, grader) for each in graded]
    with course.writing() as connection:
        connection.execute(_ADD, rows)


def read_results(assignment: Assignment, after: int = 0) -> dict[int, list[ResultSummary]]:
    """All of the assignment's from the one after that id: by submission, oldest first."""
    return _by_submission(assignment.course.each(_SUMMARIES_AFTER, assignment=assignment.name, after=after))


def read_results_of(course: Course, submission_ids: list[int]) -> dict[int, list[ResultSummary]]:
    """By submission, oldest first."""
    return _by_submission(course.read(_SUMMARIES_OF, ids=submission_ids))


def graded_among(course: Course, submission_ids: list[int]) -> set[int]:
    """Those of them that have a result."""
    return {submission for (submission,) in course.read(_GRADED_AMONG, ids=submission_ids)}


def read_verdicts(course: Course, result_ids: Iterable[int]) -> dict[int, list[Verdict]]:
    """The feedback of these results, by result."""
    ids = sorted(set(result_ids))
    verdicts = {}
    for start in range(0, len(ids), IDS_AT_ONCE):
        for result_id, text in course.read(_VERDICTS, ids=ids[start : start + IDS_AT_ONCE]):
            verdicts[result_id] = msgspec.json.decode(text, type=list[Verdict], strict=False)
    return verdicts


def read_ungraded(course: Course, after: int = 0) -> list[Submission]:
    """The submissions of any assignment that have no result yet, from the one after that id."""
    return [submission_from(row) for row in course.read(_UNGRADED, after=after)]


def read_due(assignment: Assignment, grader: str) -> list[Submission]:
    """Its submissions that have no result, or whose newest result is another grader's."""
    rows = assignment.course.read(_BY_ANOTHER_GRADER, assignment=assignment.name, grader=grader)
    return [submission_from(row) for row in rows]


def read_graded_by(assignment: Assignment, grader: str, submission: int | None = None) -> list[Submission]:
    """Its submissions whose newest result is that grader's: all of them, or just the one with that id."""
    query = _BY_THIS_GRADER
    if submission is not None:
        query = query.where(submissions.c.id == submission)
    return [submission_from(row) for row in assignment.course.read(query, assignment=assignment.name, grader=grader)]


def count_results(assignment: Assignment) -> int:
    """How many it has, replaced ones included."""
    [(count,)] = assignment.course.read(_COUNT, assignment=assignment.name)
    return count


def newest_result(course: Course) -> int:
    """Its id, or 0 if there is none."""
    [(newest,)] = course.read(sql.select(sql.func.max(results.c.id)))
    return newest or 0


def _columns(graded: Graded, grader: str) -> dict[str, Any]:
    result = graded.result
    doubts = []
    for doubt in result.doubts:
        doubts.append({"parts": [str(part) for part in doubt.parts], "text": doubt.text})
    return {
        "submission": graded.submission.id,
        "assignment": graded.submission.assignment,
        "graded_at": time.time(),
        "grader": "" if result.retry else grader,
        "statuses": {str(verdict.part): verdict.status for verdict in result.verdicts},
        "doubts": doubts,
        "notes": result.notes,
        "answers": result.answers,
        "wrong_parts": {str(part): asdict(wrong) for part, wrong in result.wrong_parts.items()},
        "verdicts": [asdict(verdict) for verdict in result.verdicts],
    }


def _by_submission(rows: Iterable[Any]) -> dict[int, list[ResultSummary]]:
    found = defaultdict(list)
    for result_id, submission, statuses, doubts, notes, answers, wrong_parts in rows:
        summary = ResultSummary(
            result_id, _statuses(statuses), _doubts(doubts), _parsed(notes), _parsed(answers), _wrong_parts(wrong_parts)
        )
        found[submission].append(summary)
    return found


@lru_cache(maxsize=MAX_SHARED)
def _parsed(text: str) -> Any:
    return json.loads(text)


@lru_cache(maxsize=MAX_SHARED)
def _statuses(text: str) -> dict[int, Status]:
    return {int(part): status for part, status in json.loads(text).items()}


@lru_cache(maxsize=MAX_SHARED)
def _doubts(text: str) -> list[GraderDoubt]:
    doubts = []
    for doubt in json.loads(text):
        doubts.append(GraderDoubt([int(part) for part in doubt["parts"]], doubt["text"]))
    return doubts


@lru_cache(maxsize=MAX_SHARED)
def _wrong_parts(text: str | None) -> dict[int, WrongPart]:
    return {int(part): WrongPart(**fields) for part, fields in json.loads(text or "{}").items()}
