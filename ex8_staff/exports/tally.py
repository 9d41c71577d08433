"""What every export has in common: which marks may leave, and an account of those that did not."""

from dataclasses import dataclass, field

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
