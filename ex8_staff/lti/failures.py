"""Why a call to the LMS failed, in plain words, and whether to try it again."""

import re
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Literal
from urllib.parse import urlsplit

import requests
from pylti1p3.exception import LtiException

from ex8.english import clipped

# The library raises the last five on a reply that is not as it expects.
CALL_ERRORS = (
    LtiException,
    requests.RequestException,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    AssertionError,
)
MAX_QUOTED = 200
REASON_FIELDS = ("errors", "message", "reason", "error_description", "errorMessage", "error")
USUAL_PHRASES = {status.phrase for status in HTTPStatus} | {"Unprocessable Entity", "Unprocessable Content"}

# passing   it is tried again
# busy      it is tried again, and nothing else is sent until then
# student, attempts   it would only be refused again
# column    nothing more can be sent there
Trouble = Literal["passing", "busy", "student", "attempts", "column"]


@dataclass(frozen=True)
class Failure:
    trouble: Trouble
    words: str  # sentences for staff, with what the LMS said


def failure_of(error: Exception) -> Failure:
    """Of one of CALL_ERRORS."""
    response = getattr(error, "response", None)
    if response is not None and not response.ok:
        said = _reason_in(response)
        meaning = _meaning(response, said.lower())
        answer = f"HTTP {response.status_code}: {said}" if said else f"HTTP {response.status_code}"
        return Failure(meaning.trouble, f"{meaning.words} ({answer}).")
    if isinstance(error, requests.exceptions.SSLError):
        return Failure("passing", "The LMS's certificate is not one that this server trusts.")
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return Failure("passing", "The LMS could not be reached.")
    return Failure("passing", "The LMS's reply made no sense.")


def _meaning(response: requests.Response, said: str) -> Failure:
    status = response.status_code
    is_about_a_score = urlsplit(response.url).path.endswith("/scores")
    if status == 429 or "rate limit" in said:  # Canvas used to answer 403
        return Failure("busy", "The LMS asks for a pause")
    if status >= 500:
        return Failure("passing", "The LMS has a fault just now")
    if not is_about_a_score:
        return Failure("passing", "The LMS refused")
    if status == 404 and _json_in(response):  # a proxy's page of HTML says nothing about the activity
        return Failure("column", "The LMS no longer has this activity")
    if "not a student" in said or "incorrect score received" in said:  # Moodle says that of anyone whom it cannot grade
        return Failure("student", "The LMS does not have them as a student of this class")
    if "allowed attempts" in said:
        return Failure("attempts", "The LMS needs a further attempt for their new hand-in time, and allows none")
    if "unpublished" in said:
        return Failure("passing", "The assignment is not published in the LMS")
    return Failure("passing", "The LMS refused")


def _reason_in(response: requests.Response) -> str:
    """Canvas puts it in JSON. Moodle may put it in the status line alone, followed by all that it was sent."""
    body = _json_in(response)
    said = _reason_among(body)
    if not said and response.reason not in USUAL_PHRASES:
        said = (response.reason or "").partition("{")[0]
    if not said and body is None:
        said = re.sub(r"<[^>]*>", " ", response.text[:2000])
    return clipped(" ".join(said.split()), MAX_QUOTED).rstrip(".")


def _json_in(response: requests.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return None


def _reason_among(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return " ".join(_reason_among(item) for item in value)
    if isinstance(value, dict):
        for name in REASON_FIELDS:
            if value.get(name):
                return _reason_among(value[name])
    return ""
