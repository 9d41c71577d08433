"""The flat list of files, seen as a tree of folders."""

from dataclasses import dataclass

from ex8_staff.formats.lms.names import Download
from ex8_staff.formats.lms.systems import read_names
from ex8_staff.formats.submissions.contents import is_handed_in
from ex8_staff.formats.submissions.files import File, Parts


@dataclass(frozen=True)
class Item:
    """One file, or one folder with everything in it. A zip counts as a folder."""

    files: list[File]
    depth: int  # how many parts its path has; 0 for the path that the instructor named

    @property
    def path(self) -> Parts:
        """Below the path that the instructor named."""
        return self.files[0].parts[: self.depth]

    @property
    def is_folder(self) -> bool:
        """True of an empty folder too."""
        return any(not file.load or len(file.parts) > self.depth for file in self.files)

    @property
    def loose_files(self) -> list[File]:
        """The files handed in that lie directly in this folder."""
        return [file for file in self.files if len(file.parts) == self.depth + 1 and is_handed_in(file)]

    @property
    def has_anything_handed_in(self) -> bool:
        """At any depth."""
        return any(is_handed_in(file) for file in self.files)

    def children(self) -> dict[str, "Item"]:
        """The files and folders directly in this folder, by name."""
        files_by_name: dict[str, list[File]] = {}
        for file in self.files:
            if len(file.parts) > self.depth:
                files_by_name.setdefault(file.parts[self.depth], []).append(file)
        return {name: Item(files, self.depth + 1) for name, files in files_by_name.items()}


def downloads_among(items: dict[str, Item]) -> dict[str, Download]:
    """Those whose names an LMS wrote, with what each name says."""

    def load(name: str) -> bytes:
        return items[name].files[0].content_if_readable()

    return read_names(items, load)
