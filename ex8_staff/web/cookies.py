"""What a browser keeps for us: its sign-in, and a notice for the next page. A form's proof is made from the sign-in."""

from collections.abc import Sequence
from typing import Literal

from fastapi import Request, Response
from itsdangerous import BadData, Signer, URLSafeSerializer

from ex8.english import clipped
from ex8_staff.web.site import site_of

NOTICE = "_notice"
MAX_NOTICE_LINES = 4
MAX_NOTICE_LINE = 250  # characters, so that the cookie stays within what browsers keep


def scheme(request: Request) -> str:
    """How the browser reached us. It says so itself, which a proxy on another machine would hide."""
    reports = [request.url.scheme, request.headers.get("Origin", ""), request.headers.get("X-Forwarded-Proto", "")]
    if any(report.startswith("https") for report in reports):
        return "https"
    return "http"


def sign_in_secret(request: Request) -> str:
    """Empty if the browser has none."""
    return request.cookies.get(_name(request), "")


def keep_sign_in(request: Request, response: Response, secret: str) -> None:
    _set(request, response, _name(request), secret)


def forget_sign_in(request: Request, response: Response) -> None:
    response.delete_cookie(_name(request))


def form_proof(request: Request) -> str:
    """What each form sends back, to show that it is from a page of this sign-in. Another site cannot know it."""
    return Signer(_signing_key(request)).get_signature("form").decode()


def is_form_proof(request: Request, proof: str) -> bool:
    return Signer(_signing_key(request)).verify_signature("form", proof)


def leave_notice(request: Request, response: Response, lines: Sequence[str]) -> None:
    """The next page shows these lines, once."""
    short_lines = [clipped(line, MAX_NOTICE_LINE) for line in lines[:MAX_NOTICE_LINES]]
    _set(request, response, _name(request, NOTICE), _notices(request).dumps(short_lines))


def read_notice(request: Request) -> list[str]:
    try:
        return _notices(request).loads(request.cookies.get(_name(request, NOTICE), ""))
    except BadData:
        return []


def forget_notice(request: Request, response: Response) -> None:
    response.delete_cookie(_name(request, NOTICE))


def keep_lms_login(request: Request, response: Response, state: str, seconds: int) -> None:
    """Mark the browser that began this login. It comes back from the LMS's site, so the cookie must cross sites."""
    same_site: Literal["none"] | None = None
    if scheme(request) == "https":  # browsers refuse "none" without it
        same_site = "none"
    _set(request, response, _name(request, f"_{state}"), "1", same_site, seconds)


def began_lms_login(request: Request, state: str) -> bool:
    return _name(request, f"_{state}") in request.cookies


def _name(request: Request, ending: str = "") -> str:
    return site_of(request).cookie + ending


def _set(
    request: Request,
    response: Response,
    name: str,
    value: str,
    same_site: Literal["lax", "none"] | None = "lax",
    seconds: int | None = None,
) -> None:
    is_secure = scheme(request) == "https"
    response.set_cookie(name, value, max_age=seconds, httponly=True, samesite=same_site, secure=is_secure)


def _signing_key(request: Request) -> str:
    return sign_in_secret(request) or "none"


def _notices(request: Request) -> URLSafeSerializer:
    return URLSafeSerializer(_signing_key(request), salt="notice")
