"""Lists the files under a path, with zips opened like folders. Nothing is unpacked, so no zip path can escape."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.textfiles import decode, shown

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
ZIP_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)

Parts = tuple[str, ...]


class Unreadable(Ex8Error):
    """Its message follows the file's name: "is empty"."""


@dataclass(frozen=True)
class File:
    parts: Parts  # below the instructor's path
    load: Callable[[], bytes] | None  # None for a folder, which is listed so that an empty one gets its row
    is_supplied: bool = False  # it came with the handout

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def is_aside(self) -> bool:
        """Work may have strayed there, but these folders say nothing about whose it is."""
        return any(part.lower() in (CHECKPOINTS, "data") for part in self.parts[: -1 if self.load else None])


def walk(path: Path, skip: Path | None, resources: ExitStack) -> list[File]:
    if path.is_dir():
        return list(_folder(path.resolve(), (), skip and skip.resolve()))
    if path.suffix.lower() != ".zip":
        return own_zip_or_file(path)
    try:
        archive = resources.enter_context(zipfile.ZipFile(path))
        # Kept open, because it lists a whole class. Each student's zip inside it has its own allowance.
        return list(_members(archive, partial(_read_member, archive), (), 1, _Allowance(MAX_CLASS_EXPANSION)))
    except ZIP_ERRORS:
        raise Ex8Error(f"{path} is not a zip, or is damaged. Download it again.") from None
    except Unreadable as problem:
        raise Ex8Error(f"{path} {problem}.") from None


def own_zip_or_file(path: Path) -> list[File]:
    """One student's, with the limits that it would have inside a class's folder."""
    if path.suffix.lower() == ".zip":
        return _inner_zip(partial(zipfile.ZipFile, path), (shown(path.name),), 1, _Allowance(MAX_EXPANSION))
    return [File((shown(path.name),), partial(_read_file, path))]


def _is_clutter(name: str) -> bool:
    return (name.startswith((".", "~$")) and name != CHECKPOINTS) or name.lower() in CLUTTER


def _refused(parts: Parts, reason: str) -> File:
    def load() -> bytes:
        raise Unreadable(reason)

    return File(parts, load)


def _folder(folder: Path, above: Parts, skip: Path | None) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        parts = (*above, shown(path.name))
        if _is_clutter(path.name) or path == skip:
            continue
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            yield _refused(parts, "is a link or a device, and those are not followed")
        elif path.is_dir() and (len(parts) > MAX_DEPTH or not os.access(path, os.R_OK | os.X_OK)):
            yield _refused(parts, f"cannot be opened, or lies over {MAX_DEPTH} folders deep")
        elif path.is_dir():
            yield File(parts, None)
            yield from _folder(path, parts, skip)
        elif path.suffix.lower() == ".zip":
            yield from _inner_zip(partial(zipfile.ZipFile, path), parts, 1, _Allowance(MAX_EXPANSION))
        else:
            yield File(parts, partial(_read_file, path))


def _read_file(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size, MAX_FILE)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(f"is larger than the limit of {limit // MB} MB")


class _Allowance:
    def __init__(self, limit: int) -> None:
        self.limit, self.used, self.entries = limit, 0, 0

    def spend(self, members: list[zipfile.ZipInfo], entries: int) -> None:
        wanted = [member for member in members if member.filename.lower().endswith((".ipynb", ".py", ".zip"))]
        self.used += sum(member.file_size for member in wanted if member.file_size <= MAX_INNER_ZIP)
        self.entries += entries
        if self.used > self.limit:
            raise Unreadable(f"expands to more than the limit of {self.limit // MB} MB")
        if self.entries > MAX_ZIP_ENTRIES:
            raise Unreadable(f"holds more than the limit of {MAX_ZIP_ENTRIES:,} entries")


def _inner_zip(
    open_zip: Callable[[], zipfile.ZipFile], parts: Parts, nesting: int, allowance: _Allowance
) -> list[File]:
    def read(
        member: zipfile.ZipInfo, limit: int
    ) -> bytes:  # reopens it, so that a class of zips is never all in memory
        with open_zip() as archive:
            return _read_member(archive, member, limit)

    try:
        if nesting > MAX_ZIP_NESTING:
            raise Unreadable(f"lies over {MAX_ZIP_NESTING} zips deep")
        with open_zip() as archive:
            return [File(parts, None), *_members(archive, read, parts, nesting, allowance)]
    except ZIP_ERRORS:
        return [_refused(parts, "is not a zip, or is damaged")]
    except Unreadable as problem:
        return [_refused(parts, str(problem))]


def _members(
    archive: zipfile.ZipFile,
    read: Callable[[zipfile.ZipInfo, int], bytes],
    above: Parts,
    nesting: int,
    allowance: _Allowance,
) -> Iterator[File]:
    paths = {member: _path(member) for member in archive.infolist()[:MAX_ZIP_ENTRIES]}
    kept = [
        member for member, path in paths.items() if path and not member.is_dir() and not any(map(_is_clutter, path))
    ]
    allowance.spend(kept, len(archive.infolist()))
    folders = {path[:n] for member, path in paths.items() for n in (1, 2) if n < len(path) + member.is_dir()}
    yield from (File(above + path, None) for path in sorted(folders) if not any(map(_is_clutter, path)))
    for member in kept:
        parts = above + paths[member]
        if len(paths[member]) > MAX_DEPTH:
            yield _refused(parts[:MAX_DEPTH], f"lies over {MAX_DEPTH} folders deep")
        elif parts[-1].lower().endswith(".zip"):
            open_zip = partial(_open_inner, partial(read, member, MAX_INNER_ZIP))
            yield from _inner_zip(open_zip, parts, nesting + 1, allowance if above else _Allowance(MAX_EXPANSION))
        else:
            yield File(parts, partial(read, member, MAX_FILE))


def _open_inner(load: Callable[[], bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(load()))


def _path(member: zipfile.ZipInfo) -> Parts:
    name = member.filename
    if not name.isascii() and not member.flag_bits & 0x800:  # the flag that says UTF-8, which macOS leaves out
        name = decode(name.encode("cp437", "replace"), "cp437") or name
    return tuple(shown(part) for part in name.replace("\\", "/").split("/") if part.strip("."))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, limit: int) -> bytes:
    _check_size(member.file_size, limit)
    if member.flag_bits & 1:
        raise Unreadable("is protected by a password")
    # The other methods cannot be read in bounded memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("is compressed in a way other than the usual deflate")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except ZIP_ERRORS:
        raise Unreadable("is damaged inside its zip") from None
