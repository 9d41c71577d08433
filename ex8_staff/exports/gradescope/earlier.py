"""The student's best earlier score. As a script, it writes the result that stands if the autograder itself fails.

It needs only the standard library, so that it works when nothing else does.
"""

import json
import math
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any


def read_metadata(root: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((root / "submission_metadata.json").read_bytes()))
    return {}


def score_of(record: Any) -> float:
    with suppress(LookupError, TypeError, ValueError):
        return float(record["score"]) if math.isfinite(float(record["score"])) else 0
    return 0


def best_score(metadata: dict[str, Any]) -> float:
    return max([0, *map(score_of, metadata.get("previous_submissions") or [])])


if __name__ == "__main__":
    score = best_score(read_metadata(Path(sys.argv[1])))
    output = (
        f"The autograder itself failed, which is our fault. This submission was not marked, and {score:g} is your best "
        "score so far. Submit again, or tell your instructor."
    )
    print(json.dumps({"score": score, "output": output}))
