"""The instructor's signed-in pages. Links are relative, so they work under any path behind a proxy."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Cookie, Depends, Form, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from ex8.verdict import verdict_from_json
from ex8_staff.course import attempts
from ex8_staff.course.deadline import is_late, shown_time
from ex8_staff.course.gradebook import gradebook
from ex8_staff.course.store import Course
from ex8_staff.course.tokens import is_password
from ex8_staff.reports.folder import grades_csv
from ex8_staff.reports.pages import class_report, render

COOKIE = "ex8_instructor"
MAX_ATTEMPTS_SHOWN = 200
PRIVATE = {"Cache-Control": "no-store", "X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"}


def router(course: Course) -> APIRouter:
    def signed_in(password: Annotated[str, Cookie(alias=COOKIE)] = "") -> None:
        if not is_password(course, password):
            raise HTTPException(303, "sign in first", {"Location": "sign-in"})

    routes, guard = APIRouter(include_in_schema=False), [Depends(signed_in)]

    @routes.get("/sign-in")
    def sign_in_form() -> Response:
        return HTMLResponse(render("sign-in.html", refused=False), headers=PRIVATE)

    @routes.post("/sign-in")
    def sign_in(request: Request, password: Annotated[str, Form()] = "") -> Response:
        if not is_password(course, password.strip()):
            return HTMLResponse(render("sign-in.html", refused=True), 401, PRIVATE)
        response = RedirectResponse("./", 303)
        response.set_cookie(
            COOKIE, password.strip(), httponly=True, samesite="strict", secure=request.url.scheme == "https"
        )
        return response

    @routes.post("/sign-out")
    def sign_out() -> Response:
        response = RedirectResponse("sign-in", 303)
        response.delete_cookie(COOKIE)
        return response

    @routes.get("/", dependencies=guard)
    def report() -> Response:
        deadline = course.get("deadline")
        due = deadline and shown_time(deadline["at"], deadline)
        page = class_report(
            gradebook(course), course.points(), lambda s: f"student?{urlencode({'id': s})}", live=True, due=due
        )
        return HTMLResponse(page, headers=PRIVATE)

    @routes.get("/grades.csv", dependencies=guard)
    def grades() -> Response:
        return Response(grades_csv(gradebook(course)), media_type="text/csv", headers=PRIVATE)

    @routes.get("/student", dependencies=guard)
    def student(id: str) -> Response:
        if not id.isprintable() or not (rows := gradebook(course, only=id)):
            raise HTTPException(404, "there is no such student")
        deadline, extension, points = course.get("deadline"), rows[0].student.extension, course.points()
        shown = [
            {
                "time": shown_time(attempt.submitted_at, deadline),
                "late": is_late(attempt.submitted_at, deadline, extension),
                "score": sum(points[part] for part in attempt.passed),
                "verdicts": [verdict_from_json(raw) for raw in attempt.verdicts],
                "code": attempt.code,
            }
            for attempt in attempts.answered(course, id, MAX_ATTEMPTS_SHOWN)
        ]
        until = extension and shown_time(extension, deadline)
        page = render(
            "student.html",
            row=rows[0],
            full=sum(points.values()),
            attempts=shown,
            limit=MAX_ATTEMPTS_SHOWN,
            extension=until,
        )
        return HTMLResponse(page, headers=PRIVATE)

    return routes
