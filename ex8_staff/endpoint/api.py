"""The students' two requests: send the code, and ask what it earned. The OpenAPI document is made from these."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials
from limits import RateLimitItemPerMinute

from ex8.submitting.receipt import Receipt
from ex8_staff.endpoint.code import Code, work_from
from ex8_staff.endpoint.holding import MAX_SECONDS, Holding
from ex8_staff.endpoint.intake import Delivery, Intake
from ex8_staff.endpoint.receiving import BEARER, SubmissionRoute
from ex8_staff.endpoint.refusals import documented, too_often, unknown_token
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.feedback import feedback_on_hand_in
from ex8_staff.store.results import graded_among
from ex8_staff.store.submissions import SUBMISSIONS_A_MINUTE, read_ticket
from ex8_staff.store.tokens import students_with_tokens
from ex8_staff.web.arrival import arrived_at
from ex8_staff.web.site import Site, site_of

PREFIX = "/api"
RECEIPT_REQUESTS = RateLimitItemPerMinute(600)  # for each student and process. The database limits submissions.
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(BEARER)]
Ticket = Annotated[str, Path(pattern="^[0-9a-f]{32}$", description="Random, and chosen by the sender.")]
Wait = Annotated[float, Query(ge=0, le=MAX_SECONDS, description="Seconds for which the reply may wait for the marks.")]

submitting = APIRouter(prefix=PREFIX, route_class=SubmissionRoute)
asking = APIRouter(prefix=PREFIX)


@submitting.put("/v2/submissions/{ticket}", status_code=202, responses=documented(401, 409, 413, 422, 429, 503))
async def submit(request: Request, ticket: Ticket, code: Code, bearer: Bearer) -> Receipt:
    """Store the code, to be graded soon. Sending a ticket again stores nothing more."""
    assert bearer  # its route has refused a request without one
    work = await asyncio.to_thread(work_from, code)  # the event loop must stay free to time other arrivals
    intake: Intake = request.app.state.intake
    stored = await intake.store(Delivery(bearer.credentials, ticket, work, arrived_at(request), code.assignment))
    if not stored.student:
        raise unknown_token()
    if stored.is_on_disk:
        return Receipt(stored.student)
    if stored.no_assignment:
        raise HTTPException(409, stored.no_assignment)
    raise too_often(f"{SUBMISSIONS_A_MINUTE} submissions")


@asking.get("/v2/submissions/{ticket}", responses=documented(401, 404, 422, 429))
async def receipt(request: Request, ticket: Ticket, bearer: Bearer, wait: Wait = 0) -> Receipt:
    """What the submission earned, once it is graded, and the mark that now counts."""
    if not bearer:
        raise unknown_token()
    look_up = partial(_receipt_now, site_of(request), bearer.credentials, ticket)
    submission, found = await run_in_threadpool(look_up)
    holding: Holding = request.app.state.holding
    if wait and found.verdicts is None and await holding.until_graded(submission, wait):
        _, found = await run_in_threadpool(look_up)
    return found


def _receipt_now(site: Site, token: str, ticket: str) -> tuple[int, Receipt]:
    """With the submission's id."""
    [student] = students_with_tokens(site.course, [token])
    if not student:
        raise unknown_token()
    if not site.receipt_requests.hit(RECEIPT_REQUESTS, student):
        raise too_often(f"{RECEIPT_REQUESTS.amount} requests")
    submission = read_ticket(site.course, student, ticket)
    if not submission:
        raise HTTPException(404, "you have no such submission")
    if not graded_among(site.course, [submission.id]):
        return submission.id, Receipt(student)
    book = site.term.book(submission.assignment)  # it must be read after the result is there
    return submission.id, _graded_receipt(book, student, submission.id)


def _graded_receipt(book: Gradebook, student: str, submission: int) -> Receipt:
    row = book.row(student, for_student=True)
    hand_in = next((hand_in for hand_in in row.hand_ins if hand_in.submission.id == submission), None)
    if not hand_in:
        raise HTTPException(404, "staff have set that submission aside, or given it to someone else")
    result = hand_in.results[-1]
    doubts = [doubt.text for doubt in result.doubts]
    return Receipt(
        student,
        verdicts=[replace(verdict, code="") for verdict in feedback_on_hand_in(book, hand_in)],
        notes=[*result.notes, *doubts],
        share=hand_in.timing.least,
        total=row.mark.total,
        is_settled=row.mark.status == "graded",
    )
