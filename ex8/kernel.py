"""Whether we are running inside a notebook."""

import sys
from typing import Any


def current_shell() -> Any:
    """IPython's shell, or None. A kernel has IPython loaded already, so a script never pays to import it."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def current_kernel() -> Any:
    return getattr(current_shell(), "kernel", None)
