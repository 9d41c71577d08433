"""Submits to the grading endpoint. The protocol is in docs/endpoint.md."""

import ipaddress
import os
import re
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import urlsplit

import requests

from ex8 import credentials
from ex8.attempt import attempt
from ex8.config import checked_endpoint
from ex8.key import inputs_from_json
from ex8.parts import Part
from ex8.source import source_of
from ex8.timelimit import TimeUp, call_within
from ex8.verdict import Verdict, verdict_from_json
from ex8.words import clipped

WAIT_SECONDS = 10
TRIES = 3


class NotSubmitted(Exception):
    """Its message says why, in a few words."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class Receipt:
    student: str
    verdicts: list[Verdict]
    best: dict[int, float]
    late: bool


def is_safe(endpoint: str) -> bool:
    """Whether a token sent there is encrypted, or stays on this computer."""
    address = urlsplit(endpoint)
    try:
        return (
            address.scheme == "https"
            or address.hostname == "localhost"
            or ipaddress.ip_address(address.hostname or "").is_loopback
        )
    except ValueError:
        return False


def submit(endpoint: str, groups: list[tuple[Callable[..., Any], list[Part]]], seconds: float) -> Receipt:
    try:
        endpoint = checked_endpoint(endpoint)
    except ValueError as error:
        raise NotSubmitted(str(error)) from None
    if os.environ.get("NBGRADER_EXECUTION"):
        raise NotSubmitted("nbgrader is running this notebook")
    if not is_safe(endpoint):
        raise NotSubmitted(f"{endpoint} is plain HTTP, which would expose your token; tell your instructor")
    if not groups:
        raise NotSubmitted("no function is registered")
    try:
        token, issued = _begin(endpoint)
        entries = []
        for function, parts in groups:
            task = parts[0].task
            run = attempt(function, task, [inputs_from_json(case) for case in issued["inputs"][task.name]], seconds)
            entries.append(
                {"parts": [part.number for part in parts], "source": source_of(function, task.name), "run": asdict(run)}
            )
        reply = _deliver(f"{endpoint}/api/v1/attempts/{issued['id']}", token, {"functions": entries})
        verdicts = [verdict_from_json(raw) for raw in reply["verdicts"]]
        return Receipt(
            reply["student"], verdicts, {int(part): points for part, points in reply["best"].items()}, reply["late"]
        )
    except (LookupError, TypeError, ValueError, AttributeError):
        raise NotSubmitted(f"the reply from {endpoint} is not an ex8 server's") from None
    except KeyboardInterrupt:
        raise NotSubmitted("you interrupted it before the server confirmed") from None


def _begin(endpoint: str) -> tuple[str, Any]:
    url = f"{endpoint}/api/v1/attempts"
    if token := os.environ.get("EX8_TOKEN", "").strip():
        return token, _request("POST", url, token)
    if not credentials.has_keyboard():  # a saved token is no reason for a script to submit
        raise NotSubmitted("nobody is at the keyboard, and EX8_TOKEN is not set")
    saved = credentials.saved_token(endpoint)
    token = saved or credentials.ask_for_token(endpoint)
    while True:
        try:
            return token, _request("POST", url, token)
        except NotSubmitted as refusal:
            if refusal.status == 401:
                credentials.forget_token(endpoint)
            if refusal.status != 401 or not saved:
                raise
        saved, token = "", credentials.ask_for_token(endpoint, "Your saved token no longer works. ")


def _deliver(url: str, token: str, body: dict[str, Any]) -> Any:
    """Sending again is safe: an attempt counts once, and gives the same reply each time."""
    for pause in range(TRIES):
        time.sleep(pause)
        try:
            return _request("PUT", url, token, body)
        except NotSubmitted as failure:
            if failure.status and failure.status < 500:
                raise
            reason = str(failure)
    raise NotSubmitted(f"{reason}, so nothing is confirmed; submit again")


def _request(method: str, url: str, token: str, body: dict[str, Any] | None = None) -> Any:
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
    if reply.ok and not reply.is_redirect:
        return reply.json()
    is_ours = reply.headers.get("Content-Type") == "application/json" and reply.status_code < 500
    reason = (
        " ".join(clipped(str(reply.json()["detail"])).split())
        if is_ours
        else f"{host} answered HTTP {reply.status_code}"
    )
    raise NotSubmitted(reason.replace(token, "…").rstrip("."), reply.status_code)
