"""What a course is made of. Submissions, results and decisions are only ever added, and marks are derived from them."""

import posixpath
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from ex8.judging.verdict import Status, Verdict
from ex8.parts import PartId

Route = Literal["endpoint", "file", "nbgrader", "canvas", "moodle", "blackboard", "brightspace"]
FILE_ROUTES = [route for route in get_args(Route) if route != "endpoint"]


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""
    canvas_id: str | None = None
    moodle_id: str | None = None
    other_id: str = ""  # such as a student number beside a username
    group: str = ""  # this and moodle_id differ from one assignment to the next
    enrolled: bool = False  # by a roster
    section: str = ""
    lms_sections: str = ""  # a line each, if the LMS has them in several
    withdrawn: bool = False  # they have left, and their work is kept
    lms: Literal["", "matched", "added"] = ""  # whether an LMS user is they. Only the LMS vouches for one it "added".
    has_left_lms: bool = False  # it has stopped listing them. If it lists them again, they are back.
    lms_due: float = 0  # the date that the LMS gave when they last opened this assignment there
    lms_due_had_passed: bool = False  # by then
    merged: tuple["Student", ...] = ()  # their other rows, which staff have merged into this one
    merged_at: int = 0  # in each of those, the action that merged it

    @property
    def all_ids(self) -> list[str]:
        """Their id, and then those of the rows that were merged into theirs."""
        return [self.id, *(former.id for former in self.merged)]


@dataclass(frozen=True, slots=True)
class Label:
    """What the way in which work arrived says about it. Nothing here comes from inside the work."""

    name: str  # that it is filed under
    route: Route = "file"
    lms_id: str = ""
    person: str = ""  # or group, as the system calls them
    handed_in: str = ""  # an ISO time, LATE, UNKNOWN, or nothing if it counts as on time

    @property
    def folder(self) -> str:
        """The section or the folders that its name starts with."""
        return posixpath.dirname(self.name)

    @property
    def plain_name(self) -> str:
        """Of the person or the group, without a section or a number."""
        return self.person or posixpath.basename(self.name)

    @property
    def is_timed(self) -> bool:
        """Whether its route says anything about lateness. Canvas says "on time" by saying nothing."""
        return bool(self.handed_in) or self.route == "canvas"


@dataclass(frozen=True)
class WorksheetLine:
    """What one of Moodle's grading worksheets said about a student's upload."""

    student: str
    moodle_id: str
    time: str  # in ISO form, UNKNOWN, or nothing if there was no upload
    status: str = ""


@dataclass
class GraderDoubt:
    """Why these parts may deserve another mark."""

    parts: list[int]
    text: str


@dataclass(frozen=True, slots=True)
class WrongPart:
    """The way in which a submission is surely wrong in one part."""

    mistake: str  # an id, which is the same in all the wrong parts of one function
    fingerprint: str  # of this part alone
    share: float = 0  # of its points, that the exercise's definition gives to this mistake
    root: str = ""  # the id of the mistake in a function that this one calls, if there is one


@dataclass
class Result:
    verdicts: list[Verdict] = field(default_factory=list)  # none if nothing could be read
    notes: list[str] = field(default_factory=list)
    doubts: list[GraderDoubt] = field(default_factory=list)
    retry: bool = False  # whether another day or another package could change it
    answers: dict[str, str] = field(default_factory=dict)  # to the written questions
    wrong_parts: dict[int, WrongPart] = field(default_factory=dict)

    def ask(self, parts: list[int], text: str) -> None:
        """Raise a doubt about these parts. One with the same words is raised once, for all its parts."""
        for doubt in self.doubts:
            if doubt.text == text:
                doubt.parts = sorted({*doubt.parts, *parts})
                return
        if parts:
            self.doubts.append(GraderDoubt(parts, text))


@dataclass(frozen=True, slots=True)
class ResultSummary:
    """A stored result, without its feedback."""

    id: int
    statuses: dict[int, Status]  # none if nothing could be read
    doubts: list[GraderDoubt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # to the written questions
    wrong_parts: dict[int, WrongPart] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Submission:
    id: int
    label: Label
    section: str = ""
    origin: str = ""  # where its files lay
    digest: str = ""  # of its work
    names_inside: str = ""  # the names inside it, a line each, if they may be other people's
    stored_at: float = 0
    code_digests: str = ""  # one for the code in each file, whatever that is called, with spaces between them
    assignment: str = ""
    action: int | None = None  # the upload that brought it

    @property
    def source(self) -> str:
        """The folder that it was graded from. Downloads have none: a system's own id says who sent them."""
        return posixpath.dirname(self.origin)

    def has_the_code_of(self, other: "Submission") -> bool:
        """Whether one of the two holds no code that the other lacks."""
        ours = set(self.code_digests.split())
        theirs = set(other.code_digests.split())
        return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


@dataclass(frozen=True)
class Query:
    """What a student asked about one part. The pages call it their question."""

    id: int
    student: str
    part: PartId
    text: str
    asked_at: float


@dataclass(frozen=True)
class Decision:
    """What a member of staff said about a student, or about the work filed under a name. The newest of a kind holds.

    override   value: the part's or question's points and what it was then worth, or None to withdraw them
    accept     value: the keys of the doubts that were open, or None to withdraw every acceptance
    time       value: when the submissions in `seen` were handed in
    extension  value: the student's own deadline, or None
    assign     value: the students who get the work, or None to undo that
    move       value: the students who get the one submission in `seen`, or none if it is set aside
    reply      value: the id of the student's query. The reason is the reply's text.
    mistake    value: as an override's, and the mistake's fingerprints by part. Its name is "mistake ID".
    take out   value: a mistake's id and fingerprints, and whether the student, and the work in `seen`, is out
    settled    value: the total that an earlier release had settled, and the policy then. An upgrade writes these.
    """

    id: int
    name: str
    kind: Literal[
        "override", "accept", "time", "extension", "assign", "move", "reply", "mistake", "take out", "settled"
    ]
    value: Any = None
    part: PartId | None = None
    seen: tuple[int, ...] = ()  # the submissions that it was decided on
    reason: str = ""
    made_by: str = ""
    made_at: float = 0
    action: int = 0  # that it is part of

    @property
    def is_a_mark(self) -> bool:
        """These are what staff can hold back from students and the LMS."""
        return self.kind in ("override", "accept", "mistake", "take out")
