"""Lists the files under a path, with zips opened like folders."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ex8_staff.formats.submissions.files import (
    MAX_DEPTH,
    MAX_FILE,
    File,
    Parts,
    Unreadable,
    check_size,
    is_clutter,
    refused,
)
from ex8_staff.formats.submissions.zips import list_class_zip, list_student_zip
from ex8_staff.textfiles import shown


def walk(path: Path, skip: Path | None, resources: ExitStack) -> list[File]:
    """Everything in a folder, a zip or one file, except `skip`. The files can be read until `resources` closes."""
    if path.is_dir():
        return list(_list_folder(path.resolve(), (), skip.resolve() if skip else None))
    if is_zip(path):
        return list_class_zip(path, resources)
    return list_student_file(path)


def list_student_file(path: Path, above: Parts = ()) -> list[File]:
    """One student's file, or what is in their zip, with the limits that apply to one student."""
    parts = (*above, shown(path.name))
    if is_zip(path):
        return list_student_zip(path, parts)
    return [File(parts, partial(_read_file, path))]


def is_zip(path: Path) -> bool:
    """Goes by its name alone."""
    return path.suffix.lower() == ".zip"


def _list_folder(folder: Path, above: Parts, skip: Path | None) -> Iterator[File]:
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name) or path == skip:
            continue
        parts = (*above, shown(path.name))
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            yield refused(parts, "is a link or a device, and those are not followed")
        elif path.is_file():
            yield from list_student_file(path, above)
        elif len(parts) > MAX_DEPTH or not os.access(path, os.R_OK | os.X_OK):
            yield refused(parts, f"cannot be opened, or lies over {MAX_DEPTH} folders deep")
        else:
            yield File(parts, None)
            yield from _list_folder(path, parts, skip)


def _read_file(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, MAX_FILE)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from None
