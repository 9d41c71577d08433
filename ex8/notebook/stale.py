"""Notices a function whose cell has since failed to compile. The kernel then still holds the older version."""

import ast
import re
import warnings

from ex8.kernel import current_shell


def note_if_stale(function: str) -> str:
    """A warning if the last cell that was run to define this function has a syntax error. Otherwise nothing."""
    shell = current_shell()
    if not shell:
        return ""
    definition = re.compile(rf"^[ \t]*(def|class) +{function}\b", re.MULTILINE)
    cells = [cell for cell in shell.history_manager.input_hist_parsed if definition.search(cell)]
    if not cells:
        return ""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # nbgrader fails a cell that writes to stderr
            compile(cells[-1], "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError as error:
        return (
            f"This is NOT the {function} that you last wrote: its cell has a syntax error on line {error.lineno} "
            f"({error.msg}), so Python still has another version. Mend that line, run the cell, and check again."
        )
    return ""
