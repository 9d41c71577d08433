"""Finds the file of the notebook that is running. A kernel is not told when its notebook is renamed or copied."""

import json
from pathlib import Path

from ex8.kernel import current_shell
from ex8.pictures import Album
from ex8.plot_answers import SavedCell


def cells_of(path: Path, album: Album | None = None, with_plots: bool = False) -> list[SavedCell]:
    """Nothing if the file is no notebook. Pasted pictures go into the album, which also gives plots their ids."""
    cells = []
    try:
        for cell in json.loads(path.read_bytes())["cells"]:
            source = "".join(cell["source"])
            is_code = cell.get("cell_type") == "code"
            if album and not is_code:
                source = album.take_from(source, cell.get("attachments"))
            plots = album.plots_in(cell.get("outputs")) if album and with_plots else ()
            cells.append(SavedCell(str(cell.get("id", "")), source, is_code, plots))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []
    return cells


def saved_notebook(usual: Path) -> Path:
    """The nearby notebook with most of the cells that this kernel has run. In a tie, the one saved last."""
    shell = current_shell()
    if not shell:
        return usual
    ran = {source.strip() for source in shell.history_manager.input_hist_raw[1:]}

    def likeness(path: Path) -> tuple[int, float]:
        saved = {cell.source.strip() for cell in cells_of(path)}
        return len(ran & saved), path.stat().st_mtime

    nearby = {*usual.parent.glob("*.ipynb"), *Path.cwd().glob("*.ipynb")}
    notebooks = [path for path in nearby if path.is_file()]
    return max(notebooks, key=likeness, default=usual)
