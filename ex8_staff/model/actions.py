"""What staff do to a course. An action only ever adds records, and undoing it is a later action that voids it."""

from dataclasses import dataclass, field
from typing import Any

from ex8_staff.model.records import Decision

WHOLE_COURSE = ""  # in place of an assignment's name
EX8_ITSELF = "ex8"  # the author of what no person asked for


@dataclass(frozen=True)
class Action:
    """One line of the course's history."""

    id: int
    assignment: str
    kind: str
    summary: str
    made_by: str
    made_at: float
    marks_changed: int | None  # None until its work has been graded, or if that was not counted
    undoes: int | None
    can_be_undone: bool  # a new token or password cannot
    stands: bool


@dataclass(frozen=True)
class Setting:
    """One value of an assignment's, such as its points or its deadline. The newest that stands is in force."""

    name: str
    value: Any
    action: int = 0


@dataclass(frozen=True)
class Enrolment:
    """What a roster, the LMS or a member of staff said about a student. Later details replace earlier ones.

    For the whole course, the details are fields of Student, or {"removed": True}, or {"merged_into": ID}.
    For one assignment, they are "group", "moodle_id", the "time" and "status" in Moodle's worksheet, and the two
    fields of Student about the LMS's due date. Those two belong to no action, since a launch brings them.
    """

    student: str
    details: dict[str, Any]
    assignment: str = WHOLE_COURSE
    action: int = 0


@dataclass
class Change:
    """An action that is worked out but not yet recorded, so that its effect can be shown first."""

    kind: str
    summary: str
    assignment: str = WHOLE_COURSE
    settings: dict[str, Any] = field(default_factory=dict)
    enrolments: list[Enrolment] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    undoes: Action | None = None
    can_be_undone: bool = True

    @property
    def is_empty(self) -> bool:
        """Whether things are so already, as after a double click."""
        return self.can_be_undone and not (self.settings or self.enrolments or self.decisions or self.undoes)


def void_actions(undone_by: dict[int, int]) -> set[int]:
    """The actions that no longer stand, from each undo's id and the id that it undoes. An undo can be undone too."""
    void = set()
    for undo in sorted(undone_by, reverse=True):
        if undo not in void:
            void.add(undone_by[undo])
    return void
