"""Whether we are running inside a notebook."""

import sys
from typing import Any


def current_shell() -> Any:
    """IPython's shell, or None. A kernel has IPython loaded already, so a script never pays to import it."""
    if "IPython" not in sys.modules:
        return None
    return sys.modules["IPython"].get_ipython()


def current_kernel() -> Any:
    """The notebook's kernel, or None in a script or a terminal."""
    return getattr(current_shell(), "kernel", None)
