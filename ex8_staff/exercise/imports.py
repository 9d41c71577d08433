"""Keeps each exercise's modules apart, so that two exercises, or two versions of one, may each have a helpers.py."""

import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from ex8_staff.local_names import NEVER_REPLACED, module_names_in
from ex8_staff.paths import BUNDLED, STAFF, STUDENT

_one_at_a_time = threading.RLock()


class _FolderFirst:
    """For sys.meta_path. It looks for these names in the folder alone."""

    def __init__(self, folder: Path, names: set[str]) -> None:
        self._folder = folder
        self._names = names

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._names:
            return None
        spec = PathFinder.find_spec(name, [str(self._folder)])
        if spec and not spec.origin:  # a folder with no __init__.py, which would be looked for again along sys.path
            spec.submodule_search_locations = [str(self._folder / name)]
        return spec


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
            names = module_names_in(self._folder) - NEVER_REPLACED
            finder = _FolderFirst(self._folder, names)
            namesakes = self._set_aside(names)
            before = set(sys.modules)
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, finder)
            sys.path.append(str(self._folder))
            importlib.invalidate_caches()
            try:
                yield
            finally:
                sys.path.remove(str(self._folder))
                sys.meta_path.remove(finder)
                local = [name for name in set(sys.modules) - before if self._is_local(sys.modules.get(name))]
                for name in local:
                    self._modules[name] = sys.modules.pop(name)
                sys.modules.update(namesakes)

    def _set_aside(self, names: set[str]) -> dict[str, ModuleType]:
        """Take out of sys.modules whatever else has been imported under these names, and return it."""
        namesakes = {}
        for name in list(sys.modules):
            if name.partition(".")[0] in names:
                namesakes[name] = sys.modules.pop(name)
        return namesakes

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
