"""One request for a page: who asks, whether they may, and how to answer. Every page goes through here."""

import logging
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from shutil import copyfileobj
from typing import Any, Literal
from urllib.parse import quote, urlencode

from anyio import CapacityLimiter, to_thread
from itsdangerous import BadData, Signer, URLSafeSerializer
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from ex8.english import clipped
from ex8.errors import Ex8Error
from ex8_staff.actions.decisions import Author
from ex8_staff.reports.pages import render
from ex8_staff.store import accounts
from ex8_staff.store.accounts import Visitor
from ex8_staff.store.course import DatabaseTrouble
from ex8_staff.textfiles import shown
from ex8_staff.web.arrival import read_ahead
from ex8_staff.web.site import Site

# "lms" pages come from another site by design, and their signed tokens are checked instead.
Access = Literal["staff", "student", "signed in", "anyone", "lms"]
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'self'; base-uri 'none'"
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}
MAX_FIELDS = 20_000


class Visit:
    def __init__(self, site: Site, request: Request) -> None:
        self.site, self.request, self.course, self.form = site, request, site.course, FormData()
        self.secret = request.cookies.get(site.cookie, "")
        self.visitor: Visitor | None = None

    def __getitem__(self, name: str) -> str:
        """A field of the form, or of the address."""
        value = self.form.get(name, self.request.query_params.get(name, ""))
        return value.replace("\0", "").strip() if isinstance(value, str) else ""

    def all(self, name: str) -> list[str]:
        return [value for value in self.form.getlist(name) if isinstance(value, str)]

    def number(self, name: str, what: str) -> float | None:
        try:
            return float(self[name].replace(",", ".")) if self[name] else None
        except ValueError:
            raise Ex8Error(f"{what} should be a number, not {clipped(self[name], 30)!r}.") from None

    def whole(self, name: str) -> int:
        return int(self[name]) if self[name].isdecimal() and len(self[name]) < 10 else 0

    @property
    def name(self) -> str:
        return self.visitor.name if self.visitor else ""

    @property
    def is_staff(self) -> bool:
        return self.visitor is not None and self.visitor.role == "staff"

    @property
    def author(self) -> Author:
        """With what the page that sent this form had shown."""
        return Author(self.name, self.whole("decision"), self.whole("result")) if self["result"] else Author(self.name)

    @property
    def address(self) -> str:
        """Of this server, as others reach it."""
        return self.course.get("address") or str(self.request.base_url.replace(scheme=self._scheme)).rstrip("/")

    @property
    def _scheme(self) -> str:
        # The browser says where it is, which a proxy on another machine would hide from us.
        said = (
            self.request.url.scheme,
            *(self.request.headers.get(name, "") for name in ("Origin", "X-Forwarded-Proto")),
        )
        return "https" if any(own.startswith("https") for own in said) else "http"

    @contextmanager
    def upload(self) -> Iterator[Path]:
        """The form's file, under its own name in a temporary folder. Messages give just the name."""
        if not isinstance(file := self.form.get("file"), UploadFile) or not file.filename:
            raise Ex8Error("Choose a file first.")
        name = shown(file.filename.replace("\\", "/").rpartition("/")[2]).lstrip(".").encode()[-200:]
        with tempfile.TemporaryDirectory(prefix=".upload-", dir=self.course.folder) as temporary:
            (folder := Path(temporary, "upload")).mkdir()
            with (path := folder / (name.decode(errors="ignore") or "file")).open("wb") as copy:
                copyfileobj(file.file, copy)
            try:
                yield path
            except Ex8Error as error:
                raise type(error)(str(error).replace(f"{folder}/", "")) from None

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        notice = []
        with suppress(BadData):
            notice = self._notices.loads(self.request.cookies.get(f"{self.site.cookie}_notice", ""))
        proof = Signer(self.secret or "none").get_signature("form").decode()
        common = {
            "visitor": self.visitor,
            "proof": proof,
            "course": self.course,
            "notice": notice,
            "here": self.request.url.path.rpartition("/")[2],
        }
        if "policy" not in values:
            values["policy"] = self.site.book().policy
        response = HTMLResponse(render(template, **common | values), status)
        if notice:
            response.delete_cookie(f"{self.site.cookie}_notice")
        return response

    def go(self, path: str, *said: str, **query: Any) -> Response:
        """To another page, which shows what is said."""
        response = RedirectResponse(f"{path or './'}{'?' * bool(query)}{urlencode(query)}", 303)
        if said:
            self.set_cookie(response, "_notice", self._notices.dumps([clipped(line, 250) for line in said[:4]]))
        return response

    def sign_in(self, visitor: Visitor) -> Response:
        accounts.sign_out(self.course, self.secret)
        self.set_cookie(response := self.go(""), "", accounts.sign_in(self.course, visitor))
        return response

    def set_cookie(
        self, response: Response, ending: str, value: str, for_other_sites: bool = False, **more: Any
    ) -> None:
        is_secure = self._scheme == "https"
        same_site: Any = "lax" if not for_other_sites else "none" if is_secure else None
        response.set_cookie(
            self.site.cookie + ending, value, httponly=True, samesite=same_site, secure=is_secure, **more
        )

    @property
    def _notices(self) -> URLSafeSerializer:
        return URLSafeSerializer(self.secret or "none", salt="notice")


Handler = Callable[[Visit], Response]


@dataclass(frozen=True)
class Page:
    method: str
    path: str
    access: Access
    handler: Handler
    body_limit: int = 0
    is_hand_in: bool = False  # a student's work: its time counts, and a refusal must be unmistakable


@dataclass
class Pages:
    """One module's."""

    all: list[Page] = field(default_factory=list)

    def get(self, path: str, access: Access = "staff") -> Callable[[Handler], Handler]:
        return self._adder("GET", path, access, 0)

    def post(
        self, path: str, access: Access = "staff", body_limit: int = 0, is_hand_in: bool = False
    ) -> Callable[[Handler], Handler]:
        return self._adder("POST", path, access, body_limit, is_hand_in)

    def _adder(
        self, method: str, path: str, access: Access, body_limit: int, is_hand_in: bool = False
    ) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.all.append(Page(method, path, access, handler, body_limit, is_hand_in))
            return handler

        return add


def download(name: str, content: bytes, kind: str = "application/octet-stream") -> Response:
    return Response(
        content, media_type=kind, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    )


def endpoint(site: Site, page: Page) -> Callable[[Request], Awaitable[Response]]:
    # A zip takes seconds to build. Those who want one queue for a thread of its own, and leave the shared ones free.
    threads = CapacityLimiter(1) if page.path.endswith(".zip") else None

    async def answer(request: Request) -> Response:
        visit = Visit(site, request)
        try:
            async with AsyncExitStack() as resources:
                if page.is_hand_in and accounts.was_issued(site.seed, visit.secret):
                    request.scope["body_limit"] = page.body_limit
                    visit.request = await resources.enter_async_context(read_ahead(request, request.stream()))
                resources.push_async_callback(visit.request.close)
                response = await _checked(visit, page, threads)
        except ClientDisconnect:
            response = Response(status_code=400)
        except (Ex8Error, HTTPException, OSError) as error:
            response = await run_in_threadpool(_problem_page, visit, page, error)
        framing = "" if page.access == "lms" else "; form-action 'self'; frame-ancestors 'none'"
        response.headers.update(HEADERS | {"Content-Security-Policy": POLICY + framing})
        return response

    return answer


def _problem_page(visit: Visit, page: Page, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, text = error.status_code, error.detail
    elif isinstance(error, DatabaseTrouble | OSError):
        logging.getLogger("uvicorn.error").error("%s", error)
        status, text = 503, "The server cannot read or save the course just now. Try again."
        if visit.is_staff:
            text += f" The cause: {getattr(error, 'strerror', None) or error}."
    else:
        status, text = 400, str(error)
    if page.is_hand_in:
        text = f"NOT submitted: {text}"
    return visit.page("problem.html", status, problem=text, policy=visit.site.last_policy)


async def _checked(visit: Visit, page: Page, threads: CapacityLimiter | None) -> Response:
    """Run the page's handler, if the visitor may. No large body is read from a stranger."""
    request, is_open = visit.request, page.access in ("anyone", "lms")
    if visit.secret and page.access != "lms":
        visit.visitor = await run_in_threadpool(accounts.signed_in, visit.course, visit.secret)
    if not is_open and not visit.visitor:
        if page.method == "POST":
            raise HTTPException(401, "You are no longer signed in, so nothing was saved. Sign in again in another tab.")
        return visit.go("sign-in")
    if visit.visitor and page.access in ("staff", "student") and page.access != visit.visitor.role:
        raise HTTPException(403, f"That page is for {'staff' if page.access == 'staff' else 'students'}.")
    if page.method == "POST":
        if page.access != "lms" and request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            raise HTTPException(403, "That form came from another site, so nothing was done.")
        request.scope.update({"body_limit": page.body_limit} if page.body_limit else {})
        visit.form = await request.form(max_files=1, max_fields=MAX_FIELDS)
        if not is_open and not Signer(visit.secret).verify_signature("form", visit["proof"]):
            raise HTTPException(403, "That form is from an earlier sign-in or another site. Reload it, and try again.")
    return await to_thread.run_sync(page.handler, visit, limiter=threads)
