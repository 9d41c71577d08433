"""For tests that edit an exercise made from the template, in the current folder."""

from pathlib import Path

from tests.support import edited

GRADIENT = "def computeGradient(X, y, theta):\n    return (X @ theta - y) @ X / len(y)"


def change(name, *changes):
    """Edit the file. The changes are an old text and its new one, by turns."""
    Path(name).write_text(edited(Path(name).read_text(), *changes))
