"""Signing in and out."""

from pathlib import Path

from fastapi import Request, Response
from limits import RateLimitItemPerMinute

from ex8_staff.store import accounts, tokens
from ex8_staff.store.accounts import Visitor
from ex8_staff.store.course import Course
from ex8_staff.web import cookies
from ex8_staff.web.dependencies import CurrentCourse, Render
from ex8_staff.web.fields import FormText
from ex8_staff.web.guards import OpenPage, SignedInPage, guarded_router
from ex8_staff.web.responses import path_to_root, redirect
from ex8_staff.web.site import site_of

for_anyone = guarded_router(OpenPage)
for_signed_in = guarded_router(SignedInPage)
GUESSES_AT_ONE_NAME = RateLimitItemPerMinute(5)
GUESSES_FROM_ONE_ADDRESS = RateLimitItemPerMinute(60)
MAX_NAME = 100


@for_anyone.get("/sign-in")
def sign_in_form(render: Render) -> Response:
    return render("sign-in.html", refusal="")


@for_anyone.post("/sign-in")
def sign_in(
    request: Request,
    course: CurrentCourse,
    render: Render,
    token: FormText = "",
    name: FormText = "",
    password: FormText = "",
) -> Response:
    """A student gives a token, and staff give a name and a password."""
    if not name and not password:  # a token is too long to guess, and a class may share one address: so no limit
        [student] = tokens.students_with_tokens(course, [token])
        if not student:
            return render("sign-in.html", 401, refusal="The server does not know that token.")
        return admit(request, course, Visitor("student", student))

    name = name.lower()[:MAX_NAME]
    address = request.client.host if request.client else ""
    guesses = site_of(request).password_guesses
    may_guess = guesses.hit(GUESSES_AT_ONE_NAME, address, name) and guesses.hit(GUESSES_FROM_ONE_ADDRESS, address)
    if not may_guess:
        return render("sign-in.html", 429, refusal="That is too many tries. Wait a minute.")
    if not accounts.is_password(course, name, password):
        return render("sign-in.html", 401, refusal="That name and password do not go together.")
    guesses.clear(GUESSES_AT_ONE_NAME, address, name)
    return admit(request, course, Visitor("staff", name))


def admit(request: Request, course: Course, visitor: Visitor) -> Response:
    """Sign the browser in as this visitor, in place of anyone else, and send it to the first page."""
    accounts.sign_out(course, cookies.sign_in_secret(request))
    response = redirect(request, f"./{path_to_root(request)}")
    cookies.keep_sign_in(request, response, accounts.sign_in(course, visitor))
    return response


@for_signed_in.post("/sign-out")
def sign_out(request: Request, course: CurrentCourse) -> Response:
    accounts.sign_out(course, cookies.sign_in_secret(request))
    response = redirect(request, f"{path_to_root(request)}sign-in")
    cookies.forget_sign_in(request, response)
    return response


@for_anyone.get("/keys.js")
def keyboard_script() -> Response:
    script = Path(__file__).with_name("keys.js")
    return Response(script.read_bytes(), media_type="text/javascript")
