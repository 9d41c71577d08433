"""Runs nbgrader's validator on a saved notebook, and says in plain words how it went."""

import json
import re
import subprocess
import sys
import tempfile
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
    """Raises unless all these parts pass."""
    try:
        notebook = json.loads(path.read_bytes())
        unlabel_copies(notebook)
        notebook["metadata"]["kernelspec"] = {"name": "python3", "display_name": "Python 3", "language": "python"}
    except FileNotFoundError:
        raise Ex8Error(
            f"There is no {path.name} in {path.parent}. Save the notebook there, or say grader.validate('name.ipynb'). "
            "In Colab, restart the session and run all the cells instead."
        ) from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise Ex8Error(f"{path} cannot be read as a notebook. Save it again.") from None
    # nbgrader reports success for a notebook that has lost its test cells.
    present = {cell.get("metadata", {}).get("nbgrader", {}).get("grade_id") for cell in notebook["cells"]}
    if lost := [number for number in parts if f"part{number}" not in present]:
        raise Ex8Error(
            f"{named_parts(lost)}: the check cell is missing from {path.name}, or has lost its nbgrader label. "
            "Copy your functions into a fresh copy of the notebook."
        )
    handle, copy = tempfile.mkstemp(dir=path.parent, prefix=".validating-")  # beside it, since it is run where it lies
    try:
        with open(handle, "w", encoding="utf-8") as file:
            json.dump(notebook, file)
        done = subprocess.run([sys.executable, "-c", SCRIPT, copy, str(cell_seconds)], capture_output=True, text=True)
    finally:
        Path(copy).unlink()
    if done.returncode:
        reason = (done.stderr.strip().splitlines() or ["it stopped"])[-1]
        raise Ex8Error(f"nbgrader could not run {path.name}: {reason}")
    if problems := _problems(path.name, json.loads(done.stdout.splitlines()[-1])):
        raise Ex8Error("\n".join(problems))
    return f"nbgrader ran the saved {path.name} in a fresh kernel: all {len(parts)} parts with points pass."


def unlabel_copies(notebook: Any) -> None:
    """A copy stays, and runs, as an ordinary cell. The last of each keeps the label, as in nbgrader."""
    seen = set()
    for cell in reversed(notebook["cells"]):
        label = cell.get("metadata", {}).get("nbgrader", {}).get("grade_id")
        if not label or label in seen:
            cell.get("metadata", {}).pop("nbgrader", None)
        seen.add(label)


def _problems(name: str, result: dict[str, list[dict[str, Any]]]) -> list[str]:
    if result and "failed" not in result:
        return [f"A cell of {name} was changed between code and text, so nbgrader cannot run it. Change it back."]
    lines = []
    for cell in result.get("failed", []):
        number = re.search(r"grader\.check\((\d+)", cell["source"])
        said = re.sub(r"\x1b\[[\d;]*m", "", cell["raw_error"]).strip().splitlines()
        reason = next((line.partition(",")[0] + "." for line in said if line.startswith("Part")), said[-1])
        reason = "A written question has no answer." if "provide a response" in reason else reason
        lines.append(f"  {reason}" if not number or reason.startswith("Part") else f"  Part {number[1]}: {reason}")
    advice = "If these pass here, save the notebook. Then restart the kernel and run all the cells to see why."
    return lines and [f"nbgrader ran the saved {name} in a fresh kernel, and not every part passes.", *lines, advice]
