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
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def validate_notebook(path: Path, parts: list[int], cell_seconds: int) -> str:
    """A sentence saying that all these parts pass. If they do not, it raises an Ex8Error that says why."""
    notebook = _read_notebook(path)
    _require_check_cells(notebook, parts, path.name)
    result = _run_nbgrader(notebook, path, cell_seconds)
    _require_success(result, path.name)
    return f"nbgrader ran the saved {path.name} in a fresh kernel: all {len(parts)} parts with points pass."


def unlabel_copies(notebook: Any) -> None:
    """A copy stays, and runs, as an ordinary cell. The last of each keeps the label, as in nbgrader."""
    # This function's source is copied into nbgrader's config, so it must use nothing else from this module.
    seen = set()
    for cell in reversed(notebook["cells"]):
        metadata = cell.get("metadata", {})
        label = metadata.get("nbgrader", {}).get("grade_id")
        if not label or label in seen:
            metadata.pop("nbgrader", None)
        seen.add(label)


def _read_notebook(path: Path) -> dict[str, Any]:
    """The saved notebook, made ready for nbgrader."""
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
    return notebook


def _require_check_cells(notebook: dict[str, Any], parts: list[int], name: str) -> None:
    """nbgrader would report success for a notebook that has lost its check cells."""
    labels = set()
    for cell in notebook["cells"]:
        metadata = cell.get("metadata", {})
        labels.add(metadata.get("nbgrader", {}).get("grade_id"))
    lost = [number for number in parts if f"part{number}" not in labels]
    if lost:
        raise Ex8Error(
            f"{named_parts(lost)}: the check cell is missing from {name}, or has lost its nbgrader label. "
            "Copy your functions into a fresh copy of the notebook."
        )


def _run_nbgrader(notebook: dict[str, Any], path: Path, cell_seconds: int) -> dict[str, Any]:
    """The validator's result, which is empty if all is well."""
    # The copy goes beside the notebook, because nbgrader runs a notebook in the folder where it lies.
    handle, copy = tempfile.mkstemp(dir=path.parent, prefix=".validating-")
    try:
        with open(handle, "w", encoding="utf-8") as file:
            json.dump(notebook, file)
        command = [sys.executable, "-c", SCRIPT, copy, str(cell_seconds)]
        done = subprocess.run(command, capture_output=True, text=True)
    finally:
        Path(copy).unlink()
    if done.returncode:
        messages = done.stderr.strip().splitlines()
        reason = messages[-1] if messages else "it stopped"
        raise Ex8Error(f"nbgrader could not run {path.name}: {reason}")
    last_line = done.stdout.splitlines()[-1]
    return json.loads(last_line)


def _require_success(result: dict[str, Any], name: str) -> None:
    if result and "failed" not in result:
        raise Ex8Error(
            f"A cell of {name} was changed between code and text, so nbgrader cannot run it. Change it back."
        )
    if not result.get("failed"):
        return
    lines = [f"nbgrader ran the saved {name} in a fresh kernel, and not every part passes."]
    for cell in result["failed"]:
        reason = _reason(cell["raw_error"])
        check = re.search(r"grader\.check\((\d+)", cell["source"])
        if check and not reason.startswith("Part"):
            reason = f"Part {check[1]}: {reason}"
        lines.append(f"  {reason}")
    lines.append("If these pass here, save the notebook. Then restart the kernel and run all the cells to see why.")
    raise Ex8Error("\n".join(lines))


def _reason(error: str) -> str:
    """One line on why a cell failed: the start of the grader's message, or else the error's last line."""
    lines = COLOUR_CODE.sub("", error).strip().splitlines()
    reason = lines[-1]
    for line in lines:
        if line.startswith("Part"):
            reason = line.partition(",")[0] + "."
            break
    if "provide a response" in reason:
        return "A written question has no answer."
    return reason
