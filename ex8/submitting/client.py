"""Submits to the grading endpoint. The protocol is in docs/endpoint.md."""

import os
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import requests
from pydantic import TypeAdapter

from ex8.calling.timelimit import TimeUp, call_within
from ex8.config import safe_endpoint
from ex8.english import clipped
from ex8.submitting import credentials
from ex8.submitting.fitting import without_pictures
from ex8.submitting.receipt import Receipt

WAIT_SECONDS = 10
VERDICT_SECONDS = 60
HELD_SECONDS = 8  # for which the server may keep its reply until the marks are there
PAUSE_SECONDS = 3  # between two questions, if it answers at once: then it is very busy
TRIES = 3


class NotSubmitted(Exception):
    """Its message says why, in a few words."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class Submitted:
    """A submission that the server has stored."""

    url: str
    token: str
    receipt: Receipt
    body: dict[str, Any]  # as it was sent

    def send_again(self, **changes: Any) -> "Submitted":
        """Send it with these changes, as a new submission from the same student."""
        url = f"{self.url.rpartition('/')[0]}/{secrets.token_hex(16)}"
        return _deliver(url, self.token, self.body | changes)

    def await_verdict(self) -> Receipt:
        """Ask until it is graded, or the time is up. The work is stored whatever happens here."""
        give_up_at = time.monotonic() + VERDICT_SECONDS
        with suppress(KeyboardInterrupt):
            while self.receipt.verdicts is None and time.monotonic() < give_up_at:
                ask_again_at = time.monotonic() + PAUSE_SECONDS
                with suppress(NotSubmitted):
                    self.receipt = _request("GET", f"{self.url}?wait={HELD_SECONDS}", self.token)
                if self.receipt.verdicts is None:
                    time.sleep(max(0, ask_again_at - time.monotonic()))
        return self.receipt


def submit(endpoint: str, code: dict[str, Any]) -> Submitted:
    """Send the work with the student's token. Raises NotSubmitted unless the server confirms it."""
    try:
        endpoint = safe_endpoint(endpoint)
    except ValueError as error:
        raise NotSubmitted(str(error)) from None
    if os.environ.get("NBGRADER_EXECUTION"):
        raise NotSubmitted("nbgrader is running this notebook")
    if not any(code.get(field) for field in ("cells", "modules", "answers")):
        raise NotSubmitted("there is no code to send; run this in the notebook, or in a saved script")
    try:
        return _sign_and_deliver(endpoint, f"{endpoint}/api/v2/submissions/{secrets.token_hex(16)}", code)
    except KeyboardInterrupt:
        raise NotSubmitted("you interrupted it before the server confirmed") from None


def _sign_and_deliver(endpoint: str, url: str, code: dict[str, Any]) -> Submitted:
    token = os.environ.get("EX8_TOKEN", "").strip()
    if token:
        return _deliver(url, token, code)
    if not credentials.has_keyboard():  # a saved token is no reason for a script to submit
        raise NotSubmitted("nobody is at the keyboard, and EX8_TOKEN is not set")
    saved, student = credentials.saved_token(endpoint)
    token = credentials.choose_token(endpoint, saved, student)
    try:
        submitted = _deliver(url, token, code)
    except NotSubmitted as refusal:
        is_saved_token_refused = refusal.status == 401 and saved and token == saved
        if not is_saved_token_refused:
            raise
        credentials.forget_token(endpoint)
        token = credentials.ask_for_token(endpoint, "Your saved token no longer works. ")
        submitted = _deliver(url, token, code)
    credentials.save_token(endpoint, submitted.token, submitted.receipt.student)
    return submitted


def _deliver(url: str, token: str, code: dict[str, Any]) -> Submitted:
    """Sending again is safe: the server stores what comes to one address once."""
    for tries_so_far in range(TRIES):
        time.sleep(tries_so_far)
        try:
            return Submitted(url, token, _request("PUT", url, token, code), code)
        except NotSubmitted as failure:
            is_too_large = failure.status == 413
            may_be_too_slow = not failure.status and tries_so_far == TRIES - 2
            if code.get("pictures") and (is_too_large or may_be_too_slow):  # the code matters more than they do
                return _deliver(url, token, without_pictures(code))
            if failure.status and failure.status < 500:
                raise
            reason = str(failure)
    raise NotSubmitted(f"{reason}, so nothing is confirmed; submit again")


def _request(method: str, url: str, token: str, body: dict[str, Any] | None = None) -> Receipt:
    if not token:
        raise NotSubmitted("no token was given", 401)
    if not re.fullmatch(r"[!-~]+", token):
        raise NotSubmitted("that token has a space or an odd character in it", 401)

    reply = _send(method, url, token, body)
    host = urlsplit(url).netloc
    try:
        if reply.ok and not reply.is_redirect:
            return TypeAdapter(Receipt).validate_json(reply.content)
        reason = _reason_in(reply) or f"{host} answered HTTP {reply.status_code}"
    except (LookupError, TypeError, ValueError, AttributeError):
        raise NotSubmitted(f"the reply from {host} is not an ex8 server's", reply.status_code) from None
    raise NotSubmitted(reason.replace(token, "…").rstrip("."), reply.status_code)


def _send(method: str, url: str, token: str, body: dict[str, Any] | None) -> requests.Response:
    # If the token were passed as a plain header, an entry in .netrc would replace it.
    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {token}"
        return request

    host = urlsplit(url).netloc
    with requests.Session() as session:
        session.trust_env = url.startswith("https:")  # a proxy could read plain HTTP
        send = partial(session.request, method, url, json=body, auth=sign, timeout=WAIT_SECONDS, allow_redirects=False)
        try:
            return call_within(WAIT_SECONDS, send, wall_seconds=WAIT_SECONDS)
        except (TimeUp, requests.Timeout):
            raise NotSubmitted(f"{host} did not answer within {WAIT_SECONDS} s") from None
        except requests.exceptions.SSLError:
            raise NotSubmitted(f"the certificate of {host} could not be verified") from None
        except OSError:
            raise NotSubmitted(f"{host} could not be reached") from None


def _reason_in(refusal: requests.Response) -> str:
    """What an ex8 server says is wrong, on one line. Nothing if the reply is some other program's."""
    if refusal.headers.get("Content-Type") != "application/json" or refusal.status_code >= 500:
        return ""
    detail = clipped(str(refusal.json()["detail"]))
    return " ".join(detail.split())
