"""How the endpoint says no: a status, and JSON with one sentence."""

import logging
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from ex8.english import clipped

MEANINGS = {
    401: "The token is missing or unknown.",
    404: "This student has no such submission.",
    409: "No open assignment takes it.",
    413: "The body is too large.",
    422: "The body is not a valid submission.",
    429: "Too many requests.",
    503: "The server could not store it.",
}


class Refusal(BaseModel):
    detail: str


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """These refusals, for the OpenAPI document."""
    return {status: {"model": Refusal, "description": MEANINGS[status]} for status in statuses}


def unknown_token() -> HTTPException:
    return HTTPException(401, "the server does not know this token", {"WWW-Authenticate": "Bearer"})


def too_often(limit: str) -> HTTPException:
    return HTTPException(429, f"the limit is {limit} a minute; wait a little", {"Retry-After": "60"})


def refusal(error: Exception) -> Response:
    """The answer to an error."""
    if isinstance(error, HTTPException):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):  # FastAPI's reply repeats the input, and fails if that holds NaN
        first = error.errors()[0]
        place = ".".join(str(step) for step in first["loc"])
        return JSONResponse({"detail": clipped(f"{place}: {first['msg']}")}, 422)
    logging.getLogger("uvicorn.error").error("%s", error)
    return JSONResponse({"detail": "the course is not available; try again"}, 503)
