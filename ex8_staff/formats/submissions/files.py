"""A file that was handed in, on disk or in a zip, and the limits on reading it."""

from collections.abc import Callable
from dataclasses import dataclass

from ex8.errors import Ex8Error

MB = 2**20
MAX_FILE = 50 * MB
MAX_INNER_ZIP = 100 * MB  # a zip inside a zip is held in memory
MAX_EXPANSION = 250 * MB  # of the notebooks, scripts and zips in one student's zip
MAX_CLASS_EXPANSION = 20_000 * MB
MAX_ZIP_NESTING = 3
MAX_ZIP_ENTRIES = 100_000
MAX_DEPTH = 20

CLUTTER = {
    "__macosx",
    "__pycache__",
    "site-packages",
    "venv",
    "node_modules",
    "figures",
    "thumbs.db",
    "desktop.ini",
}
CHECKPOINTS = ".ipynb_checkpoints"
SIDE_FOLDERS = (CHECKPOINTS, "data")  # work may have strayed there, but they say nothing about whose it is

Parts = tuple[str, ...]  # a path, split at its slashes


class Unreadable(Ex8Error):
    """Its message follows the file's name: "is empty"."""


@dataclass(frozen=True)
class File:
    parts: Parts  # below the instructor's path
    load: Callable[[], bytes] | None  # None for a folder, which is listed so that an empty one gets its row
    is_supplied: bool = False  # it came with the handout

    @property
    def name(self) -> str:
        """Its path below the instructor's."""
        return "/".join(self.parts)

    @property
    def is_aside(self) -> bool:
        """Whether it is one of the side folders, or lies in one."""
        folders = self.parts[:-1] if self.load else self.parts
        return any(folder.lower() in SIDE_FOLDERS for folder in folders)

    def content_if_readable(self) -> bytes:
        """Its bytes, or none if it is a folder or cannot be read."""
        try:
            return self.load() if self.load else b""
        except Unreadable:
            return b""


def refused(parts: Parts, reason: str) -> File:
    """A file that gives this reason when it is read, so that the reason reaches its student's row."""

    def load() -> bytes:
        raise Unreadable(reason)

    return File(parts, load)


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is one that tools leave behind."""
    if name == CHECKPOINTS:
        return False
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def check_size(size: int, limit: int) -> None:
    """Raises Unreadable if it is over the limit. Both are in bytes."""
    if size > limit:
        raise Unreadable(f"is larger than the limit of {limit // MB} MB")
