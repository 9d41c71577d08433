"""Submits to the grading endpoint. The protocol is in docs/endpoint.md."""

import os
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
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
TRIES = 3


class NotSubmitted(Exception):
    """Its message says why, in a few words."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class Submitted:
    url: str
    token: str
    receipt: Receipt
    body: dict[str, Any]  # as it was sent

    def send_again(self, **changes: Any) -> "Submitted":
        """As a new submission, from the same student."""
        url = f"{self.url.rpartition('/')[0]}/{secrets.token_hex(16)}"
        return _deliver(url, self.token, self.body | changes)

    def await_verdict(self) -> Receipt:
        """The work is stored whatever happens here."""
        started, pause = time.monotonic(), 0.05
        with suppress(KeyboardInterrupt):
            while self.receipt.verdicts is None and time.monotonic() + pause < started + VERDICT_SECONDS:
                time.sleep(pause)
                pause = min(1.2 * pause, 2)
                with suppress(NotSubmitted):
                    self.receipt = _request("GET", self.url, self.token)
        return self.receipt


def submit(endpoint: str, code: dict[str, Any]) -> Submitted:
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
    if token := os.environ.get("EX8_TOKEN", "").strip():
        return _deliver(url, token, code)
    if not credentials.has_keyboard():  # a saved token is no reason for a script to submit
        raise NotSubmitted("nobody is at the keyboard, and EX8_TOKEN is not set")
    saved, student = credentials.saved_token(endpoint)
    token = credentials.choose_token(endpoint, saved, student)
    try:
        submitted = _deliver(url, token, code)
    except NotSubmitted as refusal:
        if refusal.status != 401 or not saved or token != saved:
            raise
        credentials.forget_token(endpoint)
        submitted = _deliver(url, credentials.ask_for_token(endpoint, "Your saved token no longer works. "), code)
    credentials.save_token(endpoint, submitted.token, submitted.receipt.student)
    return submitted


def _deliver(url: str, token: str, code: dict[str, Any]) -> Submitted:
    """Sending again is safe: the server stores what comes to one address once."""
    for pause in range(TRIES):
        time.sleep(pause)
        try:
            return Submitted(url, token, _request("PUT", url, token, code), code)
        except NotSubmitted as failure:
            # A proxy's limit, or a slow line, must not cost the code its place for a picture's sake.
            if code.get("pictures") and (failure.status == 413 or (not failure.status and pause == TRIES - 2)):
                return _deliver(url, token, without_pictures(code))
            if failure.status and failure.status < 500:
                raise
            reason = str(failure)
    raise NotSubmitted(f"{reason}, so nothing is confirmed; submit again")


def _request(method: str, url: str, token: str, body: dict[str, Any] | None = None) -> Receipt:
    if not re.fullmatch(r"[!-~]+", token):
        raise NotSubmitted("that token has a space or an odd character in it" if token else "no token was given", 401)

    def sign(
        request: requests.PreparedRequest,
    ) -> requests.PreparedRequest:  # as a plain header, .netrc would replace it
        request.headers["Authorization"] = f"Bearer {token}"
        return request

    host = urlsplit(url).netloc
    with requests.Session() as session:
        session.trust_env = url.startswith("https:")  # a proxy could read plain HTTP
        try:
            reply = call_within(
                WAIT_SECONDS,
                lambda: session.request(method, url, json=body, auth=sign, timeout=WAIT_SECONDS, allow_redirects=False),
                wall_seconds=WAIT_SECONDS,
            )
        except (TimeUp, requests.Timeout):
            raise NotSubmitted(f"{host} did not answer within {WAIT_SECONDS} s") from None
        except requests.exceptions.SSLError:
            raise NotSubmitted(f"the certificate of {host} could not be verified") from None
        except OSError:
            raise NotSubmitted(f"{host} could not be reached") from None
    try:
        if reply.ok and not reply.is_redirect:
            return TypeAdapter(Receipt).validate_json(reply.content)
        is_ours = reply.headers.get("Content-Type") == "application/json" and reply.status_code < 500
        reason = " ".join(clipped(str(reply.json()["detail"])).split()) if is_ours else ""
    except (LookupError, TypeError, ValueError, AttributeError):
        raise NotSubmitted(f"the reply from {host} is not an ex8 server's", reply.status_code) from None
    reason = reason or f"{host} answered HTTP {reply.status_code}"
    raise NotSubmitted(reason.replace(token, "…").rstrip("."), reply.status_code)
