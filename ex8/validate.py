"""Runs nbgrader's validator on a saved notebook, and says in plain words how it went."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from ex8.english import named_parts
from ex8.errors import Ex8Error

# In a process of its own, because nbgrader changes the working directory and the environment.
SCRIPT = """
import json, sys
from nbgrader.validator import Validator
from traitlets.config import Config
validator = Validator(ignore_checksums=True, config=Config(Execute={"timeout": int(sys.argv[2])}))
print(json.dumps(validator.validate(sys.argv[1])))
"""


def validate_notebook(path: Path, parts: list[int], cell_seconds: int) -> str:
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except FileNotFoundError:
        raise Ex8Error(
            f"There is no {path.name} in {path.parent}. If yours has another name, say grader.validate('name.ipynb'). "
            "In Colab, restart the session and run all the cells instead."
        ) from None
    except (OSError, ValueError, KeyError, TypeError):
        raise Ex8Error(f"{path} cannot be read as a notebook. Save it again.") from None
    # nbgrader reports success for a notebook that has lost its test cells.
    present = {cell.get("metadata", {}).get("nbgrader", {}).get("grade_id") for cell in cells}
    if lost := [number for number in parts if f"part{number}" not in present]:
        raise Ex8Error(
            f"{named_parts(lost)}: the check cell is missing from {path.name}, or has lost its nbgrader label. "
            "Copy your functions into a fresh copy of the notebook."
        )
    command = [sys.executable, "-c", SCRIPT, str(path.resolve()), str(cell_seconds)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        reason = (done.stderr.strip().splitlines() or ["it stopped"])[-1]
        raise Ex8Error(f"nbgrader could not run {path.name}: {reason}")
    return _summary(path.name, len(parts), json.loads(done.stdout.splitlines()[-1]))


def _summary(name: str, parts: int, result: dict[str, list[dict[str, Any]]]) -> str:
    if not result:
        return f"nbgrader ran the saved {name} in a fresh kernel: all {parts} parts pass."
    if "failed" not in result:
        return f"A cell of {name} was changed between code and text, so nbgrader cannot run it. Change it back."
    lines = [f"nbgrader ran the saved {name} in a fresh kernel, and not every part passes."]
    for cell in result["failed"]:
        number = re.search(r"grader\.check\((\d+)", cell["source"])
        reason = re.sub(r"\x1b\[[\d;]*m", "", cell["raw_error"]).strip().splitlines()[-1]
        lines.append(f"  {reason}" if not number or reason.startswith("Part") else f"  Part {number[1]}: {reason}")
    lines.append("If these pass here, save the notebook. Then restart the kernel and run all the cells to see why.")
    return "\n".join(lines)
