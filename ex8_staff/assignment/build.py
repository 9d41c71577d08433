"""Writes the generated files that are kept in the repository."""

import json
from pathlib import Path

from ex8.classic import CHECKSUMS, intact
from ex8.config import FILE_NAME, load_config
from ex8.datasets import FIGURES, Dataset
from ex8.errors import Ex8Error
from ex8.key import PUBLIC_KEY, keys_to_text
from ex8_staff.assignment.figures import figures
from ex8_staff.assignment.notebook import notebook_text, solved_notebook, student_notebook
from ex8_staff.assignment.practice import practice_files
from ex8_staff.keys import PUBLIC_SEED, draw_keys
from ex8_staff.paths import INSTALLED, ROOT


def public_key_text() -> str:
    return keys_to_text(draw_keys(PUBLIC_SEED))


def build() -> list[Path]:
    """Returns the files that changed."""
    if INSTALLED:
        raise Ex8Error("ex8 build works in a checkout. An installed ex8 needs only ex8 release.")
    practice, notebook = ROOT / "Data" / "practice", ROOT / "ex8.ipynb"
    practice.mkdir(parents=True, exist_ok=True)
    changed = _write({practice / name: content for name, content in practice_files().items()})
    known = json.loads(FIGURES.read_bytes()) if FIGURES.exists() else {}
    known["practice"] = figures(Dataset("practice", practice))
    if all(intact(ROOT / "Data" / name) for name in CHECKSUMS):  # otherwise those of the last build stand
        known["classic"] = figures(Dataset("classic", ROOT / "Data"))
    texts = {
        FIGURES: json.dumps(known, indent=1) + "\n",
        PUBLIC_KEY: public_key_text(),
        notebook: notebook_text(student_notebook(solved_notebook(load_config(ROOT / FILE_NAME).points))),
    }
    # Someone may have been doing the assignment in this checkout.
    if notebook.exists() and notebook.read_bytes() != texts[notebook].encode():
        backup = ROOT / ".ipynb_checkpoints" / f"ex8-{notebook.stat().st_mtime_ns}.ipynb"
        backup.parent.mkdir(exist_ok=True)
        changed.append(notebook.rename(backup))
    return changed + _write({path: text.encode() for path, text in texts.items()})


def _write(files: dict[Path, bytes]) -> list[Path]:
    changed = [path for path, content in files.items() if not path.exists() or path.read_bytes() != content]
    for path in changed:
        path.write_bytes(files[path])
    return changed
