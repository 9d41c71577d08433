"""The students' two requests: send the code, and ask what it earned. The OpenAPI document is made from these."""

import asyncio
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Request
from fastapi.security import HTTPAuthorizationCredentials
from pydantic import BaseModel

from ex8.submitting.receipt import Receipt
from ex8_staff.endpoint.code import Code, work_from
from ex8_staff.endpoint.intake import Delivery, Intake
from ex8_staff.endpoint.receiving import BEARER, submission_route, unknown_token
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.store import ledger
from ex8_staff.store.tokens import students_with_tokens
from ex8_staff.web.arrival import arrived_at
from ex8_staff.web.limits import RequestRate, too_often
from ex8_staff.web.site import Site

REFUSALS = {
    401: "The token is missing or unknown.",
    404: "This student has no such submission.",
    413: "The body is too large.",
    422: "The body is not a valid submission.",
    429: "Too many requests.",
    503: "The server could not store it.",
}
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(BEARER)]
Ticket = Annotated[str, Path(pattern="^[0-9a-f]{32}$", description="Random, and chosen by the sender.")]


class Refusal(BaseModel):
    detail: str


def router(site: Site) -> APIRouter:
    routes, rate, course = APIRouter(prefix="/api"), RequestRate(), site.course
    intake = Intake(course)

    def refusals(*codes: int) -> dict[int | str, dict[str, Any]]:
        return {code: {"model": Refusal, "description": REFUSALS[code]} for code in codes}

    async def submit(request: Request, ticket: Ticket, code: Code, bearer: Bearer) -> Receipt:
        """Store the code, to be graded soon. Sending a ticket again stores nothing more."""
        assert bearer  # its route has refused a request without one
        work = await asyncio.to_thread(work_from, code)  # the event loop must stay free to time other arrivals
        stored = await intake.store(Delivery(bearer.credentials, ticket, work, arrived_at(request)))
        if not stored.student:
            raise unknown_token()
        if not stored.is_on_disk:
            raise too_often(f"{ledger.SUBMISSIONS_A_MINUTE} submissions")
        return Receipt(stored.student)

    routes.add_api_route(
        "/v2/submissions/{ticket}",
        submit,
        methods=["PUT"],
        status_code=202,
        responses=refusals(401, 413, 422, 429, 503),
        route_class_override=submission_route(course),
    )

    @routes.get("/v2/submissions/{ticket}", responses=refusals(401, 404, 422, 429))
    def receipt(ticket: Ticket, bearer: Bearer) -> Receipt:
        """What the submission earned, once it is graded, and the mark that now counts."""
        student = students_with_tokens(course, [bearer.credentials])[0] if bearer else None
        if not student:
            raise unknown_token()
        rate.count(student)
        if not (submission := ledger.read_ticket(course, student, ticket)):
            raise HTTPException(404, "you have no such submission")
        if not ledger.read_results(course, [submission.id]):
            return Receipt(student)
        return _receipt(site.book(), student, submission.id)

    @routes.post("/v1/attempts", include_in_schema=False)
    def refuse_an_old_handout() -> None:
        raise HTTPException(
            410, "this handout is out of date; copy your functions into the new one from your instructor"
        )

    return routes


def _receipt(book: Gradebook, student: str, submission: int) -> Receipt:
    row = book.row(student, for_student=True)
    [hand_in] = [hand_in for hand_in in row.hand_ins if hand_in.submission.id == submission]
    [stored] = ledger.read_verdicts(book.course, [hand_in.results[-1].id]).values()
    return Receipt(
        student,
        verdicts=[replace(verdict, code="") for verdict in book.as_things_stand(stored)],
        notes=[*hand_in.results[-1].notes, *(question.text for question in hand_in.results[-1].doubts)],
        share=hand_in.timing.least,
        total=row.mark.total,
        is_settled=row.mark.status == "graded",
    )
