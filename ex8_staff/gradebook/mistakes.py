"""The class's mistakes, and who has each. The report, the marking page and the command all go by this grouping."""

from collections import defaultdict
from dataclasses import dataclass, field

from ex8.parts import PartId
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.marks.hand_ins import HandIn, points_given
from ex8_staff.marks.mistakes import Fingerprints, fingerprints_in, has_mistake, mistakes_in
from ex8_staff.marks.rows import Row
from ex8_staff.model.records import Decision


@dataclass
class Member:
    """A student who has a mistake, and the submission of theirs that shows it."""

    row: Row
    hand_in: HandIn
    is_taken_out: bool


@dataclass
class ClassMistake:
    id: str
    fingerprints: Fingerprints
    given: dict[int, Decision]  # by part, the points that staff have given to it
    root: str  # the id of the mistake in a function that this one calls, if there is one
    members: list[Member] = field(default_factory=list)
    with_a_second_slip: list[Member] = field(default_factory=list)  # in other parts of the same function
    callers: list["ClassMistake"] = field(default_factory=list)  # those whose root it is

    @property
    def with_callers(self) -> list["ClassMistake"]:
        """All that is marked in one form."""
        return [self, *self.callers]

    @property
    def is_marked_with_callers(self) -> bool:
        return all(mistake.is_marked for mistake in self.with_callers)

    @property
    def parts(self) -> list[int]:
        return list(self.fingerprints)

    @property
    def comment(self) -> str:
        """The newest."""
        newest = max(self.given.values(), key=lambda decision: decision.id, default=None)
        return newest.reason if newest else ""

    @property
    def is_marked(self) -> bool:
        """Whether staff have given it points, or each of its parts has some from elsewhere."""
        if self.given:
            return True
        return all(hand_in.credits.keys() >= self.fingerprints.keys() for hand_in in self._hand_ins)

    def worth(self, worth: dict[PartId, float]) -> float:
        """Of all the parts that it sinks."""
        return sum(worth[part] for part in self.parts)

    def points(self, worth: dict[PartId, float]) -> dict[int, float]:
        """By part, before any late penalty: what staff have given to it, or else what it gets from elsewhere."""
        points = {}
        for part in self.parts:
            if part in self.given:
                points[part] = points_given(self.given[part], worth[part])
            else:
                points[part] = max((hand_in.before_penalty(part, worth[part]) for hand_in in self._hand_ins), default=0)
        return points

    @property
    def _hand_ins(self) -> list[HandIn]:
        return [member.hand_in for member in self.members if not member.is_taken_out]


def class_mistakes(book: Gradebook, rows: list[Row]) -> list[ClassMistake]:
    """The commonest first, each with its callers inside it.

    A student who has since earned all that a mistake could give them no longer has it.
    """
    by_id: dict[str, ClassMistake] = {}
    for row in rows:
        for mistake_id, hand_in in _still_costly(row, book).items():
            if mistake_id not in by_id:
                by_id[mistake_id] = _without_members(book, mistake_id, hand_in)
            mistake = by_id[mistake_id]
            mistake.members.append(Member(row, hand_in, hand_in.is_out_of(mistake.id, mistake.root)))
    mistakes = sorted(by_id.values(), key=lambda mistake: (-len(mistake.members), mistake.parts, mistake.id))
    _add_second_slips(mistakes)
    for mistake in sorted(mistakes, key=lambda mistake: mistake.parts[0]):
        if mistake.root in by_id:
            by_id[mistake.root].callers.append(mistake)
    return [mistake for mistake in mistakes if mistake.root not in by_id]


def mistake_with_id(book: Gradebook, mistake_id: str) -> ClassMistake | None:
    """Any that a submission has, even if all who made it have since put it right. Its members are left out."""
    for row in book.rows():
        for hand_in in row.hand_ins:
            if hand_in.results and mistake_id in mistakes_in(hand_in.results[-1]):
                return _without_members(book, mistake_id, hand_in)
    return None


def unmatched_points(book: Gradebook) -> dict[str, dict[int, Decision]]:
    """By mistake and part: those that were given, and that no submission gets now, as after a change of the cases."""
    results = []
    for row in book.rows():
        results += [hand_in.results[-1] for hand_in in row.hand_ins if hand_in.results]
    results = [result for result in results if result.wrong_parts]
    unmatched = {}
    for mistake_id, by_part in book.marked_mistakes.given.items():
        given = {part: decision for part, decision in by_part.items() if part in book.policy.points}
        if not given:
            continue
        fingerprints = fingerprints_in(next(iter(given.values())))
        if not any(has_mistake(result, fingerprints) for result in results):
            unmatched[mistake_id] = given
    return unmatched


def count_ungrouped(rows: list[Row]) -> int:
    """The students with a wrong part that is in no doubt, and yet has no mistake: an earlier release graded it."""
    count = 0
    for row in rows:
        for part, hand_in in row.mark.shown.items():
            result = hand_in.results[-1]
            if hand_in.status(part) == "wrong" and not result.wrong_parts and not result.doubts:
                count += 1
                break
    return count


def _without_members(book: Gradebook, mistake_id: str, hand_in: HandIn) -> ClassMistake:
    result = hand_in.results[-1]
    fingerprints = mistakes_in(result)[mistake_id]
    root = result.wrong_parts[min(fingerprints)].root
    with_points = {part: each for part, each in fingerprints.items() if part in book.policy.points}
    given = book.marked_mistakes.given.get(mistake_id, {})
    return ClassMistake(mistake_id, with_points, {part: given[part] for part in with_points if part in given}, root)


def _still_costly(row: Row, book: Gradebook) -> dict[str, HandIn]:
    """By mistake: the submission with it that could earn most, and the latest of those. One that is out comes last."""
    graded = [hand_in for hand_in in row.hand_ins if hand_in.results and hand_in.results[-1].wrong_parts]
    graded.sort(key=lambda hand_in: (hand_in.timing.most, hand_in.moment, hand_in.submission.id))
    found = {}
    taken_out = {}
    for hand_in in graded:
        for part, wrong in hand_in.results[-1].wrong_parts.items():
            if part not in book.policy.points or _is_put_right(row, hand_in, part):
                continue
            if hand_in.is_out_of(wrong.mistake, wrong.root):
                taken_out[wrong.mistake] = hand_in
            else:
                found[wrong.mistake] = hand_in
    return taken_out | found


def _is_put_right(row: Row, wrong: HandIn, part: int) -> bool:
    """Whether a right answer earns at least what this one ever could."""
    for hand_in in row.hand_ins:
        if hand_in.status(part) == "passed" and hand_in.timing.least >= wrong.timing.most:
            return True
    return False


def _add_second_slips(mistakes: list[ClassMistake]) -> None:
    by_fingerprint = defaultdict(list)
    for mistake in mistakes:
        for fingerprint in mistake.fingerprints.values():
            by_fingerprint[fingerprint].append(mistake)
    for mistake in mistakes:
        listed = {member.row.student.id for member in mistake.members}
        for other in by_fingerprint[mistake.fingerprints[mistake.parts[0]]]:
            for member in other.members:
                if member.row.student.id in listed or not has_mistake(member.hand_in.results[-1], mistake.fingerprints):
                    continue
                listed.add(member.row.student.id)
                is_taken_out = member.hand_in.is_out_of(mistake.id, mistake.root)
                mistake.with_a_second_slip.append(Member(member.row, member.hand_in, is_taken_out))
