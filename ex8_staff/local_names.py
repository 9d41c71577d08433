"""Which imports mean a file beside the notebook. Students' code can see this module, so it imports none of ours."""

import sys
from importlib.machinery import PathFinder
from pathlib import Path

# Any other name means the file beside the notebook, if there is one, as it does in a student's kernel.
NEVER_REPLACED = {*sys.stdlib_module_names, "__main__", "numpy", "ex8", "ex8_staff"}


def module_names_in(folder: Path) -> set[str]:
    """Of its Python files, and of its subfolders that hold any. One with no __init__.py gives way to a library."""
    names = {path.stem for path in folder.glob("*.py")}
    libraries = [entry for entry in sys.path if entry.endswith("-packages")]
    for subfolder in {path.parent for path in folder.glob("*/*.py")}:
        if (subfolder / "__init__.py").exists() or not PathFinder.find_spec(subfolder.name, libraries):
            names.add(subfolder.name)
    return names
