"""Whether we are running inside a notebook."""

import sys
from typing import Any


def current_kernel() -> Any:
    """The Jupyter kernel, or None. A kernel has IPython loaded already, so a script never pays to import it."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None)
