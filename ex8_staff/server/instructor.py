"""The instructor's signed-in pages. Links are relative, so they work under any path behind a proxy."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Cookie, Depends, Form, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from ex8_staff.course import tokens
from ex8_staff.course.gradebook import Gradebook
from ex8_staff.course.store import Course
from ex8_staff.reports.folder import grades_csv
from ex8_staff.reports.pages import class_report, render, student_page

COOKIE = "ex8_instructor"
Secret = Annotated[str, Cookie(alias=COOKIE)]
PRIVATE = {"Cache-Control": "no-store", "X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff"}


def router(course: Course) -> APIRouter:
    def signed_in(secret: Secret = "") -> None:
        if not tokens.is_signed_in(course, secret):
            raise HTTPException(303, "sign in first", {"Location": "sign-in"})

    routes, guard = APIRouter(include_in_schema=False), [Depends(signed_in)]

    @routes.get("/sign-in")
    def sign_in_form() -> Response:
        return HTMLResponse(render("sign-in.html", refused=False), headers=PRIVATE)

    @routes.post("/sign-in")
    def sign_in(request: Request, password: Annotated[str, Form()] = "") -> Response:
        if not (secret := tokens.sign_in(course, password.strip())):
            return HTMLResponse(render("sign-in.html", refused=True), 401, PRIVATE)
        response = RedirectResponse("./", 303)
        # The browser says where it is, which a proxy on another machine would hide from us.
        is_plain = not request.headers.get("Origin", str(request.url)).startswith("https:")
        is_plain &= "https" not in request.headers.get("X-Forwarded-Proto", "")
        response.set_cookie(COOKIE, secret, httponly=True, samesite="strict", secure=not is_plain)
        return response

    @routes.post("/sign-out")
    def sign_out(secret: Secret = "") -> Response:
        tokens.sign_out(course, secret)
        response = RedirectResponse("sign-in", 303)
        response.delete_cookie(COOKIE)
        return response

    @routes.get("/", dependencies=guard)
    def report() -> Response:
        book = Gradebook(course)
        rows, waiting = book.everyone()
        page = class_report(
            book, rows, waiting, book.feedback(rows), lambda s: f"student?{urlencode({'id': s})}", live=True
        )
        return HTMLResponse(page, headers=PRIVATE)

    @routes.get("/grades.csv", dependencies=guard)
    def grades() -> Response:
        book = Gradebook(course)
        return Response(grades_csv(book.everyone()[0], book.policy.points), media_type="text/csv", headers=PRIVATE)

    @routes.get("/student", dependencies=guard)
    def student(id: str) -> Response:
        if id not in (book := Gradebook(course)).identities.students:
            raise HTTPException(404, "there is no such student")
        return HTMLResponse(student_page(book, id), headers=PRIVATE)

    return routes
