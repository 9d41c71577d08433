"""What staff decide about a mistake: its points and comment, and who is not to get them."""

from ex8.english import clipped, listed, named_parts
from ex8.errors import Ex8Error
from ex8_staff.actions.decisions import TypedMark, checked_reason, parsed_marks, who
from ex8_staff.actions.performing import Author
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.mistakes import ClassMistake, mistake_with_id
from ex8_staff.marks.mistakes import has_mistake, name_of
from ex8_staff.model.actions import Change
from ex8_staff.model.records import Decision

NO_POINTS = "Give the mistake points for at least one part, even if they are 0."


def give_points(book: Gradebook, mistake_id: str, marks: list[str], reason: str, by: Author) -> Change:
    """For everyone with the mistake, now and later. Each mark is PART=POINTS, or PART=auto to withdraw one."""
    mistake_id = mistake_id.strip().lower()
    typed_marks = parsed_marks(book, marks, by)
    if not typed_marks:
        raise Ex8Error(NO_POINTS)
    to_give = [mark for mark in typed_marks if mark.points is not None]
    reason = checked_reason(reason, is_needed=bool(to_give))

    # Points can be withdrawn from a mistake that nobody has any longer.
    about = {}
    if to_give or mistake_id not in book.marked_mistakes.given:
        mistake = _mistake(book, mistake_id)
        _refuse_other_parts(mistake, to_give)
        about = _about(mistake)
    decisions = []
    for mark in typed_marks:
        value = None if mark.points is None else about | {"points": mark.points, "worth": mark.worth}
        decisions.append(Decision(0, name_of(mistake_id), "mistake", value, mark.part, reason=reason))

    given = book.marked_mistakes.given.get(mistake_id, {})
    if all(_is_so_already(decision, list(given.values())) for decision in decisions):
        decisions = []
    return Change("mistake", f"For mistake {mistake_id}: {listed(marks)}.", book.assignment.name, decisions=decisions)


def give_points_together(book: Gradebook, marks: dict[str, list[str]], reason: str, by: Author) -> Change:
    """For a mistake and its callers, as one action. `marks` are by id, and one with none is left as it is."""
    changes = [give_points(book, mistake_id, typed, reason, by) for mistake_id, typed in marks.items() if typed]
    if not changes:
        raise Ex8Error(NO_POINTS)
    together = Change("mistake", " ".join(change.summary for change in changes), book.assignment.name)
    for change in changes:
        together.decisions += change.decisions
    return together


def take_out(book: Gradebook, mistake_id: str, students: list[str], is_out: bool = True) -> Change:
    """They get none of the mistake's points, for any of their submissions. Without `is_out`, they are put back.

    It also holds for the work of theirs that has the mistake now, whoever that is later given to.
    """
    mistake = _mistake(book, mistake_id)
    decisions = []
    for student in students:
        graded = [hand_in for hand_in in book.row(student).hand_ins if hand_in.results]
        with_it = [hand_in for hand_in in graded if has_mistake(hand_in.results[-1], mistake.fingerprints)]
        if not with_it:
            raise Ex8Error(f"{student} does not have mistake {mistake.id}.")
        if not is_out and all(hand_in.is_out_of(mistake.root) for hand_in in with_it):
            raise Ex8Error(f"{student} is out of its cause. Put them back into mistake {mistake.root}.")
        if any(hand_in.is_out_of(mistake.id) != is_out for hand_in in with_it):
            seen = tuple(hand_in.submission.id for hand_in in with_it)
            decisions.append(Decision(0, student, "take out", _about(mistake) | {"is_out": is_out}, seen=seen))
    summary = f"Took {who(students)} out of mistake {mistake.id}."
    if not is_out:
        summary = f"Put {who(students)} back into mistake {mistake.id}."
    return Change("take out", summary, book.assignment.name, decisions=decisions)


def _mistake(book: Gradebook, typed: str) -> ClassMistake:
    mistake = mistake_with_id(book, typed.strip().lower())
    if not mistake:
        raise Ex8Error(f"No submission has the mistake {clipped(typed, 30)!r}. The class report lists them all.")
    return mistake


def _refuse_other_parts(mistake: ClassMistake, marks: list[TypedMark]) -> None:
    others = [mark.part for mark in marks if mark.part not in mistake.parts]
    if others:
        sunk = named_parts(mistake.parts).lower()
        raise Ex8Error(f"Mistake {mistake.id} sinks {sunk}, and not {named_parts(others).lower()}.")


def _about(mistake: ClassMistake) -> dict[str, object]:
    fingerprints = {str(part): fingerprint for part, fingerprint in mistake.fingerprints.items()}
    return {"mistake": mistake.id, "fingerprints": fingerprints}


def _is_so_already(decision: Decision, given: list[Decision]) -> bool:
    for standing in given:
        if standing.part == decision.part:
            return (standing.value, standing.reason) == (decision.value, decision.reason)
    return decision.value is None
