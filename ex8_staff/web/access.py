"""Signing in and out, and the first page."""

from pathlib import Path

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.responses import Response

from ex8_staff.store import accounts, tokens
from ex8_staff.store.accounts import Visitor
from ex8_staff.web.classroom import class_list
from ex8_staff.web.students import own_page
from ex8_staff.web.visit import Pages, Visit

pages = Pages()
GUESSES = MovingWindowRateLimiter(MemoryStorage())
AT_ONE_NAME, FROM_ONE_ADDRESS = RateLimitItemPerMinute(5), RateLimitItemPerMinute(60)


@pages.get("", "signed in")
def first_page(visit: Visit) -> Response:
    return class_list(visit) if visit.visitor and visit.visitor.role == "staff" else own_page(visit)


@pages.get("sign-in", "anyone")
def sign_in_form(visit: Visit) -> Response:
    return visit.page("sign-in.html", refusal="")


@pages.post("sign-in", "anyone")
def sign_in(visit: Visit) -> Response:
    if "token" in visit.form:  # too long to guess, and a class may share one address, so there is no limit
        if student := tokens.students_with_tokens(visit.course, [visit["token"]])[0]:
            return visit.sign_in(Visitor("student", student))
        return visit.page("sign-in.html", 401, refusal="The server does not know that token.")
    name, address = visit["name"].lower()[:100], visit.request.client.host if visit.request.client else ""
    if not (GUESSES.hit(AT_ONE_NAME, address, name) and GUESSES.hit(FROM_ONE_ADDRESS, address)):
        return visit.page("sign-in.html", 429, refusal="That is too many tries. Wait a minute.")
    if not accounts.is_password(visit.course, name, visit["password"]):
        return visit.page("sign-in.html", 401, refusal="That name and password do not go together.")
    GUESSES.clear(AT_ONE_NAME, address, name)
    return visit.sign_in(Visitor("staff", name))


@pages.post("sign-out", "signed in")
def sign_out(visit: Visit) -> Response:
    accounts.sign_out(visit.course, visit.secret)
    (response := visit.go("sign-in")).delete_cookie(visit.site.cookie)
    return response


@pages.get("keys.js", "anyone")
def script(visit: Visit) -> Response:
    return Response(Path(__file__).with_name("keys.js").read_bytes(), media_type="text/javascript")
