"""Grades everything under a path into a course."""

import hashlib
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from ex8.config import Config
from ex8.judge import grader_fault
from ex8.parts import PARTS
from ex8_staff.course.files import fingerprints, record_result
from ex8_staff.course.store import Course
from ex8_staff.course.students import place_students
from ex8_staff.grading.marker import Marker, Result
from ex8_staff.grading.pool import run_all, sandboxes
from ex8_staff.grading.work import mark_work, read_work
from ex8_staff.keys import draw_keys
from ex8_staff.sandbox.runner import Sandbox
from ex8_staff.submissions.find import Submission, find_submissions


def grade_path(path: Path, course: Course, config: Config, confined: bool, again: bool) -> Counter[str]:
    """Returns how many submissions were new, regraded and unchanged."""
    tally: Counter[str] = Counter()
    with ExitStack() as resources:
        submissions = find_submissions(path, course.folder, resources)
        pool = resources.enter_context(sandboxes(len(submissions), [path, course.folder], confined))
        marker = Marker(draw_keys(course.get("seed")), config.points, config.time_limit_seconds)
        key, known = marker.fingerprint(), fingerprints(course)
        students = place_students(course, [submission.who for submission in submissions])

        def grade(job: tuple[str, Submission], sandbox: Sandbox) -> tuple[str, Result | None]:
            student, submission = job
            try:
                work = read_work(submission)
                fingerprint = hashlib.sha256(f"{key} {work!r}".encode()).hexdigest()
                if fingerprint == known.get(student) and not again:
                    return fingerprint, None
                result = mark_work(work, marker, sandbox)
            except Exception as error:  # one odd file must not stop the class
                verdicts = grader_fault(error, list(PARTS.values()), config.points)
                return "", Result(verdicts, notes=[verdicts[0].findings[0].cause], undecided=list(PARTS))
            result.notes += submission.remarks
            # A fault of ours is never final.
            return "" if any(verdict.points is None for verdict in result.verdicts) else fingerprint, result

        def keep(job: tuple[str, Submission], done: tuple[str, Result | None]) -> None:
            (student, _), (fingerprint, result) = job, done
            tally["unchanged" if result is None else "regraded" if student in known else "new"] += 1
            if result is not None:
                record_result(course, student, fingerprint, **asdict(result))

        run_all(grade, list(zip(students, submissions, strict=True)), pool, keep)
    return tally
