"""Finds the file of the notebook that is running. A kernel is not told when its notebook is renamed or copied."""

import json
from contextlib import suppress
from pathlib import Path

from ex8.kernel import current_shell


def cells_of(path: Path) -> list[tuple[str, str]]:
    """Each one's id and source, or none if it is no notebook."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        return [(str(cell.get("id")), "".join(cell["source"])) for cell in json.loads(path.read_bytes())["cells"]]
    return []


def saved_notebook(usual: Path) -> Path:
    """The one here that holds most of the cells that this kernel has run. Of equals, the one saved last."""
    if not (shell := current_shell()):
        return usual
    ran = {source.strip() for source in shell.history_manager.input_hist_raw[1:]}
    found = {*usual.parent.glob("*.ipynb"), *Path.cwd().glob("*.ipynb")}

    def likeness(path: Path) -> tuple[int, float]:
        return len(ran & {source.strip() for _, source in cells_of(path)}), path.stat().st_mtime

    return max(filter(Path.is_file, found), key=likeness, default=usual)
