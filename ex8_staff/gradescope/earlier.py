"""A student's earlier submissions. Gradescope hands back only the latest result, so each result carries them all.

As a script, it writes the result that stands if the autograder cannot start. It needs only the standard library, so
that it works when nothing else does.
"""

import json
import math
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

CARRIED = "ex8_history"  # its name in a result's extra_data
FAILED = "The autograder itself failed, which is our fault."


@dataclass
class Attempt:
    """What the rule for marks needs of one submission. Parts are named by text, as JSON has them."""

    time: str
    statuses: dict[str, Any]  # none if nothing could be read
    questions: list[dict[str, Any]] = field(default_factory=list)  # each has "parts" and "text"
    share: float | None = None  # what its late penalty left, if that is known in place of its time
    credits: dict[str, float] = field(default_factory=dict)  # the share of a part that a known mistake earns


@dataclass
class History:
    """Shares are of full marks, so that they follow a change of the points."""

    attempts: list[Attempt] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)  # the times of the previous submissions that it accounts for
    latest_share: float = 0  # what the latest result gave
    unitemised_share: float = 0  # the best score of which Gradescope has kept only the total

    def as_extra_data(self) -> dict[str, Any]:
        return {CARRIED: asdict(self)}


def read_metadata(root: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((root / "submission_metadata.json").read_bytes()))
    return {}


def read_history(metadata: dict[str, Any], full_marks: float) -> History:
    """All that can be known of the submissions before this one."""
    previous = metadata.get("previous_submissions") or []
    with_results = [submission for submission in previous if submission.get("results")]
    latest = with_results[-1] if with_results else {}
    results = latest.get("results", {})

    itemised = 0.0
    if carried := (results.get("extra_data") or {}).get(CARRIED):
        history = History(**carried)
        history.attempts = [Attempt(**attempt) for attempt in carried["attempts"]]
        history.seen.append(latest.get("submission_time", ""))
    else:
        tests = results.get("tests") or []
        itemised = sum(_number(test.get("score")) for test in tests)
        full_marks = sum(_number(test.get("max_score")) for test in tests) or full_marks
        history = History(_attempts_in(tests, latest.get("submission_time", "")), latest_share=itemised / full_marks)

    # If Gradescope lost a result, only the scores are left of the submissions before it.
    for submission in previous:
        time = submission.get("submission_time", "")
        if submission.get("score") is None or (time and time in history.seen):
            continue
        history.seen.append(time)
        score = _number(submission["score"])
        if score > itemised + 0.001:
            history.unitemised_share = max(history.unitemised_share, min(score / full_marks, 1))
    return history


def _attempts_in(tests: list[dict[str, Any]], time: str) -> list[Attempt]:
    """Release 2.0.0 carried no history. Each test has its part's best score, and that submission's own status."""
    attempts = []
    for test in tests:
        passed = {test["number"]: "passed"}
        score, worth = _number(test.get("score")), _number(test.get("max_score"))
        if score and worth:
            attempts.append(Attempt("", passed, share=min(score / worth, 1)))
        if time and test.get("status") == "passed":
            attempts.append(Attempt(time, passed))
    return attempts


def _number(value: Any) -> float:
    """A score may come as text, or be null."""
    with suppress(TypeError, ValueError):
        if math.isfinite(float(value)):
            return float(value)
    return 0


def failure(worth: dict[str, float], metadata: dict[str, Any]) -> dict[str, Any]:
    """The result of a submission that could not be marked. The score stays as it was, and the history goes on."""
    full_marks = sum(worth.values())
    history = read_history(metadata, full_marks)
    question = {"parts": list(map(int, worth)), "text": FAILED}
    history.attempts.append(Attempt(metadata.get("created_at", ""), dict.fromkeys(worth, "grader fault"), [question]))
    score = round(full_marks * max(history.latest_share, history.unitemised_share), 4)
    output = (
        f"{FAILED} This submission was not marked, and {score:g} is your score so far. "
        "Submit again, or tell your instructor."
    )
    tests = [flag_for_staff([f"{FAILED} This submission was not marked."])]
    return {"score": score, "output": output, "tests": tests, "extra_data": history.as_extra_data()}


def flag_for_staff(sentences: list[str]) -> dict[str, Any]:
    """A failed test that only staff see. It has no points, so it changes no score."""
    return {
        "name": "Needs review",
        "status": "failed",
        "output": "\n".join(sentences),
        "output_format": "text",
        "visibility": "hidden",
    }


def main(root: Path) -> None:
    points = json.loads((root / "source" / "grader_config.json").read_bytes())["points"]
    for_code = {part: worth for part, worth in points.items() if part.isdigit()}
    print(json.dumps(failure(for_code, read_metadata(root))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
