"""Marks the one submission in Gradescope's folder layout, and writes results.json."""

import json
import math
import os
import secrets
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ex8.parts import PARTS
from ex8.report import Report
from ex8_staff.grading.marker import Result, mark
from ex8_staff.keys import draw_keys
from ex8_staff.paths import staff_config
from ex8_staff.sandbox.runner import Sandbox
from ex8_staff.submissions.find import one_submission
from ex8_staff.submissions.read import read_work
from ex8_staff.textfiles import write_privately

MEMORY_BYTES = 550 * 2**20  # with this process and the warm interpreter, inside the default 768 MB
NOBODY = 65534


def main(root: Path) -> None:
    config = staff_config()
    keys = draw_keys(secrets.token_hex(16))
    with ExitStack() as resources:
        work = read_work({file.name: file for file in one_submission(root / "submission", resources).files})
        user = NOBODY if os.geteuid() == 0 else None
        sandbox = resources.enter_context(Sandbox([root], memory_bytes=MEMORY_BYTES, user=user))
        result = mark(work, keys, config.points, config.time_limit_seconds, sandbox)
    results = _results(result, _best_earlier_score(root / "submission_metadata.json"))
    write_privately(root / "results" / "results.json", json.dumps(results, indent=1).encode())


def _results(result: Result, earlier: float) -> dict[str, Any]:
    notes = result.notes + [question.text for question in result.questions]
    if not result.verdicts:
        notes.append("Nothing was marked. Submit your ex8.ipynb.")
    if result.questions:
        notes.append("If you believe that this is not your code's fault, tell your instructor.")
    if earlier > result.total:
        notes.append(f"This submission scores {result.total:g}. Your best so far, {earlier:g}, is the one that counts.")
    tests = [
        {
            "number": str(verdict.part),
            "name": PARTS[verdict.part].title,
            "score": verdict.points or 0,
            "max_score": verdict.worth,
            "status": "passed" if verdict.status == "passed" else "failed",
            "output": Report([verdict], deeper=True).text(),
            "output_format": "text",
            "visibility": "visible",
        }
        for verdict in result.verdicts
    ]
    return {"score": max(result.total, earlier), "output": "\n".join(notes), "output_format": "text", "tests": tests}


def _best_earlier_score(metadata: Path) -> float:
    scores = [0.0]
    with suppress(OSError, ValueError, LookupError, TypeError):
        scores += [
            float(earlier.get("score") or 0) for earlier in json.loads(metadata.read_bytes())["previous_submissions"]
        ]
    return max(filter(math.isfinite, scores))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
