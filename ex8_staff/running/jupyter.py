"""What a notebook expects to find around it: its main module, a Grader, and IPython's magics."""

import builtins
import sys
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any

from ex8.calling.using import as_it_is_now

MAIN = ModuleType("__main__")
REGISTERED: dict[object, Any] = {}
asks_for_a_variable = False  # whether the exercise does


class Grader:
    """Notes what is registered. The marking is done from outside, so checking and submitting do nothing."""

    def __init__(self) -> None:
        self.scores: dict[int, float | None] = {}

    def __setitem__(self, number: int, answer: Any) -> None:
        REGISTERED[number] = as_it_is_now(answer)

    def check(self, *_: object, **__: object) -> None:
        pass

    def passes(self, number: int) -> bool:
        """What it guards only shows a function at work, unless a variable that is an answer may come from there."""
        return asks_for_a_variable

    grade = hint = validate = check


def install() -> None:
    """Make this process look like a kernel."""
    stand_in = ModuleType("ex8.grader")
    vars(stand_in)["Grader"] = Grader
    sys.modules["ex8.grader"] = stand_in
    sys.modules["__main__"] = MAIN
    vars(builtins).update(display=lambda *_, **__: None, get_ipython=shell)


def has_extensions() -> bool:
    """Whether the notebook has loaded an IPython extension, beyond the one that every shell has."""
    has_shell = shell.cache_info().currsize > 0
    return has_shell and bool(shell().extension_manager.loaded - {"storemagic"})


def between_cells() -> None:
    """Extensions such as autoreload do their work here."""
    shell().events.trigger("post_execute")
    shell().events.trigger("pre_run_cell", SimpleNamespace(raw_cell="", transformed_cell=""))


@cache
def shell() -> Any:
    """A real IPython shell on the notebook's names, made when the first magic needs it."""
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.core.profiledir import ProfileDir
    from traitlets.config import Config

    def nothing(*_: object, **__: object) -> None:
        pass

    # There is no screen, and the profile is empty. No program can be started, and a `!` that fails never stops a cell.
    overrides = {"enable_gui": nothing, "system": nothing, "enable_matplotlib": lambda *_: (None, "agg")}
    Shell: Any = type("Shell", (InteractiveShell,), overrides)
    config = Config(HistoryManager={"enabled": False, "hist_file": ":memory:"})
    return Shell.instance(user_module=MAIN, profile_dir=ProfileDir(), config=config)
