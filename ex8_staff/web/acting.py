"""How a page carries out a change. One that reaches more than one mark, or stops a token, shows its effect first."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response
from itsdangerous import BadData, URLSafeSerializer
from pydantic import TypeAdapter

from ex8_staff.actions.performing import Author, Done, Effect, effect_of, is_a_repeat, perform
from ex8_staff.model.actions import Action, Change
from ex8_staff.store import history
from ex8_staff.textfiles import hashed
from ex8_staff.web import cookies
from ex8_staff.web.dependencies import CurrentTerm, CurrentVisitor, FormAuthor, Render
from ex8_staff.web.fields import FormText
from ex8_staff.web.guards import StaffPage, guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.site import site_of
from ex8_staff.web.views import View

for_staff = guarded_router(StaffPage)
ONLY_THEIR_MARKING = "An assistant can undo only their own marking."
WHAT_ASSISTANTS_DO = ("override", "accept", "assign", "move", "reply", "mistake", "take out")


@dataclass(frozen=True)
class Proposal:
    """A change whose effect is being shown. The page holds it, signed, until the author says yes."""

    change: Change
    author: Author
    back_to: str
    reach: str  # a digest of whose marks and tokens it was shown to touch


PROPOSAL = TypeAdapter(Proposal)


class Acting:
    """What a handler asks for in order to change anything."""

    def __init__(
        self, request: Request, term: CurrentTerm, visitor: CurrentVisitor, author: FormAuthor, render: Render
    ) -> None:
        self.author = author
        self._request = request
        self._term = term
        self._visitor = visitor
        self._render = render

    def do(self, change: Change, back_to: str, always_ask: bool = False) -> Response:
        """Carry it out and go to that page, or first show what it would do."""
        self._require_allowed(change)
        effect = None
        if not change.is_empty:
            effect = effect_of(self._term, change)
            # A decision names its student, but a setting does not say whom it reaches.
            expected_marks = 0 if change.settings else 1
            if always_ask or len(effect.marks) > expected_marks or effect.stopped_tokens:
                return self._show_first(change, self.author, effect, back_to)
        return self._go(back_to, perform(self._term, change, self.author, effect))

    def do_at_once(self, change: Change) -> Done:
        """For a page that has itself shown whom the change reaches."""
        self._require_allowed(change)
        return perform(self._term, change, self.author)

    def confirm(self, signed: str) -> Response:
        """Carry out what was shown. If it would now reach other students, show it again."""
        try:
            proposal = PROPOSAL.validate_json(self._signer().loads(signed))
        except BadData:
            raise HTTPException(400, "That page is from an earlier sign-in, so nothing was done.") from None
        change = proposal.change
        self._require_allowed(change)
        author = proposal.author
        effect = None
        if not is_a_repeat(self._term.course, change, author):
            effect = effect_of(self._term, change)
            if _reach(effect) != proposal.reach:
                return self._show_first(change, author, effect, proposal.back_to, has_changed=True)
        return self._go(proposal.back_to, perform(self._term, change, author, effect))

    def _show_first(
        self, change: Change, author: Author, effect: Effect, back_to: str, has_changed: bool = False
    ) -> Response:
        if author.action is None:  # their form did not say what its page knew of
            author = replace(author, action=history.newest_action(self._term.course))
        proposal = Proposal(change, author, back_to, _reach(effect))
        signed = self._signer().dumps(PROPOSAL.dump_json(proposal).decode())
        shown = self._as_they_may_see(effect)
        return self._render(
            "confirm.html", change=change, effect=shown, signed=signed, back_to=back_to, has_changed=has_changed
        )

    def _go(self, back_to: str, done: Done) -> Response:
        notice = [str(done)]
        if done.new_tokens:
            notice.append("The new tokens are under Downloads.")
        return redirect(self._request, back_to, *notice)

    def _as_they_may_see(self, effect: Effect) -> Effect:
        """Placing work can raise a doubt about someone in another section."""
        if not self._visitor.sections:
            return effect
        marks = []
        for mark in effect.marks:
            if View(self._term.book(mark.assignment), self._visitor).may_see(mark.student):
                marks.append(mark)
        return replace(effect, marks=marks)

    def _require_allowed(self, change: Change) -> None:
        """Assistants mark and review within their sections, and take back only what they did themselves."""
        if self._visitor.is_instructor:
            return
        is_an_undo = bool(change.undoes)
        if change.undoes:
            if change.undoes.made_by != self._visitor.name:
                raise HTTPException(403, ONLY_THEIR_MARKING)
            change = self._first_made(change.undoes)  # they may have had more rights then
        if change.kind not in WHAT_ASSISTANTS_DO:
            raise HTTPException(403, "That is for instructors.")
        view = View(self._term.book(change.assignment), self._visitor)
        for decision in change.decisions:
            receivers = decision.value if decision.kind in ("assign", "move") else None
            is_to_theirs = not self._visitor.sections or all(view.may_see(student) for student in receivers or [])
            # Work that they gave to nobody is in no section now, and they may still take that back.
            is_about_theirs = view.may_place(decision.name) or (is_an_undo and decision.kind == "assign")
            if not (is_about_theirs and is_to_theirs):
                raise HTTPException(403, "That reaches a student outside your sections. Ask an instructor.")

    def _first_made(self, action: Action) -> Change:
        """The action's kind and decisions or, for an undo, those of the action that it goes back to."""
        while action.undoes:
            [action] = history.read_these_actions(self._term.course, [action.undoes])
        decisions = history.read_decisions_of(self._term.course, action.id)
        return Change(action.kind, action.summary, action.assignment, decisions=decisions)

    def _signer(self) -> URLSafeSerializer:
        """The visitor knows their sign-in's secret, but not the course's seed."""
        key = site_of(self._request).seed + cookies.sign_in_secret(self._request)
        return URLSafeSerializer(key, salt="proposal")


Act = Annotated[Acting, Depends()]


@for_staff.post("/confirm")
def confirm(act: Act, signed: FormText = "") -> Response:
    return act.confirm(signed)


def _reach(effect: Effect) -> str:
    marks = [(mark.assignment, mark.student) for mark in effect.marks]
    return hashed(repr((marks, effect.stopped_tokens)))
