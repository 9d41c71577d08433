"""Keeps each exercise's modules apart, so that two exercises, or two versions of one, may each have a helpers.py."""

import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from ex8_staff.paths import BUNDLED, STAFF, STUDENT

_one_at_a_time = threading.RLock()


class LocalModules:
    """The modules imported from one exercise's folder. Python knows them by name only inside `importable()`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: dict[str, ModuleType] = {}

    @property
    def files(self) -> list[Path]:
        names = (vars(module).get("__file__") for module in self._modules.values())
        return [Path(name) for name in names if name]

    @contextmanager
    def importable(self) -> Iterator[None]:
        if self._folder == BUNDLED:  # which is an ordinary package
            yield
            return
        with _one_at_a_time:
            before = set(sys.modules)
            sys.modules.update(self._modules)
            sys.path.append(str(self._folder))  # last, so that nothing there stands in for a library
            importlib.invalidate_caches()
            try:
                yield
            finally:
                sys.path.remove(str(self._folder))
                local = [name for name in set(sys.modules) - before if self._is_local(sys.modules.get(name))]
                for name in local:
                    self._modules[name] = sys.modules.pop(name)

    def _is_local(self, module: ModuleType | None) -> bool:
        attributes = getattr(module, "__dict__", {})
        places = [attributes["__file__"]] if attributes.get("__file__") else attributes.get("__path__", [])
        return any(belongs_to(self._folder, Path(place)) for place in places)


def belongs_to(folder: Path, path: Path) -> bool:
    """Whether it is the author's own. Their folder may also hold a Python environment, or ex8 itself."""
    if not path.is_relative_to(folder) or "-packages" in str(path.relative_to(folder)):
        return False
    installed = (STAFF, STUDENT, Path(sys.prefix), Path(sys.base_prefix))
    return not any(path.is_relative_to(place) and place.is_relative_to(folder) for place in installed)
