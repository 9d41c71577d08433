"""Takes an action back. Its records stay, and no longer count."""

from ex8.errors import Ex8Error
from ex8_staff.actions.performing import KEEPS_ONE, effect_of
from ex8_staff.gradebook.term import Term
from ex8_staff.model.actions import EX8_ITSELF, Action, Change
from ex8_staff.store import history
from ex8_staff.store.results import read_ungraded


def undo(term: Term, number: int | None = None) -> Change:
    """Of that action or, by default, of the last that a person made. Undoing an undo does its action again."""
    action = _last_by_a_person(term) if number is None else history.read_action(term.course, number)
    if not action:
        raise Ex8Error("There is nothing to undo." if number is None else f"There is no action {number}.")
    if not action.can_be_undone:
        raise Ex8Error(f"Action {action.id} cannot be undone: {action.summary}")
    if not action.stands:
        raise Ex8Error(f"Action {action.id} has been undone already.")
    change = _undoing(action)
    if not any(book.after(change) for book in term.books()):
        raise Ex8Error(KEEPS_ONE)
    return change


def count_graded_uploads(term: Term, assignment: str) -> None:
    """An upload's line in the history says how many marks it changed, once its work has been graded."""
    uploads = history.read_uncounted_uploads(term.book(assignment).assignment)
    if not uploads:
        return
    still_grading = {submission.action for submission in read_ungraded(term.course)}
    for upload in uploads:
        if upload.id not in still_grading:
            without_it = effect_of(term, _undoing(upload))
            history.set_marks_changed(term.course, upload.id, len(without_it.marks))


def _undoing(action: Action) -> Change:
    return Change("undo", f"Undid action {action.id}: {action.summary}", action.assignment, undoes=action)


def _last_by_a_person(term: Term) -> Action | None:
    """Undos are passed over, so that undoing again goes further back."""
    for action in reversed(history.read_actions(term.course)):
        if action.stands and action.can_be_undone and not action.undoes and action.made_by != EX8_ITSELF:
            return action
    return None
