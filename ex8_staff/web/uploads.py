"""Puts an uploaded file where the code that reads files can find it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj

from fastapi import UploadFile

from ex8.errors import Ex8Error
from ex8_staff.store.course import Course
from ex8_staff.textfiles import shown

NO_FILE = "Choose a file first."
UPLOAD_FOLDER = "upload"
MAX_NAME_BYTES = 200


@contextmanager
def saved_upload(file: UploadFile, course: Course) -> Iterator[Path]:
    """The file, under its name in a temporary folder. An error that is raised meanwhile gives just the name."""
    if not file.filename:
        raise Ex8Error(NO_FILE)
    with tempfile.TemporaryDirectory(prefix=".upload-", dir=course.folder) as temporary:
        folder = Path(temporary, UPLOAD_FOLDER)
        folder.mkdir()
        path = folder / _safe_name(file.filename)
        with path.open("wb") as copy:
            copyfileobj(file.file, copy)
        try:
            yield path
        except Ex8Error as error:
            message = str(error).replace(f"{folder}/", "")
            raise type(error)(message) from None


def _safe_name(sent_name: str) -> str:
    """With no folder and no leading dot. A long name keeps its end, which says what kind of file it is."""
    name = sent_name.replace("\\", "/").rpartition("/")[2]
    name = shown(name).lstrip(".")
    ending = name.encode()[-MAX_NAME_BYTES:]
    return ending.decode(errors="ignore") or "file"
