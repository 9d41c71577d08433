"""One version of an exercise: the files that it needs in order to work away from its author's folder."""

import hashlib
import io
import os
import tempfile
import zipfile
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from ex8.config import FILE_NAME
from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import DEFINITION, SOURCE, ExerciseFolder, load
from ex8_staff.exercise.given import GIVEN_FROM_ELSEWHERE
from ex8_staff.exercise.imports import belongs_to
from ex8_staff.exercise.opened import noting_opened_files
from ex8_staff.exercise.packages import REQUIREMENTS, require_listed
from ex8_staff.paths import BUNDLED, files_under

MAX_MEGABYTES = 100
MAX_FILES = 5000
SEED = "files"  # of the cases that are drawn to see what an exercise uses


@dataclass(frozen=True)
class Snapshot:
    files: dict[str, bytes]  # by their paths in the exercise's folder

    @cached_property
    def digest(self) -> str:
        lines = [f"{hashlib.sha256(content).hexdigest()} {name!a}" for name, content in sorted(self.files.items())]
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:32]

    def zipped(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in self.files.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    @staticmethod
    def from_zip(content: bytes) -> "Snapshot":
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return Snapshot({name: archive.read(name) for name in archive.namelist()})

    def unpack(self, folder: Path) -> None:
        """Write whatever is missing or altered there. Several processes may do so at once."""
        with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
            for name, content in self.files.items():
                path = folder / name
                if path.is_file() and path.read_bytes() == content:
                    continue
                path.parent.mkdir(parents=True, exist_ok=True)
                whole = Path(staging, "file")
                whole.write_bytes(content)
                whole.replace(path)


def take_snapshot(path: Path) -> Snapshot:
    """Copy what the exercise uses of an author's folder, and nothing else, such as a course or students' work."""
    folder, opened = load_and_draw(path)
    _require_listed_packages(folder)
    used = {folder.path / DEFINITION, folder.path / SOURCE, *folder.definition_files.values(), *_declared(folder)}
    used |= {file for file in opened if belongs_to(folder.path, file)}
    paths = {}
    # A subfolder is taken whole, since another seed may pick another file in it.
    for top in {file.relative_to(folder.path).parts[0] for file in used}:
        for file in files_under(folder.path / top):
            paths[file.relative_to(folder.path).as_posix()] = file
    for place, file in folder.given_files.items():
        if file == folder.path / place:
            paths[place] = file
        else:
            paths[f"{GIVEN_FROM_ELSEWHERE}/{place}"] = file
    if (folder.home / FILE_NAME).exists():
        paths[FILE_NAME] = folder.home / FILE_NAME
    _refuse_too_much(paths)
    return Snapshot({name: file.read_bytes() for name, file in sorted(paths.items())})


@lru_cache(maxsize=32)  # an error is not cached
def require_ready(folder: ExerciseFolder) -> None:
    """Raises unless it may mark work here: it has passed its checks, and this Python has its packages."""
    folder.require_checked()
    if folder.path != BUNDLED:
        _require_listed_packages(folder)
        folder.exercise.draw(SEED)  # a solution may import a package only when it is called


def _require_listed_packages(folder: ExerciseFolder) -> None:
    if REQUIREMENTS in folder.given_files:
        require_listed(folder.given_files[REQUIREMENTS])


def _declared(folder: ExerciseFolder) -> list[Path]:
    paths = []
    for name in folder.exercise.uses:
        path = Path(os.path.abspath(folder.path / name))
        if not path.exists() or folder.path not in path.parents:
            raise Ex8Error(f"The exercise uses {name}, which is not in {folder.path}.")
        paths.append(path)
    return paths


def _refuse_too_much(paths: dict[str, Path]) -> None:
    sizes = {name: path.stat().st_size for name, path in paths.items()}
    megabytes = sum(sizes.values()) / 2**20
    if len(sizes) > MAX_FILES or megabytes > MAX_MEGABYTES:
        largest = max(sizes, key=lambda name: sizes[name])
        raise Ex8Error(
            f"An exercise may use and give at most {MAX_MEGABYTES} MB, in {MAX_FILES:,} files. "
            f"This one has {megabytes:.0f} MB in {len(sizes):,}, and the largest is {largest}."
        )


def load_and_draw(path: Path, digest: str = "") -> tuple[ExerciseFolder, set[Path]]:
    """The exercise, and the files that were opened to load it and to draw its cases."""
    with noting_opened_files() as opened:
        folder = load(path, digest)
        folder.exercise.draw(SEED)
    return folder, {file for file in opened if file.is_file() and "__pycache__" not in file.parts}
