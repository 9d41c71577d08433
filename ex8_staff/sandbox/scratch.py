"""The one folder that a child may write in, and the files that it is given to read."""

import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 64 * 2**20
MAX_ENTRIES = 1000
TOO_FULL = f"it wrote more than the limit of {MAX_BYTES // 2**20} MB or {MAX_ENTRIES:,} files"
MAX_SHELVED = 20


@dataclass(frozen=True, eq=False)
class Furnishing:
    """What a series of children are given. A child learns nothing of any furnishing but its own."""

    files: dict[str, Path]  # to be copied, by their places in the scratch folder
    texts: dict[str, str]  # to be written there
    briefing: str  # for the program


class _Entry(NamedTuple):
    """Enough about a file to tell whether a child has changed it."""

    path: str
    mode: int
    changed_at: int
    contents: bytes | None


class Scratch:
    """Three temporary folders.

    A child works in `path`, which has links to the files in `given`. It may read those, but not change them.
    The files of other furnishings wait in `shelf`, where it can read nothing.
    """

    def __init__(self, user: int | None) -> None:
        os.makedirs(tempfile.gettempdir(), exist_ok=True)  # it may have been cleared away since we started
        self.path = Path(tempfile.mkdtemp(prefix="ex8-scratch-"))
        self.given = Path(tempfile.mkdtemp(prefix="ex8-given-"))
        self.shelf = Path(tempfile.mkdtemp(prefix="ex8-shelf-"))
        self._user = user
        self._furnishing: Furnishing | None = None
        self._shelved: dict[Furnishing, Path] = {}  # the oldest first
        self._editable: dict[str, bytes] = {}  # the Python files, which get a copy in place of a link
        self._when_fresh: list[_Entry] = []
        self._needed = [self.path, self.given, self.shelf]
        self._is_half_furnished = False

    def is_intact(self) -> bool:
        """Systems clear their temporary folders, even under a server that is running."""
        return not self._is_half_furnished and all(map(os.path.exists, self._needed))

    def furnish(self, furnishing: Furnishing) -> None:
        """Put these files in place of the present ones. No child may be running."""
        if furnishing is self._furnishing:
            return
        self._is_half_furnished = True
        self._shelve()
        if not self._take_from_shelf(furnishing):
            self._copy_in(furnishing)
        self._furnishing = furnishing
        self._editable = {path.name: path.read_bytes() for path in self.given.glob("*.py")}
        self._when_fresh = []
        self.restore()
        self._needed = [self.path, self.shelf, *self.path.rglob("*"), *self.given.rglob("*")]
        self._is_half_furnished = False

    def _shelve(self) -> None:
        if self._furnishing is None:
            return
        place = Path(tempfile.mkdtemp(dir=self.shelf))
        _move_contents(self.given, place)
        self._shelved[self._furnishing] = place
        if len(self._shelved) > MAX_SHELVED:
            oldest = next(iter(self._shelved))
            shutil.rmtree(self._shelved.pop(oldest), ignore_errors=True)

    def _take_from_shelf(self, furnishing: Furnishing) -> bool:
        """Returns whether all of its files were there."""
        place = self._shelved.pop(furnishing, None)
        if place is None:
            return False
        is_whole = all((place / name).exists() for name in (*furnishing.files, *furnishing.texts))
        if is_whole:
            _move_contents(place, self.given)
        shutil.rmtree(place, ignore_errors=True)
        return is_whole

    def _copy_in(self, furnishing: Furnishing) -> None:
        for name, source in furnishing.files.items():
            (self.given / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, self.given / name)
        for name, text in furnishing.texts.items():
            (self.given / name).write_text(text)
        if self._user:
            for path in (self.given, *self.given.rglob("*")):
                path.chmod(0o755)

    def empty(self) -> None:
        """Until the next restore()."""
        self._when_fresh = []
        for path in self.path.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()

    def restore(self) -> None:
        """Undo whatever a child did. Most children change nothing, and looking costs less than writing."""
        with suppress(OSError):
            if self._when_fresh and self._entries() == self._when_fresh:
                return
        self.empty()
        for given in self.given.iterdir():
            path = self.path / given.name
            if given.is_dir():
                path.mkdir()  # a real folder, so that a child can add to it
                for inner in given.iterdir():
                    _link(path / inner.name, inner)
            elif given.name in self._editable:
                path.write_bytes(self._editable[given.name])
            else:
                _link(path, given)
        if self._user:
            for path in (self.path, *self.path.iterdir()):
                os.chown(path, self._user, self._user, follow_symlinks=False)
        self._when_fresh = self._entries()

    def _entries(self) -> list[_Entry]:
        """Two levels deep, which is as deep as restore() makes real folders."""
        entries = []
        for top in list(os.scandir(self.path)):
            entries.append(self._entry(top))
            if top.is_dir(follow_symlinks=False):
                entries += [self._entry(inner) for inner in os.scandir(top)]
        return entries

    def _entry(self, found: os.DirEntry[str]) -> _Entry:
        status = found.stat(follow_symlinks=False)
        contents = None
        size_when_fresh = len(self._editable.get(found.name, b""))
        if found.is_file(follow_symlinks=False) and status.st_size == size_when_fresh:
            contents = Path(found).read_bytes()  # the clock may be too coarse to show a quick change
        return _Entry(found.path, status.st_mode, status.st_ctime_ns, contents)

    def is_too_full(self) -> bool:
        """May be asked while a child is writing."""
        size = 0
        count = 0
        folders = [str(self.path)]
        while folders:
            try:
                with os.scandir(folders.pop()) as listing:
                    for entry in listing:
                        size += entry.stat(follow_symlinks=False).st_size
                        count += 1
                        if size > MAX_BYTES or count > MAX_ENTRIES:
                            return True
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # what cannot be measured may be of any size
                return True
        return False

    def remove(self) -> None:
        with suppress(RecursionError):
            for folder in (self.shelf, self.given, self.path):
                shutil.rmtree(folder, ignore_errors=True)


def _move_contents(source: Path, target: Path) -> None:
    for path in list(source.iterdir()):
        path.rename(target / path.name)


def _link(path: Path, target: Path) -> None:
    """Windows lets few people make a link, so there it is a copy."""
    if os.name != "nt":
        path.symlink_to(target)
    elif target.is_dir():
        shutil.copytree(target, path)
    else:
        shutil.copyfile(target, path)
