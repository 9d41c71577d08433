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
    written: int = 0
    remarks: list[str] = field(default_factory=list)

    def holds_back(self, row: Row) -> bool:
        """Only settled marks are exported. The others' cells stay as they are, and never become 0."""
        if row.mark.status != "graded":
            self.remarks.append(f"Left as it was: {row.student.id} {WHY_HELD[row.mark.status]}.")
        return row.mark.status != "graded"
