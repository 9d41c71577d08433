"""The one folder that student code may write in."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from ex8.config import FILE_NAME

MAX_BYTES = 64 * 2**20
MAX_ENTRIES = 1000
TOO_FULL = f"it wrote more than the limit of {MAX_BYTES // 2**20} MB or {MAX_ENTRIES:,} files"


class Scratch:
    def __init__(self, user: int | None) -> None:
        os.makedirs(tempfile.gettempdir(), exist_ok=True)  # it may have been cleared away since we started
        self.path, self._user = Path(tempfile.mkdtemp(prefix="ex8-scratch-")), user
        self.given = Path(tempfile.mkdtemp(prefix="ex8-given-"))  # student code may read this one too
        self._copied: dict[str, bytes] = {}
        self._furnished: list[object] = []
        self._needed = [self.path, self.given]

    def is_intact(self) -> bool:
        """Systems clear their temporary folders, even under a server that is running."""
        return all(map(os.path.exists, self._needed))

    def furnish(self, files: dict[str, Path]) -> None:
        for name, source in files.items():
            (self.given / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, self.given / name)
        (self.given / FILE_NAME).write_text("{}")
        for path in (self.given, *self.given.rglob("*")) if self._user else ():
            path.chmod(0o755)
        self._copied = {path.name: path.read_bytes() for path in self.given.glob("*.py")}  # students write to these
        self.restore()
        self._needed = [self.path, *self.path.rglob("*"), *self.given.rglob("*")]

    def restore(self) -> None:
        """Make it look like a fresh handout. Most notebooks leave it so, and looking costs less than writing."""
        with suppress(OSError):
            if self._furnished and self._contents() == self._furnished:
                return
        for path in self.path.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        for given in (*self.given.glob("*"), *self.given.glob("*/*")):
            path = self.path / given.relative_to(self.given)
            if path.parent == self.path and (given.is_dir() or given.name in self._copied):
                path.mkdir() if given.is_dir() else path.write_bytes(self._copied[given.name])
            elif os.name == "nt":  # which lets few people make a link
                shutil.copytree(given, path) if given.is_dir() else shutil.copyfile(given, path)
            else:
                path.symlink_to(given)
        for path in (self.path, *self.path.iterdir()) if self._user else ():
            os.chown(path, self._user or 0, self._user or 0, follow_symlinks=False)
        self._furnished = self._contents()

    def _contents(self) -> list[object]:
        found: list[object] = []
        for top in list(os.scandir(self.path)):
            for entry in (top, *(os.scandir(top) if top.is_dir(follow_symlinks=False) else ())):
                status = entry.stat(follow_symlinks=False)
                is_ours = entry.is_file(follow_symlinks=False) and status.st_size == len(
                    self._copied.get(entry.name, b"")
                )
                found.append((entry.path, status.st_mode, status.st_ctime_ns, is_ours and Path(entry).read_bytes()))
        return found

    def is_too_full(self) -> bool:
        size, entries, folders = 0, 0, [str(self.path)]
        while folders:
            try:
                with os.scandir(folders.pop()) as listing:
                    for entry in listing:
                        size, entries = size + entry.stat(follow_symlinks=False).st_size, entries + 1
                        if size > MAX_BYTES or entries > MAX_ENTRIES:
                            return True
                        folders += [entry.path] * entry.is_dir(follow_symlinks=False)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # what cannot be measured may be of any size
                return True
        return False

    def remove(self) -> None:
        with suppress(RecursionError):
            shutil.rmtree(self.given, ignore_errors=True)
            shutil.rmtree(self.path, ignore_errors=True)
