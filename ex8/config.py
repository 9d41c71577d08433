"""Reads grader_config.json, and names any mistake in it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ex8.errors import Ex8Error
from ex8.parts import PARTS
from ex8.words import listed

FILE_NAME = "grader_config.json"
SETTINGS = ("endpoint", "points", "time_limit_seconds")
MAX_POINTS = 10_000
MAX_SECONDS = 120


@dataclass(frozen=True)
class Config:
    endpoint: str | None
    points: dict[int, float]
    time_limit_seconds: float

    @property
    def cell_seconds(self) -> int:
        """nbgrader's limit for a cell. It is there for safety: the judge stops a slow function itself."""
        return int(20 * self.time_limit_seconds) + 60


def home() -> Path:
    """The assignment's folder: the current one, unless only the one around this package has a config."""
    around = Path(__file__).resolve().parent.parent
    return around if (around / FILE_NAME).exists() and not Path(FILE_NAME).exists() else Path.cwd()


def load_config(path: Path | None = None) -> Config:
    path = path or home() / FILE_NAME
    try:
        return _checked(json.loads(path.read_bytes(), object_pairs_hook=_without_repeats))
    except OSError as error:
        raise Ex8Error(f"Cannot read {path}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise Ex8Error(f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}).") from None
    except UnicodeDecodeError:
        raise Ex8Error(f"{path}: save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Ex8Error(f"{path}: {error}.") from None


def checked_endpoint(url: object) -> str:
    """The URL without its last slash. Raises ValueError unless it is a plain web address."""
    pieces = urlsplit(url.strip() if isinstance(url, str) else "")
    if pieces.scheme not in ("http", "https") or not pieces.hostname or pieces.port == 0:
        raise ValueError(f"the endpoint must be an address such as https://ex8.example.edu, not {json.dumps(url)}")
    if "@" in pieces.netloc or "\\" in pieces.netloc or pieces.query or pieces.fragment:
        raise ValueError("the endpoint must hold no password, query or fragment")
    return pieces.geturl().rstrip("/")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if name in found:
            raise ValueError(f'"{name}" appears twice')
        found[name] = value
    return found


def _checked(raw: object) -> Config:
    if not isinstance(raw, dict):
        raise ValueError(f"expected an object with {listed(SETTINGS)}")
    for name in raw.keys() - SETTINGS:
        raise ValueError(f'"{name}" is not a setting; the settings are {listed(SETTINGS)}')
    points, seconds = raw.get("points"), raw.get("time_limit_seconds", 10)
    if not isinstance(points, dict):
        raise ValueError('"points" must give each part its points, as in {"1": 15, "2": 15, ...}')
    for name in points.keys() - map(str, PARTS):
        raise ValueError(f'"points" names part "{name}", but the parts are {listed(PARTS)}')
    for number in PARTS:
        if str(number) not in points:
            raise ValueError(f'"points" lacks part {number}')
        if type(value := points[str(number)]) not in (int, float) or not 0 <= value <= MAX_POINTS:
            raise ValueError(f"part {number}'s points must be a number from 0 to {MAX_POINTS}, not {json.dumps(value)}")
    if not any(points.values()):
        raise ValueError('"points" gives every part 0')
    if type(seconds) not in (int, float) or not 0 < seconds <= MAX_SECONDS:
        raise ValueError(f'"time_limit_seconds" must be a number above 0 and at most {MAX_SECONDS}')
    endpoint = None if raw.get("endpoint") is None else checked_endpoint(raw["endpoint"])
    return Config(endpoint, {number: points[str(number)] for number in PARTS}, seconds)
