"""Finds the file of the notebook that is running. A kernel is not told when its notebook is renamed or copied."""

import json
from pathlib import Path

from ex8.kernel import current_shell
from ex8.pictures import Album


def cells_of(path: Path, album: Album | None = None) -> list[tuple[str, str]]:
    """Each one's id and source, or none if it is no notebook. With an album, pasted pictures go into that."""
    cells = []
    try:
        for cell in json.loads(path.read_bytes())["cells"]:
            source = "".join(cell["source"])
            if album and cell.get("cell_type") != "code":
                source = album.take_from(source, cell.get("attachments"))
            cells.append((str(cell.get("id")), source))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []
    return cells


def saved_notebook(usual: Path) -> Path:
    """The one here that holds most of the cells that this kernel has run. Of equals, the one saved last."""
    if not (shell := current_shell()):
        return usual
    ran = {source.strip() for source in shell.history_manager.input_hist_raw[1:]}
    found = {*usual.parent.glob("*.ipynb"), *Path.cwd().glob("*.ipynb")}

    def likeness(path: Path) -> tuple[int, float]:
        return len(ran & {source.strip() for _, source in cells_of(path)}), path.stat().st_mtime

    return max(filter(Path.is_file, found), key=likeness, default=usual)
