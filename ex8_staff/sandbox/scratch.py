"""The one folder that student code may write in."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from ex8.config import FILE_NAME
from ex8_staff.paths import PRACTICE, ROOT

MAX_BYTES = 64 * 2**20
MAX_ENTRIES = 1000
TOO_FULL = f"it wrote more than the limit of {MAX_BYTES // 2**20} MB or {MAX_ENTRIES:,} files"


class Scratch:
    def __init__(self, user: int | None) -> None:
        self.path, self._user = Path(tempfile.mkdtemp(prefix="ex8-scratch-")), user
        self._files = {name: (ROOT / name).read_bytes() for name in ("utils.py", FILE_NAME)}
        self._furnished: list[object] = []
        self.restore()

    def restore(self) -> None:
        """Make it look like a fresh handout. Most notebooks leave it so, and looking costs less than writing."""
        with suppress(OSError):
            if self._furnished and self._contents() == self._furnished:
                return
        for path in self.path.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        for name, content in self._files.items():
            (self.path / name).write_bytes(content)
        (self.path / "Data").mkdir()
        with suppress(OSError):  # Windows lets few people make a link
            (self.path / "Data/practice").symlink_to(PRACTICE)
        if self._user:
            for name in ("", "Data", *self._files):
                os.chown(self.path / name, self._user, self._user)
        self._furnished = self._contents()

    def _contents(self) -> list[object]:
        found: list[object] = []
        for entry in (*os.scandir(self.path), *os.scandir(self.path / "Data")):
            status = entry.stat(follow_symlinks=False)
            is_ours = entry.is_file(follow_symlinks=False) and status.st_size == len(self._files.get(entry.name, b""))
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
            shutil.rmtree(self.path, ignore_errors=True)
