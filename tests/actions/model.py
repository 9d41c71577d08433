"""What a term's marks should be, worked out from a list of what was done. It imports nothing of ex8's."""

from dataclasses import dataclass, field

PARTS = (1, 2)
USUAL_POINTS = {1: 40, 2: 60}
PAST = "2020-03-15"
FUTURE = "2199-01-01"
EXTENDED = "2020-03-17"
DAYS_AFTER_PAST = {"2020-03-14": 0, "2020-03-16": 1, "2020-03-19": 4, "today": 1000}  # of a hand-in


@dataclass(frozen=True)
class Work:
    """One submission."""

    assignment: str
    filed_under: str
    passes: frozenset  # the parts that it gets right
    is_in_doubt: bool  # about part 1
    day: str
    text: str  # that only its code has
    number: int = 0  # as the course knows it
    ticket: str = ""

    def has_mistake(self, part):
        return part not in self.passes and not (part == 1 and self.is_in_doubt)


@dataclass(frozen=True)
class Deed:
    """One thing that was done. A student's own submission has no number."""

    number: int | None
    kind: str
    assignment: str = ""
    student: str = ""
    value: object = None


@dataclass
class State:
    """What the deeds that stand come to."""

    points: dict
    deadline: tuple | None = None  # its day, and the percentage off for each day
    is_open: bool = True
    withdrawn: set = field(default_factory=set)
    extended: set = field(default_factory=set)
    owners: dict = field(default_factory=dict)  # by work
    shares: dict = field(default_factory=dict)  # of a part that staff gave, by student and part
    mistakes: dict = field(default_factory=dict)  # the share that staff gave to the one mistake of each part
    taken_out: set = field(default_factory=set)  # of a part's mistake, by student and part
    work_taken_out: set = field(default_factory=set)  # by work and part, whoever has it now
    accepted: dict = field(default_factory=dict)  # by student: the work that they had then

    def work_of(self, student):
        return {work for work, owner in self.owners.items() if owner == student}

    def share(self, student, work):
        """What lateness leaves."""
        if not self.deadline or self.deadline[0] == FUTURE:
            return 1
        days = DAYS_AFTER_PAST[work.day]
        if student in self.extended:
            days -= 2
        if days <= 0:
            return 1
        per_day = self.deadline[1]
        if per_day is None:
            return 0
        return max(0, 1 - per_day * days / 100)

    def worth(self, student, work, part):
        """The share of the part that this work earns, after its lateness."""
        if part in work.passes:
            return self.share(student, work)
        is_out = (student, part) in self.taken_out or (work, part) in self.work_taken_out
        if work.has_mistake(part) and not is_out:
            return self.share(student, work) * self.mistakes.get(part, 0)
        return 0

    def earned(self, student, part):
        """None for no mark."""
        if (student, part) in self.shares:
            return self.shares[student, part] * self.points[part]
        theirs = self.work_of(student)
        if theirs:
            return max(self.points[part] * self.worth(student, work, part) for work in theirs)
        if self.accepted.get(student) == set():
            return 0
        return None

    def total(self, student):
        earned = [self.earned(student, part) for part in PARTS]
        if None in earned:
            return None
        return round(sum(earned), 2)

    def statuses(self, student):
        """Those that the row may have. The model leaves open when staff are asked about a decision again."""
        has_override = any((student, part) in self.shares for part in PARTS)
        if self.total(student) is None:
            return {"review"} if has_override else {"missing"}
        is_taken_out = any((student, part) in self.taken_out for part in PARTS)
        if has_override or is_taken_out or student in self.accepted:
            return {"graded", "review"}
        sure = [work for work in self.work_of(student) if not work.is_in_doubt]
        best = max((self.worth(student, work, 1) for work in sure), default=0)
        for work in self.work_of(student):
            if work.is_in_doubt and self.share(student, work) > best:
                return {"review"}
        return {"graded"}


def standing(deeds):
    """Less the undos, and what they have taken back."""
    undone = set()
    kept = []
    for deed in reversed(deeds):
        if deed.number in undone:
            continue
        if deed.kind == "undo":
            undone.add(deed.value)
        else:
            kept.insert(0, deed)
    return kept


def state_of(deeds, assignment):
    state = State(dict(USUAL_POINTS))
    moved = {}
    for deed in standing(deeds):
        if deed.assignment not in ("", assignment):
            continue
        if deed.kind == "work":
            state.owners[deed.value] = deed.student
        elif deed.kind == "move":
            moved[deed.value] = deed.student
        elif deed.kind == "points":
            state.points = deed.value
        elif deed.kind == "deadline":
            state.deadline = deed.value
        elif deed.kind == "open":
            state.is_open = deed.value
        elif deed.kind == "withdraw":
            state.withdrawn.add(deed.student)
        elif deed.kind == "enrol":
            state.withdrawn.discard(deed.student)
        elif deed.kind == "extend":
            state.extended.add(deed.student)
        elif deed.kind == "override":
            part, share = deed.value
            state.shares[deed.student, part] = share
        elif deed.kind == "mistake":
            part, share = deed.value
            state.mistakes[part] = share
        elif deed.kind == "take out":
            part, works = deed.value
            state.taken_out.add((deed.student, part))
            state.work_taken_out.update((work, part) for work in works)
        elif deed.kind == "accept":
            state.accepted[deed.student] = deed.value
    for work, student in moved.items():
        if work in state.owners:
            state.owners[work] = student
    return state
