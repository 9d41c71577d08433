"""Grades everything under a path into a course."""

import hashlib
from collections import Counter
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from ex8.config import Config
from ex8.parts import PARTS
from ex8_staff.course.files import fingerprints, record_result
from ex8_staff.course.store import Course
from ex8_staff.course.students import place_students
from ex8_staff.grading.marker import Result, mark, our_fault
from ex8_staff.grading.pool import run_all, sandboxes
from ex8_staff.keys import draw_keys
from ex8_staff.sandbox.runner import Sandbox
from ex8_staff.submissions.find import Submission, find_submissions
from ex8_staff.submissions.read import read_work


def grade_path(path: Path, course: Course, config: Config, confined: bool, again: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    with ExitStack() as resources:
        submissions = find_submissions(path, course.folder, resources)
        pool = resources.enter_context(sandboxes(len(submissions), [path, course.folder], confined))
        keys = draw_keys(course.get("seed"))
        students = place_students(course, [submission.who for submission in submissions])

        known = fingerprints(course)

        def grade(job: tuple[str, Submission], sandbox: Sandbox) -> tuple[str, Result | None]:
            student, submission = job
            try:
                work = read_work({file.name: file for file in submission.files})
                fingerprint = hashlib.sha256(f"{config!r} {work!r}".encode()).hexdigest()
                if fingerprint == known.get(student) and not again:
                    return fingerprint, None
                result = mark(work, keys, config.points, config.time_limit_seconds, sandbox)
            except Exception as error:  # one odd file must not stop the class
                return "", our_fault(error, config.points)
            result.notes += submission.remarks
            if submission.may_be_several:
                result.ask(list(config.points), "The names of these files suggest different students.")
            return "" if any(verdict.points is None for verdict in result.verdicts) else fingerprint, result

        def keep(job: tuple[str, Submission], done: tuple[str, Result | None]) -> None:
            student, (fingerprint, result) = job[0], done
            tally["unchanged" if result is None else "regraded" if student in known else "new"] += 1
            if result is not None:
                record_result(
                    course,
                    student,
                    fingerprint,
                    verdicts=asdict(result)["verdicts"],
                    code={PARTS[verdict.part].task.name: verdict.code for verdict in result.verdicts},
                    file="",
                    notes=result.notes + [question.text for question in result.questions],
                    undecided=[part for question in result.questions for part in question.parts],
                )

        run_all(grade, list(zip(students, submissions, strict=True)), pool, keep)
    return tally
