"""What every export has in common: which marks may leave, and an account of those that did not."""

from dataclasses import dataclass, field
from pathlib import Path

from ex8_staff.marks.rows import Row

WHY_HELD = {
    "review": "is under review",
    "unreadable": "handed in no file that could be read",
    "missing": "has no work in the course",
}


@dataclass
class Tally:
    """How many marks an export wrote, and what the instructor should know about the others."""

    written: int = 0
    remarks: list[str] = field(default_factory=list)

    def holds_back(self, row: Row) -> bool:
        """Only settled marks are exported. The others' cells stay as they are, and never become 0."""
        if row.mark.status == "graded":
            return False
        self.leave(row, WHY_HELD[row.mark.status])
        return True

    def leave(self, row: Row, why: str) -> None:
        """Say that the student's cell was not touched. `why` follows their id, as in "is excused"."""
        self.remarks.append(f"Left as it was: {row.student.id} {why}.")


@dataclass
class Exported:
    """A file to save or to upload, and an account of it."""

    file_name: str
    content: bytes
    summary: str  # as in "12 marks"
    remarks: list[str] = field(default_factory=list)
    further_files: dict[str, bytes] = field(default_factory=dict)  # by what is added to the file's name, as in "-week2"

    def files(self, first: Path) -> dict[Path, bytes]:
        """Each with its place, if the first goes there."""
        files = {first: self.content}
        for ending, content in self.further_files.items():
            files[first.with_name(f"{first.stem}{ending}{first.suffix}")] = content
        return files


@dataclass(frozen=True)
class Assurances:
    """What an instructor can tell an export about their LMS, where its file does not say."""

    has_no_late_policy: bool = False  # Canvas takes nothing off for lateness
    is_current: bool = False  # no mark has changed in the LMS since the file was exported from it


NO_ASSURANCES = Assurances()
