"""The students' two requests: get fresh inputs, and send back the answers."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import TypeAdapter

from ex8.judge import judge
from ex8.key import inputs_to_json
from ex8.parts import PARTS, TASKS
from ex8.verdict import Verdict, passed_parts
from ex8.words import clipped, named_parts
from ex8_staff.course import attempts
from ex8_staff.course.deadline import is_late
from ex8_staff.course.store import Course, points_in
from ex8_staff.course.tokens import student_with_token
from ex8_staff.keys import draw_key
from ex8_staff.server.limits import RequestRate, too_often
from ex8_staff.server.protocol import Answers, Attempt, Receipt, Refusal

LIFETIME_SECONDS = 15 * 60
REFUSALS = {
    401: "The token is missing or unknown.",
    404: "This student has no such attempt.",
    410: "The attempt expired unanswered.",
    413: "The body is too large.",
    422: "The body is not a valid submission.",
    429: "Too many requests.",
}
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
VERDICTS = TypeAdapter(list[Verdict])


def router(course: Course) -> APIRouter:
    routes, rate = APIRouter(prefix="/api/v1"), RequestRate()

    def refusals(*codes: int) -> dict[int | str, dict[str, Any]]:
        return {code: {"model": Refusal, "description": REFUSALS[code]} for code in codes}

    def signed_in(bearer: Bearer) -> Any:
        if not (student := bearer and student_with_token(course, bearer.credentials)):
            raise HTTPException(401, "the server does not know this token", {"WWW-Authenticate": "Bearer"})
        rate.count(student.id)
        return student

    @routes.post("/attempts", status_code=201, responses=refusals(401, 429))
    def begin_attempt(bearer: Bearer) -> Attempt:
        """Draw fresh inputs for one attempt."""
        if not (attempt := attempts.issue(course, signed_in(bearer).id)):
            raise too_often(f"{attempts.ATTEMPTS_A_MINUTE} attempts")
        inputs = {name: [inputs_to_json(case) for case in draw_key(name, attempt["seed"]).inputs] for name in TASKS}
        return Attempt(id=attempt["id"], expires_in_seconds=LIFETIME_SECONDS, inputs=inputs)

    @routes.put("/attempts/{id}", responses=refusals(*REFUSALS))
    def answer_attempt(id: Annotated[str, Path(pattern="^[0-9a-f]{32}$")], answers: Answers, bearer: Bearer) -> Receipt:
        """Judge and store the answers. Any later request for this attempt gets the first one's result."""
        arrived, student, settings = time.time(), signed_in(bearer), course.settings()
        points = points_in(settings)
        if not (attempt := attempts.find(course, student.id, id)):
            raise HTTPException(404, "you have no such attempt")
        if attempt.submitted_at is None:
            if arrived > attempt.issued_at + LIFETIME_SECONDS:
                raise HTTPException(410, "the attempt has expired; submit again")
            attempts.answer(course, id, submitted_at=arrived, **_judged(answers, attempt.seed, points))
            attempt = attempts.find(course, student.id, id)  # whichever answer won a race

        def late(moment: float) -> bool:
            return is_late(moment, settings.get("deadline"), student.extension)

        so_far = attempts.passes(course, student.id, attempt.submitted_at)
        passed = {part for earlier in so_far if not late(earlier.submitted_at) for part in earlier.passed}
        best = {part: worth * (part in passed) for part, worth in points.items()}
        return Receipt(student=student.id, verdicts=attempt.verdicts, best=best, late=late(attempt.submitted_at))

    return routes


def _judged(answers: Answers, seed: str, points: dict[int, float]) -> dict[str, Any]:
    verdicts: list[Verdict] = []
    code: dict[str, str] = {}
    for function in answers.functions:
        parts = [PARTS[number] for number in sorted(function.parts)]
        name = parts[0].task.name
        key = draw_key(name, seed)
        if len(function.run.answers) != len(key.cases):
            raise HTTPException(422, f"{name} has {len(key.cases)} cases, but {len(function.run.answers)} answers came")
        verdicts += judge(key, function.run, parts, points)
        code[f"{name} ({named_parts(function.parts)})" if name in code else name] = clipped(
            function.source, len(function.source)
        )
    verdicts.sort(key=lambda verdict: verdict.part)
    return {"verdicts": VERDICTS.dump_python(verdicts), "passed": passed_parts(verdicts), "code": code}
