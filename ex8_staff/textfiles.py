"""Text as people hand it in and get it back: naming and hashing it, and writing it safely."""

import csv
import hashlib
import io
import os
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def shown(name: str) -> str:
    """A name that can be stored and printed, and that stays different from every other."""
    return "".join(map(_printable, unicodedata.normalize("NFC", name)))


def _printable(character: str) -> str:
    if character.isprintable():
        return character
    return ascii(character)[1:-1]  # its escape, without the quotes


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def write_privately(path: Path, data: bytes) -> None:
    """Replace the file in one step, with one that only its owner can read."""
    with _written_beside(path, data) as temporary:
        os.replace(temporary, path)


@contextmanager
def restored_on_error(path: Path) -> Iterator[None]:
    """If the block fails, put the file back as it was. The copy is made first, so that needs no room on the disk."""
    existed = path.exists()
    with _written_beside(path, path.read_bytes() if existed else b"") as copy:
        try:
            yield
        except Exception:
            if existed:
                os.replace(copy, path)
            else:
                path.unlink(missing_ok=True)
            raise


@contextmanager
def _written_beside(path: Path, data: bytes) -> Iterator[Path]:
    """A private, temporary file in the same folder, with the data safely on disk."""
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        try:
            with open(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
        except OSError as error:  # a failed write names no file
            raise OSError(error.errno, error.strerror, str(path)) from None
        yield Path(temporary)
    finally:
        Path(temporary).unlink(missing_ok=True)


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking the cell for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def csv_bytes(rows: Iterable[Iterable[str]]) -> bytes:
    """A CSV file that a spreadsheet opens safely."""
    file = io.StringIO()
    writer = csv.writer(file)
    for row in rows:
        writer.writerow([as_text(cell) for cell in row])
    text = file.getvalue()
    if text.isascii():
        return text.encode()
    return text.encode("utf-8-sig")  # without a byte-order mark, Excel garbles accents
