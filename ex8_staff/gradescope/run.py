"""Marks the one submission in Gradescope's folder layout, and writes results.json."""

import json
import os
import secrets
import sys
from contextlib import ExitStack
from pathlib import Path

from ex8.parts import for_code
from ex8_staff.exercise.folder import is_an_exercise, load
from ex8_staff.formats.submissions.contents import files_by_path, with_supplied_marked
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.formats.submissions.walking import walk
from ex8_staff.gradescope.earlier import read_metadata
from ex8_staff.gradescope.scoring import results
from ex8_staff.grading.marker import mark, our_fault
from ex8_staff.grading.scheme import MarkScheme
from ex8_staff.model.lateness import Deadline
from ex8_staff.model.records import Result
from ex8_staff.paths import BUNDLED
from ex8_staff.running.runner import Sandbox
from ex8_staff.textfiles import write_privately

MEMORY_BYTES = 550 * 2**20  # with this process and the warm interpreter, inside the default 768 MB
NOBODY = 65534
EXERCISE = "exercise"  # its folder in the zip, where none of its modules can be taken for one of ours


def main(root: Path) -> None:
    authors = root / "source" / EXERCISE
    folder = load(authors if is_an_exercise(authors) else BUNDLED)
    config = folder.config()
    scheme = MarkScheme(folder, for_code(config.points or {}), config.time_limit_seconds, secrets.token_hex(16))
    # This stands if the process dies while it marks.
    _write_results(root, our_fault(RuntimeError("it stopped before the end"), scheme), scheme)
    with ExitStack() as resources:
        files = with_supplied_marked(walk(root / "submission", None, resources), folder)
        user = NOBODY if os.geteuid() == 0 else None
        sandbox = resources.enter_context(Sandbox([root], memory_bytes=MEMORY_BYTES, user=user))
        result = mark(read_work(files_by_path(files, 0), folder.exercise.name), scheme, sandbox)
    _write_results(root, result, scheme)


def _write_results(root: Path, result: Result, scheme: MarkScheme) -> None:
    stored = json.loads((root / "source" / "deadline.json").read_bytes())
    deadline = Deadline(**stored) if stored else None
    content = results(result, scheme.points, read_metadata(root), deadline)
    write_privately(root / "results" / "results.json", json.dumps(content, indent=1).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
