"""Lists the files in a zip, and in the zips inside it. Nothing is unpacked, so no path in a zip can escape."""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ex8.errors import Ex8Error
from ex8_staff.decoding import decode
from ex8_staff.formats.submissions.files import (
    MAX_CLASS_EXPANSION,
    MAX_DEPTH,
    MAX_EXPANSION,
    MAX_FILE,
    MAX_INNER_ZIP,
    MAX_ZIP_ENTRIES,
    MAX_ZIP_NESTING,
    MB,
    File,
    Parts,
    Unreadable,
    check_size,
    is_clutter,
    refused,
)
from ex8_staff.textfiles import shown

ZIP_ERRORS = (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error)
PASSWORD_FLAG = 0x1
UTF8_FLAG = 0x800

MemberReader = Callable[[ZipInfo, int], bytes]  # takes a member and the most bytes that it may have


@dataclass
class _Allowance:
    """How far a zip may expand, together with the zips inside it."""

    max_bytes: int
    used_bytes: int = 0
    entries: int = 0

    def spend(self, members: list[ZipInfo], entries: int) -> None:
        """Counts the members that may be read, and raises Unreadable past a limit."""
        for member in members:
            may_be_read = member.filename.lower().endswith((".ipynb", ".py", ".zip"))
            if may_be_read and member.file_size <= MAX_INNER_ZIP:
                self.used_bytes += member.file_size
        self.entries += entries
        if self.used_bytes > self.max_bytes:
            raise Unreadable(f"expands to more than the limit of {self.max_bytes // MB} MB")
        if self.entries > MAX_ZIP_ENTRIES:
            raise Unreadable(f"holds more than the limit of {MAX_ZIP_ENTRIES:,} entries")


def list_class_zip(path: Path, resources: ExitStack) -> list[File]:
    """The zip that the instructor named. It stays open until `resources` closes, and a fault in it is an error."""
    try:
        archive = resources.enter_context(ZipFile(path))
        read = partial(_read_member, archive)
        return list(_list_members(archive, read, above=(), nesting=1, allowance=_Allowance(MAX_CLASS_EXPANSION)))
    except ZIP_ERRORS:
        raise Ex8Error(f"{path} is not a zip, or is damaged. Download it again.") from None
    except Unreadable as problem:
        raise Ex8Error(f"{path} {problem}.") from None


def list_student_zip(path: Path, parts: Parts) -> list[File]:
    """A zip on disk, listed as a folder at `parts`. If it has a fault, it is listed as one unreadable file."""
    return _list_zip(partial(ZipFile, path), parts, nesting=1, allowance=_Allowance(MAX_EXPANSION))


def _list_zip(open_zip: Callable[[], ZipFile], parts: Parts, nesting: int, allowance: _Allowance) -> list[File]:
    def read(member: ZipInfo, limit: int) -> bytes:
        # It is opened anew each time, so that a class of zips is never all in memory.
        with open_zip() as archive:
            return _read_member(archive, member, limit)

    if nesting > MAX_ZIP_NESTING:
        return [refused(parts, f"lies over {MAX_ZIP_NESTING} zips deep")]
    try:
        with open_zip() as archive:
            members = _list_members(archive, read, parts, nesting, allowance)
            return [File(parts, None), *members]
    except ZIP_ERRORS:
        return [refused(parts, "is not a zip, or is damaged")]
    except Unreadable as problem:
        return [refused(parts, str(problem))]


def _list_members(
    archive: ZipFile, read: MemberReader, above: Parts, nesting: int, allowance: _Allowance
) -> Iterator[File]:
    members = archive.infolist()
    paths = {member: _path_of(member) for member in members[:MAX_ZIP_ENTRIES]}
    files = []
    for member, path in paths.items():
        if path and not member.is_dir() and not _has_clutter(path):
            files.append(member)
    allowance.spend(files, len(members))

    for path in _top_folders(paths):
        yield File(above + path, None)
    for member in files:
        parts = above + paths[member]
        if len(paths[member]) > MAX_DEPTH:
            yield refused(parts[:MAX_DEPTH], f"lies over {MAX_DEPTH} folders deep")
        elif parts[-1].lower().endswith(".zip"):
            # Each zip in the class's zip is a student's, and gets a new allowance.
            inner_allowance = allowance if above else _Allowance(MAX_EXPANSION)
            open_zip = partial(_open_in_memory, read, member)
            yield from _list_zip(open_zip, parts, nesting + 1, inner_allowance)
        else:
            yield File(parts, partial(read, member, MAX_FILE))


def _top_folders(paths: dict[ZipInfo, Parts]) -> list[Parts]:
    """The folders on the first two levels, where a student's may be. A zip need not list its folders."""
    folders = set()
    for member, path in paths.items():
        folder = path if member.is_dir() else path[:-1]
        if folder:
            folders.add(folder[:1])
            folders.add(folder[:2])
    return sorted(folder for folder in folders if not _has_clutter(folder))


def _has_clutter(path: Parts) -> bool:
    return any(is_clutter(part) for part in path)


def _open_in_memory(read: MemberReader, member: ZipInfo) -> ZipFile:
    return ZipFile(io.BytesIO(read(member, MAX_INNER_ZIP)))


def _path_of(member: ZipInfo) -> Parts:
    """Without empty parts, "." and ".."."""
    name = member.filename
    if not name.isascii() and not member.flag_bits & UTF8_FLAG:
        # macOS writes UTF-8 without the flag, and zipfile has then read it as cp437.
        name = decode(name.encode("cp437", "replace"), legacy="cp437").text or name
    parts = name.replace("\\", "/").split("/")
    return tuple(shown(part) for part in parts if part.strip("."))


def _read_member(archive: ZipFile, member: ZipInfo, limit: int) -> bytes:
    check_size(member.file_size, limit)
    if member.flag_bits & PASSWORD_FLAG:
        raise Unreadable("is protected by a password")
    # The other methods cannot be read in bounded memory.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Unreadable("is compressed in a way other than the usual deflate")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except ZIP_ERRORS:
        raise Unreadable("is damaged inside its zip") from None
