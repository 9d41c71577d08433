"""The list of what staff have done, and taking one action back."""

from fastapi import HTTPException, Request, Response

from ex8_staff.actions import undoing
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.marks.rows import Row
from ex8_staff.model.actions import Action
from ex8_staff.model.records import Decision
from ex8_staff.store import history
from ex8_staff.web.acting import ONLY_THEIR_MARKING, Act
from ex8_staff.web.dependencies import CurrentTerm, CurrentVisitor, Render
from ex8_staff.web.fields import FormText, FormWholeNumber, QueryWholeNumber
from ex8_staff.web.guards import StaffPage, guarded_router
from ex8_staff.web.responses import link, redirect

for_staff = guarded_router(StaffPage)
ACTIONS_ON_A_PAGE = 100


@for_staff.get("/history")
def list_actions(term: CurrentTerm, visitor: CurrentVisitor, render: Render, before: QueryWholeNumber = 0) -> Response:
    """The newest come first. An assistant sees their own."""
    author = None if visitor.is_instructor else visitor.name
    actions = history.read_latest_actions(term.course, ACTIONS_ON_A_PAGE + 1, before, author)
    return render("history.html", actions=actions[:ACTIONS_ON_A_PAGE], has_more=len(actions) > ACTIONS_ON_A_PAGE)


@for_staff.post("/undo")
def undo(
    request: Request,
    term: CurrentTerm,
    visitor: CurrentVisitor,
    act: Act,
    number: FormWholeNumber,
    student: FormText = "",
) -> Response:
    """From the history, or from that student's page."""
    back_to = link("student", id=student) if student else "history"
    action = history.read_action(term.course, number)
    if action and not visitor.is_instructor and action.made_by != visitor.name:  # before any refusal can quote it
        raise HTTPException(403, ONLY_THEIR_MARKING)
    if action and not action.stands:  # as after a double click
        return redirect(request, back_to, f"Action {number} has been undone.")
    removes_an_assignment = bool(action and action.kind == "add")
    if removes_an_assignment:
        back_to = "../../history" if "assignment" in request.path_params else "history"
    return act.do(undoing.undo(term, number), back_to, always_ask=removes_an_assignment)


def actions_about(book: Gradebook, row: Row) -> list[tuple[Action, list[Decision]]]:
    """Each action that stands and bears on the student's mark, with its decisions about them. The newest is first."""
    names = {row.student.id}
    decisions_by_action: dict[int, list[Decision]] = {}
    for hand_in in row.hand_ins:
        names.add(hand_in.submission.label.name)
        if hand_in.submission.action:
            decisions_by_action[hand_in.submission.action] = []
    for decision in book.decisions:
        if decision.kind == "settled":
            continue
        is_a_placement = decision.kind in ("assign", "move")
        places_their_work = is_a_placement and (decision.name in names or row.student.id in (decision.value or []))
        if places_their_work or decision in row.decisions:
            decisions_by_action.setdefault(decision.action, []).append(decision)
    actions = history.read_these_actions(book.course, list(decisions_by_action))
    return [(action, decisions_by_action[action.id]) for action in reversed(actions)]
