"""Marks the one submission in Gradescope's folder layout, and writes results.json."""

import json
import os
import secrets
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ex8.english import number, percent_off
from ex8.parts import for_code
from ex8.report import Report
from ex8_staff.course.entries import share_of
from ex8_staff.course.lateness import Deadline, Timing, read_time, timing
from ex8_staff.course.records import Result
from ex8_staff.exercise.folder import current_exercise
from ex8_staff.exports.gradescope.earlier import best_score, read_metadata, score_of
from ex8_staff.grading.marker import mark
from ex8_staff.grading.standard import Standard
from ex8_staff.sandbox.runner import Sandbox
from ex8_staff.submissions.contents import with_supplied_marked
from ex8_staff.submissions.files import walk
from ex8_staff.submissions.find import own_files
from ex8_staff.submissions.read import read_work
from ex8_staff.textfiles import write_privately

MEMORY_BYTES = 550 * 2**20  # with this process and the warm interpreter, inside the default 768 MB
NOBODY = 65534


def main(root: Path) -> None:
    folder, metadata = current_exercise(), read_metadata(root)
    config = folder.config()
    standard = Standard(folder, for_code(config.points or {}), config.time_limit_seconds, secrets.token_hex(16))
    with ExitStack() as resources:
        files = with_supplied_marked(walk(root / "submission", None, resources), folder)
        user = NOBODY if os.geteuid() == 0 else None
        sandbox = resources.enter_context(Sandbox([root], memory_bytes=MEMORY_BYTES, user=user))
        result = mark(read_work(own_files(files, 0), folder.exercise.name), standard, sandbox)
    course = json.loads((root / "source" / "deadline.json").read_bytes())
    content = results(result, standard.points, metadata, course and Deadline(**course))
    write_privately(root / "results" / "results.json", json.dumps(content, indent=1).encode())


def results(
    result: Result, worth: dict[int, float], metadata: dict[str, Any], course: Deadline | None
) -> dict[str, Any]:
    """Earlier scores have had their late penalty already."""
    late = _timing(metadata, course)
    passed = {verdict.part for verdict in result.verdicts if verdict.status == "passed"}
    own = {part: share_of(points, late.least) if part in passed else 0 for part, points in worth.items()}
    best = {part: min(points, max([own[part], *_earlier_points(metadata, part)])) for part, points in worth.items()}
    score = round(max(sum(best.values()), best_score(metadata)), 4)

    notes = [*result.notes, *(question.text for question in result.questions)]
    if not result.verdicts:
        notes.append("Nothing was marked. Submit your notebook.")
    elif result.questions:
        notes.append("If you believe that this is not your code's fault, tell your instructor.")
    if late.least < 1:
        cost = f"{percent_off(late.least)} is taken off" if late.least else "It does not count"
        notes.append(f"{late.note} {cost}.")
    if score > sum(own.values()) + 1e-6:
        notes.append(f"This submission scores {number(sum(own.values()))}. Your best so far, {number(score)}, counts.")
    tests = [
        {
            "number": str(verdict.part),
            "name": verdict.title,
            "score": best[int(verdict.part)],
            "max_score": verdict.worth,
            "status": "passed" if verdict.status == "passed" else "failed",
            "output": Report([replace(verdict, counted=own[int(verdict.part)])], deeper=True).text(),
            "output_format": "text",
            "visibility": "visible",
        }
        for verdict in result.verdicts
    ]
    return {"score": score, "output": "\n".join(notes), "output_format": "text", "tests": tests}


def _timing(metadata: dict[str, Any], course: Deadline | None) -> Timing:
    """The due date is the student's own, or else the assignment's, or else the course's."""
    deadline = course
    for holder in (metadata, *(metadata.get("users") or [])[:1]):
        with suppress(LookupError, TypeError, ValueError):
            due = datetime.fromisoformat(read_time(holder["assignment"]["due_date"]))
            deadline = replace(course or Deadline(0), at=due.timestamp())
    return timing([read_time(metadata["created_at"])], deadline) if metadata.get("created_at") else Timing()


def _earlier_points(metadata: dict[str, Any], part: int) -> list[float]:
    found: list[float] = []
    for earlier in metadata.get("previous_submissions") or []:
        with suppress(LookupError, TypeError):
            found += [score_of(test) for test in earlier["results"]["tests"] if test["number"] == str(part)]
    return found


if __name__ == "__main__":
    main(Path(sys.argv[1]))
